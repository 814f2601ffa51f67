"""A claim set beside its evidence: which sentences bear on it, and how much of it they hold."""

from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from itertools import accumulate

from provenance.text.characters import language_of
from receipts.statements.clauses import Sentence, read, words_of
from receipts.statements.prose import plain
from receipts.statements.words import content_words, presence, substance
from receipts.values import Evidence

MOST_READ = 80
MOST_SENTENCES = 4
LONGEST_PREMISE = 700


class Comparison:
    def __init__(self, claim: str, evidence: Sequence[Evidence]) -> None:
        self.claim = Sentence(claim)
        self.sentences = self._worth_reading([sentence for item in evidence for sentence in read(item)])
        self.excerpts = [item.excerpt for item in evidence]
        self.labels = plain(" | ".join(f"{item.title} | {item.heading}" for item in evidence))
        self.text = " ".join([self.labels, *(sentence.text for sentence in self.sentences)])
        self.lower = self.text.lower()

    def _worth_reading(self, sentences: list[Sentence]) -> list[Sentence]:
        """All of an ordinary receipt. Of very long excerpts, the sentences that share most with the claim."""
        if len(sentences) <= MOST_READ:
            return sentences
        kept = set(
            nlargest(MOST_READ, sentences, key=lambda sentence: len(sentence.words & self.claim.words))
        )
        return [sentence for sentence in sentences if sentence in kept]

    @cached_property
    def closest(self) -> list[Sentence]:
        """Best first, each adding the most that the ones before it lack."""
        wanted = {*self.claim.words, *_values(self.claim)}
        held = {sentence: wanted & {*sentence.words, *_values(sentence)} for sentence in self.sentences}
        chosen: list[Sentence] = []
        while held and len(chosen) < MOST_SENTENCES:
            best = max(held, key=lambda one: (len(held[one] & wanted), len(held[one]), -len(one.words)))
            if chosen and not held[best] & wanted:
                break
            chosen.append(best)
            wanted -= held.pop(best)
        return chosen

    @property
    def span(self) -> tuple[str, int, int]:
        """The closest sentence, widened to a neighbour that holds more of the claim."""
        best = self.closest[0]
        joined = [
            sentence
            for sentence in self.closest[:2]
            if sentence.evidence_id == best.evidence_id
            and abs(self.sentences.index(sentence) - self.sentences.index(best)) <= 1
        ]
        return best.evidence_id, min(one.start for one in joined), max(one.end for one in joined)

    @cached_property
    def is_translated(self) -> bool:
        """Whether the claim is in a language that none of the excerpts is in."""
        return language_of(self.claim.text) not in map(language_of, self.excerpts)

    @cached_property
    def premise(self) -> str:
        """What the entailment model reads. The shorter, the faster and the more reliable it is."""
        kept, wanted = self.closest[:1], self.claim.words - self.closest[0].words
        for sentence in self.closest[1:]:
            if substance(wanted & sentence.words) >= 0.7 or _values(sentence) & _values(self.claim):
                kept.append(sentence)
                wanted -= sentence.words
        if self.is_translated:  # Shared words cannot show where to look.
            ranked = list(dict.fromkeys([*self.closest, *self.sentences]))
            lengths = accumulate(len(sentence.text) for sentence in ranked)
            kept = ranked[: max(1, sum(length <= LONGEST_PREMISE for length in lengths))]
        best = kept[0]
        context = [
            f"{label}:" for label in (best.title, best.heading, best.lead_in) if wanted & words_of(label)
        ]
        return " ".join([*context, *(sentence.spoken for sentence in self.sentences if sentence in kept)])

    @cached_property
    def presence(self) -> dict[str, float]:
        return self.presence_in(self.sentences)

    def presence_in(self, sentences: Sequence[Sentence]) -> dict[str, float]:
        """For each word of the claim, from 0 to 1."""
        words = frozenset().union(*(sentence.words | sentence.context_words for sentence in sentences))
        text = " ".join([self.labels, *(sentence.text for sentence in sentences)]).lower()
        shares = {word: presence(word, words, text) for word in self.claim.words}
        # A figure that is there counts as a word, however its unit is spelled.
        stated = set().union(*map(_values, sentences)) if self.claim.figures else set()
        for quantity in (figure.quantity for figure in self.claim.figures):
            shares |= dict.fromkeys(content_words(quantity.text), 1.0)
            if (quantity.parts or quantity.number) in stated and not content_words(quantity.text):
                shares[quantity.text] = 1.0
        return shares


def _values(sentence: Sentence) -> set[object]:
    return {figure.quantity.parts or figure.quantity.number for figure in sentence.figures}
