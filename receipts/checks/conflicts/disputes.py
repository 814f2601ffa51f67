"""A disagreement between two sentences, and how it is put to staff."""

import re
from dataclasses import dataclass

from receipts.statements.clauses import Sentence
from receipts.statements.words import content_words
from receipts.values import Claim, Conflict

LONGEST_LABEL = 80
_WORD = re.compile(r"[A-Za-z][\w-]*|[ァ-ー\u3400-\u9fff]+", re.A)


@dataclass(frozen=True)
class Dispute:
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


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"
