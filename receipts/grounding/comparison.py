"""A claim set beside its evidence: which sentences bear on it, and how much of it they hold."""

from collections.abc import Sequence
from functools import cached_property

from receipts.grounding.reading.prose import plain
from receipts.grounding.reading.statements import Sentence, read
from receipts.grounding.reading.words import content_words, presence
from receipts.values import Evidence

MOST_SENTENCES = 4
MOST_PREMISE_CHARACTERS = 700


class Comparison:
    def __init__(self, claim: str, evidence: Sequence[Evidence]) -> None:
        self.claim = Sentence(claim)
        self.sentences = [sentence for item in evidence for sentence in read(item)]
        self.excerpts = [item.excerpt for item in evidence]
        self.labels = plain(" | ".join(f"{item.title} | {item.heading}" for item in evidence))
        self.text = " ".join([self.labels, *(sentence.text for sentence in self.sentences)])
        self.lower = self.text.lower()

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
    def premise(self) -> str:
        """What the entailment model reads: the closest sentences, in their order. Its cost grows with length."""
        ranked = sorted(self.sentences, key=lambda sentence: -len(sentence.words & self.claim.words))
        kept: list[Sentence] = []
        room = MOST_PREMISE_CHARACTERS
        for sentence in dict.fromkeys([*self.closest, *ranked[:MOST_SENTENCES]]):
            cost = len(sentence.text) * (1 if sentence.text.isascii() else 2)
            if not kept or cost <= room:
                kept.append(sentence)
                room -= cost
        return " ".join(sentence.text for sentence in self.sentences if sentence in kept)

    @cached_property
    def presence(self) -> dict[str, float]:
        return self.presence_in(self.sentences)

    def presence_in(self, sentences: Sequence[Sentence]) -> dict[str, float]:
        """For each word of the claim, from 0 to 1."""
        words = frozenset().union(*(sentence.words | sentence.context_words for sentence in sentences))
        text = " ".join([self.labels, *(sentence.text for sentence in sentences)]).lower()
        shares = {word: presence(word, words, text) for word in self.claim.words}
        # However they are spelled, figures have a check of their own.
        return shares | {
            word: 1.0 for figure in self.claim.figures for word in content_words(figure.quantity.text)
        }


def _values(sentence: Sentence) -> set[object]:
    return {figure.quantity.parts or figure.quantity.number for figure in sentence.figures}
