"""Receipts and decisions as programs get them. A shape gives both the JSON and its OpenAPI schema."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema

from provenance.kinds import Kind
from receipts.decisions import HAND_OFF, PUBLISH, DecisionKind
from receipts.models import EvidenceRecord
from receipts.values import Support

Moment = Annotated[
    datetime, PlainSerializer(datetime.isoformat), WithJsonSchema({"type": "string", "format": "date-time"})
]


def one_of(values: Iterable[str]) -> WithJsonSchema:
    """An enum written inline in the schema, because several of our enumerations share a class name."""
    return WithJsonSchema({"type": "string", "enum": [str(value) for value in values]})


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)

    @classmethod
    def of(cls, row: object, **others: Any) -> Self:
        """Fields that `others` leave out are the row's columns of the same name."""
        return cls.model_validate({**vars(row), **others})

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class BlockerJson(Shape):
    code: str
    """Stable. Later releases may add codes."""
    message: str


class SpanJson(Shape):
    start: int
    """In Unicode code points from the start of the excerpt."""
    end: int


class EvidenceJson(Shape):
    id: str
    kind: Annotated[str, one_of(Kind)]
    title: str
    heading: str
    url: str
    product: str
    version: str
    excerpt: str
    excerpt_hash: str
    """SHA-256 of the UTF-8 excerpt as it is shown here, in hex."""
    masked: bool
    """A secret in the excerpt was replaced by •••."""
    retrieved_at: Moment
    updated_at: Moment | None
    """As the source itself says."""
    first_hand: bool
    relevance: float
    overruled: bool
    """Staff ruled against it in a conflict."""
    status: Annotated[str, one_of(EvidenceRecord.Status)]
    spans: list[SpanJson]
    """The parts that support the answer, in order."""


class ClaimJson(Shape):
    evidence_id: str
    key: str
    value: str
    unverified: bool
    """Extracted from the text, not supplied."""


class ConflictJson(Shape):
    ruled_on: bool
    claims: list[ClaimJson]


class SentenceJson(SpanJson):
    sentence: str
    support: Annotated[str, one_of(Support)]
    score: float
    evidence_id: str
    reason: str


class ReceiptJson(Shape):
    id: UUID
    purpose: str
    requires_human: bool
    blockers: list[BlockerJson]
    evidence: list[EvidenceJson]
    conflicts: list[ConflictJson]
    sentences: list[SentenceJson]
    """For a visitor, empty until the answer is sent."""
    created_at: Moment
    recalled: bool
    """A cited excerpt has changed or was withdrawn since."""


class RelatedJson(Shape):
    title: str
    url: str
    """Empty for an FAQ, and for a file that is not published."""
    heading: str
    excerpt: str
    """What the asker gets on pressing it. Empty where it could not go out unreviewed."""


class DecisionJson(Shape):
    id: str | int | None
    """The request's own."""
    action: Annotated[str, one_of([PUBLISH, HAND_OFF])]
    kind: Annotated[str, one_of(DecisionKind)]
    text: str
    """The answer, or the notice to the asker."""
    quoted: bool
    used_evidence_ids: list[str]
    """In order of first citation."""
    limitations: list[str]
    choices: list[str]
    """Likely replies to a clarification."""
    related: list[RelatedJson]
    """Sections that may answer, best first, for the asker to choose from. They are not an answer."""
    unanswered: list[str]
    """Other questions in the message, for which nothing was found. Offer a person for them."""
    receipt: ReceiptJson
