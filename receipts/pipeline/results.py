"""What one stage hands to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from provenance.search import Hit
from receipts.blockers import Blocker
from receipts.decisions import Trace
from receipts.llm import Deadline
from receipts.models import Receipt
from receipts.pipeline.intent import Intent
from receipts.policy.moderation import Moderator
from receipts.policy.requirements import Policy
from receipts.policy.rulings import Dispute
from receipts.values import Clarification, Conflict, Draft, Evidence, Part, Suggestion


@dataclass(frozen=True)
class Query:
    text: str
    subject: str = ""  # the earlier words that it continues

    @property
    def whole(self) -> str:
        return f"{self.subject} {self.text}" if self.subject else self.text


@dataclass(frozen=True)
class Question:
    as_written: str  # the asker's own words, so they may be shown back
    queries: Sequence[Query]  # the first is the question itself, as it was understood


@dataclass(frozen=True)
class Reading:
    intent: Intent
    language: str
    questions: Sequence[Question] = ()
    by_model: bool = False

    @property
    def queries(self) -> list[Query]:
        return list(dict.fromkeys(query for question in self.questions for query in question.queries))


@dataclass(frozen=True)
class Found:
    """What one query found. If an FAQ certainly answers it, there are no hits."""

    hits: Sequence[Hit] = ()
    faq: Evidence | None = None
    likely_faqs: Sequence[Evidence] = ()  # or taught sections: not certain enough to send, best first
    is_contested: bool = False  # the first of them is so near that no hit may be sent in its place


@dataclass(frozen=True)
class Chosen:
    query: str  # what the evidence answers, or what was looked for
    evidence: Sequence[Evidence] = ()  # best first
    parts: Sequence[Part] = ()  # when the message asks several things; one without evidence is unanswered
    conflicts: Sequence[Conflict] = ()
    clarification: Clarification | None = None
    hits: Sequence[Hit] = ()
    likely_faqs: Sequence[Evidence] = ()


@dataclass(frozen=True)
class Basis:
    """All that a receipt will hold, worked out before it is stored and outside any lock."""

    policy: Policy
    blockers: Sequence[Blocker]
    moderator: Moderator
    question: str = ""  # masked, like all that is stored
    intent: Intent = Intent.QUESTION
    language: str = ""
    parts: Sequence[Part] = ()
    evidence: Sequence[Evidence] = ()
    withheld_ids: Sequence[str] = ()
    overruled_ids: frozenset[str] = frozenset()
    disputed: Sequence[Dispute] = ()
    unsaid: Sequence[str] = ()  # sentences of the evidence that are disputed, and that no drafter gets
    quotation: Draft | None = None  # a pressed section, or the quotation that was searched for those
    pressed: Evidence | None = None  # the suggestion that the asker chose
    offered_on: Receipt | None = None
    suggestions: Sequence[Suggestion] = ()
    clarification: Clarification | None = None
    trace: Trace = field(default_factory=Trace)
    has_model: bool = False  # a model may draft: it is connected, and has not failed its trial
    deadline: Deadline | None = None  # of the whole answer
