"""The plain values that policy, drafters and checks exchange."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from provenance.kinds import OFFICIAL_KINDS, Kind


@dataclass(frozen=True)
class Claim:
    """What a source says on one point. Supplied by the caller, or extracted by us and then unverified."""

    key: str
    value: str
    extracted: bool = False


@dataclass(frozen=True)
class Evidence:
    id: str
    kind: Kind
    title: str
    url: str
    excerpt: str
    retrieved_at: datetime
    heading: str = ""
    relevance: float = 1.0
    first_hand: bool = False
    updated_at: datetime | None = None
    claim: Claim | None = None
    capture_id: int | None = None  # None for a candidate that the caller supplied
    product: str = ""
    version: str = ""

    @property
    def is_official(self) -> bool:
        return self.kind in OFFICIAL_KINDS

    def odds_against(self, other: "Evidence") -> float:
        """1 when search found the two equally relevant, and less when it preferred the other."""
        ours, theirs = self.relevance * (1 - other.relevance), other.relevance * (1 - self.relevance)
        return ours / theirs if theirs else 1


@dataclass(frozen=True)
class Suggestion:
    """A section or an FAQ that may answer, for the asker to press."""

    section: Evidence
    may_show: bool = False  # whether its excerpt could go out unreviewed
    number: int = 0  # from 1, once it is on a receipt


@dataclass(frozen=True)
class Conflict:
    first_id: str
    second_id: str
    first_claim: Claim
    second_claim: Claim


@dataclass(frozen=True)
class Draft:
    text: str
    used_evidence_ids: tuple[str, ...] = ()
    limitations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Clarification:
    """A question back to the asker, and the answers to it that they can pick from."""

    question: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    """One of several questions in a message. Without evidence, it goes unanswered."""

    question: str
    evidence_ids: tuple[str, ...] = ()


class CommunityUse(StrEnum):
    """What a purpose lets a community source do, from the loosest to the strictest."""

    BASIS = "basis"
    SUPPLEMENT = "supplement"
    CAUTION = "caution"
    FORBIDDEN = "forbidden"


class Support(StrEnum):
    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"
    NOT_A_CLAIM = "not_a_claim"  # a heading, or what a checking model found to state no fact


@dataclass(frozen=True)
class Quote:
    """Where code found a quotation: `start:end` of that evidence's excerpt."""

    evidence_id: str
    start: int
    end: int


@dataclass(frozen=True)
class Verdict:
    """Whether one sentence follows from its evidence. `start:end` is the supporting span of that excerpt."""

    sentence: str
    support: Support
    score: float = 0.0
    evidence_id: str = ""
    start: int = 0
    end: int = 0
    reason: str = ""
    quotes: tuple[Quote, ...] = ()  # further support, where one span is not all of it


class Use(StrEnum):
    """What a record of the conversation is for. None of them is evidence."""

    ASKER = "asker"
    ARTICLE = "article"
    OTHER_PERSON = "other_person"
    OUR_REPLY = "our_reply"


@dataclass(frozen=True)
class Turn:
    use: Use
    text: str
