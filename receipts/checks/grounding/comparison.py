"""A claim set beside its evidence: which sentences bear on it, and how much of it they hold."""

import re
from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest

from provenance.text.characters import language_of
from receipts.statements.clauses import Sentence, read, words_of
from receipts.statements.prose import plain
from receipts.statements.words import content_words, presence
from receipts.values import Evidence

MOST_READ = 40  # Sentences whose figures and clauses are looked into, beside those with the claim's digits.
MOST_CLOSEST = 3


class Comparison:
    def __init__(self, claim: str, evidence: Sequence[Evidence]) -> None:
        self.claim = Sentence(claim)
        self.excerpts = [item.excerpt for item in evidence]
        self.labels = " | ".join(map(labels_of, evidence))
        self.everything = [sentence for item in evidence for sentence in read(item)]
        self.lower = " ".join([self.labels.lower(), *(sentence.lower for sentence in self.everything)])

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Those that share most with the claim, in their own order."""
        kept = set(nlargest(MOST_READ, self.everything, key=lambda one: len(one.words & self.claim.words)))
        for digits in set(re.findall(r"\d+", self.claim.text)):
            kept.update([one for one in self.everything if digits in one.text][:MOST_READ])
        return [sentence for sentence in self.everything if sentence in kept]

    @cached_property
    def closest(self) -> list[Sentence]:
        """Best first, each adding the most that the ones before it lack."""
        wanted = {*self.claim.words, *self._values(self.claim)}
        held = {one: wanted & {*one.words, *self._values(one)} for one in self.sentences}
        chosen: list[Sentence] = []
        while held and len(chosen) < MOST_CLOSEST:
            best = max(held, key=lambda one: (len(held[one] & wanted), len(held[one]), -len(one.words)))
            if chosen and not held[best] & wanted:
                break
            chosen.append(best)
            wanted -= held.pop(best)
        return chosen

    @cached_property
    def is_translated(self) -> bool:
        """Whether the claim is in a language that no sentence of the excerpts is in."""
        prose = [*self.excerpts, *(one.text for one in self.everything if one.text.endswith("."))]
        return language_of(self.claim.text) not in map(language_of, prose)

    @cached_property
    def presence(self) -> dict[str, float]:
        return self.presence_in(self.everything)

    def presence_in(self, sentences: Sequence[Sentence]) -> dict[str, float]:
        """For each word of the claim, from 0 to 1."""
        words = words_of(self.labels).union(*(one.words | one.context_words for one in sentences))
        text = " ".join([self.labels.lower(), *(sentence.lower for sentence in sentences)])
        shares = {word: presence(word, words, text) for word in self.claim.words}
        # Figures have a check of their own, so each counts as a word that is there, however it is spelled.
        for figure in self.claim.figures:
            shares |= dict.fromkeys(self.claim.words & words_of(figure.text) - figure.words, 1.0)
            shares |= dict.fromkeys(content_words(figure.quantity.text) or [figure.quantity.text], 1.0)
            if figure.quantity.bound:
                shares |= dict.fromkeys(shares.keys() & {"limit", "minimum"}, 1.0)
        return shares

    def _values(self, sentence: Sentence) -> set[object]:
        figures = sentence.figures if self.claim.figures else []
        return {figure.quantity.parts or figure.quantity.number for figure in figures}


def labels_of(evidence: Evidence) -> str:
    version = f"version {evidence.version}" if evidence.version else ""
    return plain(" | ".join([evidence.title, evidence.heading, evidence.product, version]))
