"""A disagreement between two sentences, and how it is put to staff."""

import re
from dataclasses import dataclass

from receipts.statements.clauses import Sentence, read, words_of
from receipts.statements.prose import plain
from receipts.statements.quantities import agree, quantities
from receipts.statements.words import content_words
from receipts.values import Claim, Conflict, Evidence

LONGEST_LABEL = 80
_WORD = re.compile(r"[A-Za-z][\w-]*|[ァ-ー\u3400-\u9fff]+", re.A)


@dataclass(frozen=True)
class DisputedSentences:
    first: Sentence
    second: Sentence
    first_value: str
    second_value: str

    def as_conflict(self) -> Conflict:
        key = self._topic()
        first, second = (
            Claim(key, _short(value), extracted=True) for value in (self.first_value, self.second_value)
        )
        return Conflict(self.first.evidence_id, self.second.evidence_id, first, second)

    def _topic(self) -> str:
        """The words of the first sentence that the second shares. It does not depend on the question."""
        text = (
            self.first.text.replace(self.first_value, " ") if len(self.first_value) < 20 else self.first.text
        )
        theirs = self.second.words | self.second.context_words
        shared = [word for word in _WORD.findall(text) if theirs.intersection(content_words(word))]
        return _short(" ".join(dict.fromkeys(shared)) or self.first.heading or self.first.text)


def repeats(evidence: Evidence, claim: Claim, made_in: str) -> bool:
    """Whether an excerpt makes a claim that was found in `made_in`: in that sentence, or on its topic."""
    if not claim.extracted:  # The caller's value need not be in the text at all.
        return made_in in evidence.excerpt or evidence.excerpt in made_in
    value, original = claim.value.removesuffix("…"), plain(made_in)
    figure = next((each for each in quantities(value) if each.text == value), None)
    topic = words_of(claim.key) - words_of(value)
    for sentence in read(evidence):
        if figure:
            has_value = any(agree(figure, each.quantity) for each in sentence.figures)
        else:
            has_value = value in sentence.text or value in sentence.spoken
        shared = topic & (sentence.words | sentence.context_words)
        if has_value and (sentence.text in original or 2 * len(shared) >= len(topic)):
            return True
    return False


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"
