"""A request for a decision, as `ask --batch` and the API take it.

The OpenAPI schema names each shape after its class, less the suffix `Json`.
"""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from django.utils import timezone
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    ValidationError,
    model_validator,
)
from rapidfuzz.distance import OSA

from provenance.addresses import parse_url
from provenance.errors import Refused
from provenance.scope import Scope
from provenance.trust import TrustRules
from receipts.checks.citations import ID_PATTERN
from receipts.excerpts import excerpt_for
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.validation import (
    MAX_CANDIDATES,
    MAX_DRAFT,
    MAX_QUESTION,
    DraftShape,
    Filled,
    Short,
    Text,
    describe,
)
from receipts.values import Claim, Evidence, Turn, Use

MAX_CANDIDATE_TEXT = 20_000
MAX_TURNS = 200
TURNS_READ = 8


def _web_address(text: str) -> str:
    try:
        return parse_url(text).href
    except Refused as refusal:
        raise ValueError(str(refusal)) from None


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 9000:
        raise ValueError("is not a plausible time")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


class _Keys(BaseModel):
    """Unknown keys are ignored, so that labelled rows can be sent as they are. A misspelt one is not."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _no_near_misses(cls, data: Any) -> Any:
        for key in data.keys() - cls.model_fields.keys() if isinstance(data, dict) else ():
            for known in cls.model_fields:
                if _resembles(str(key), known):
                    raise ValueError(f"{str(key)[:60]!r} is not a known key. Did you mean {known!r}?")
        return data


def _resembles(key: str, known: str) -> bool:
    """Whether `key` is `known` misspelt. To ignore a misspelt `ai_consent` could send text to a model."""
    letters, ours = (re.sub(r"[\W_]", "", each).casefold() for each in (key, known))
    return OSA.distance(letters, ours) <= (len(ours) > 5) or f"ai{letters}" == ours


class SuppliedClaim(_Keys):
    key: Short
    value: Short


class CandidateJson(_Keys):
    id: Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
    title: Short = ""
    url: Annotated[Text, Field(max_length=2_000), AfterValidator(_web_address)]
    excerpt: Annotated[Filled, Field(max_length=MAX_CANDIDATE_TEXT)]
    retrieved_at: Annotated[datetime, AfterValidator(_in_utc)] | None = None
    claim: SuppliedClaim | None = None

    def evidence(self, rules: TrustRules, sought: str) -> Evidence:
        """It is taken as relevant, but only the trust rules say what kind it is."""
        trust = rules.classify(self.url)
        return Evidence(
            id=self.id,
            kind=trust.kind,
            first_hand=trust.first_hand,
            title=self.title,
            url=self.url,
            excerpt=excerpt_for(sought, self.excerpt),
            retrieved_at=self.retrieved_at or timezone.now(),
            claim=Claim(self.claim.key, self.claim.value) if self.claim else None,
        )


class EarlierTurn(_Keys):
    role: Literal["user", "assistant"]
    text: Annotated[Text, Field(max_length=MAX_DRAFT)]

    @property
    def value(self) -> Turn:
        return Turn(Use.ASKER if self.role == "user" else Use.OUR_REPLY, self.text[:MAX_QUESTION])


class ScopeShape(_Keys):
    product: Annotated[Text, Field(max_length=100)] | None = Field(None, description="Keeps to one product.")
    version: Annotated[Text, Field(max_length=50)] | None = Field(None, description="By default, the newest.")

    def as_scope(self) -> Scope:
        return Scope((self.product or "").strip(), (self.version or "").strip())


class RequestJson(_Keys):
    id: Short | StrictInt | None = None
    question: Annotated[Filled, Field(max_length=MAX_QUESTION)]
    purpose: Short
    ai_consent: StrictBool = True
    audience: Literal["customer", "internal"] = "customer"
    candidates: Annotated[list[CandidateJson], Field(max_length=MAX_CANDIDATES)] | None = None
    draft: DraftShape | None = None
    conversation: Annotated[list[EarlierTurn], Field(max_length=MAX_TURNS)] | None = None
    scope: ScopeShape | None = None

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        ids = [candidate.id for candidate in self.candidates or ()]
        if repeated := sorted({each for each in ids if ids.count(each) > 1}):
            raise ValueError(f"candidates share the id {', '.join(repeated)}")
        return self

    def inquiry(self, via: str = Receipt.Via.PROGRAM) -> Inquiry:
        return Inquiry(
            self.question,
            self.purpose,
            ai_consent=self.ai_consent,
            audience=self.audience,
            scope=self.scope.as_scope() if self.scope else Scope(),
            context=[turn.value for turn in (self.conversation or [])[-TURNS_READ:]],
            candidates=self._supplied(),
            draft=self.draft.value if self.draft else None,
            via=via,
        )

    def _supplied(self) -> list[Evidence] | None:
        if self.candidates is None or not self.ai_consent:
            return None
        rules, sought = TrustRules(), f"{self.question} {self.draft.text if self.draft else ''}"
        return [candidate.evidence(rules, sought) for candidate in self.candidates]


def parse_request(data: Any) -> RequestJson:
    if not isinstance(data, dict):
        raise Refused("A request must be a JSON object.")
    try:
        return RequestJson.model_validate(data)
    except ValidationError as error:
        raise Refused(describe(error)) from None
