"""A request for a decision, as `ask --batch` and the API take it."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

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

from provenance.addresses import parse_url
from provenance.runtime.errors import Refused
from provenance.text.characters import is_storable
from receipts.checks.citations import ID_PATTERN
from receipts.values import Draft

MAX_QUESTION = 4_000
MAX_CANDIDATES = 50
MAX_CANDIDATE_TEXT = 20_000
MAX_DRAFT = 10_000


def checked_text(text: str, *, name: str, limit: int) -> str:
    """Text that a person typed, or a refusal that names what is wrong with it."""
    if not text.strip():
        raise Refused(f"The {name} is empty.")
    if len(text) > limit:
        raise Refused(f"The {name} is too long: {len(text):,} characters, and the limit is {limit:,}.")
    if not is_storable(text):
        raise Refused(f"The {name} holds a NUL byte or invalid Unicode.")
    return text


def _storable(text: str) -> str:
    if not is_storable(text):
        raise ValueError("holds a NUL byte or invalid Unicode")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


def _web_address(text: str) -> str:
    try:
        return parse_url(text).href
    except Refused as refusal:
        raise ValueError(str(refusal)) from None


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 9000:
        raise ValueError("is not a plausible time")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Text = Annotated[str, AfterValidator(_storable)]
Filled = Annotated[Text, AfterValidator(_not_blank)]
Short = Annotated[Text, Field(max_length=1_000)]


class _Shape(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class SuppliedClaim(_Shape):
    key: Short
    value: Short


class Candidate(_Shape):
    id: Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
    title: Short = ""
    url: Annotated[Text, Field(max_length=2_000), AfterValidator(_web_address)]
    excerpt: Annotated[Filled, Field(max_length=MAX_CANDIDATE_TEXT)]
    retrieved_at: Annotated[datetime, AfterValidator(_in_utc)] | None = None
    claim: SuppliedClaim | None = None


class DraftShape(_Shape):
    """A draft from outside: the caller's own, or a model's."""

    text: Annotated[Filled, Field(max_length=MAX_DRAFT)]
    used_evidence_ids: Annotated[list[Short], Field(max_length=MAX_CANDIDATES)] = []
    limitations: Annotated[list[Short], Field(max_length=20)] = []

    @property
    def value(self) -> Draft:
        limitations = tuple(limitation for limitation in self.limitations if limitation.strip())
        return Draft(self.text, tuple(self.used_evidence_ids), limitations)


class Request(_Shape):
    id: Short | StrictInt | None = None
    question: Annotated[Filled, Field(max_length=MAX_QUESTION)]
    purpose: Short
    ai_consent: StrictBool = True
    audience: Literal["customer", "internal"] = "customer"
    candidates: Annotated[list[Candidate], Field(max_length=MAX_CANDIDATES)] | None = None
    draft: DraftShape | None = None

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        ids = [candidate.id for candidate in self.candidates or ()]
        if repeated := sorted({each for each in ids if ids.count(each) > 1}):
            raise ValueError(f"candidates share the id {', '.join(repeated)}")
        return self


def parse_request(data: Any) -> Request:
    if not isinstance(data, dict):
        raise Refused("A request must be a JSON object.")
    try:
        return Request.model_validate(data)
    except ValidationError as error:
        raise Refused(describe(error)) from None


def describe(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:5]:
        place = ".".join(map(str, problem["loc"]))
        if problem["type"] == "too_long":
            cause = f"is too long: the limit is {problem['ctx']['max_length']:,}"
        else:
            cause = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {cause}" if place else cause)
    return "; ".join(problems)
