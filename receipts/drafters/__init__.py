"""Drafters word an answer from a receipt's evidence. They decide nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from receipts.llm.deadline import Deadline
from receipts.values import Draft, Evidence, Part, Turn


@dataclass(frozen=True)
class Brief:
    """All that a drafter may know. Secrets and personal data in it are already masked."""

    question: str
    evidence: tuple[Evidence, ...]  # only what the purpose allows as a basis, best first
    official_first: bool = False
    language: str = "en"
    context: tuple[Turn, ...] = ()
    max_characters: int | None = None
    deadline: Deadline | None = None  # of the whole answer
    parts: tuple[Part, ...] = ()  # when `question` is several, each with its own evidence


class DraftFailed(Exception):
    """No usable draft. The message is for staff only."""


class DraftDeclined(DraftFailed):
    """The evidence does not answer the question."""


class Drafter(Protocol):
    name: str
    quotes: bool  # whether its drafts are the sources' own words

    def draft(self, brief: Brief) -> Draft: ...


@runtime_checkable
class Redrafter(Protocol):
    """A drafter that can use a second try."""

    def redraft(self, brief: Brief, rejected: Draft, faults: Sequence[str]) -> Draft: ...
