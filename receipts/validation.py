"""Limits and checks for text from outside, whether a person, a program or a model wrote it."""

from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from provenance.errors import Refused
from provenance.text.characters import is_storable
from receipts.values import Draft

MAX_QUESTION = 4_000
MAX_CANDIDATES = 50
MAX_DRAFT = 10_000


def checked_text(text: str, *, name: str, limit: int) -> str:
    """Text that a person typed, or a refusal that names what is wrong with it."""
    if not text.strip():
        problem = _("The %(name)s is empty.")
    elif len(text) > limit:
        problem = _("The %(name)s is too long: %(length)s characters, and the limit is %(limit)s.")
    elif not is_storable(text):
        problem = _("The %(name)s holds a NUL byte or invalid Unicode.")
    else:
        return text
    names = {
        "question": _("question"),
        "reply": _("reply"),
        "note": _("note"),
        "link": _("link"),
        "author": _("author"),
    }
    raise Refused(
        problem % {"name": names.get(name, name), "length": f"{len(text):,}", "limit": f"{limit:,}"}
    )


def _storable(text: str) -> str:
    if not is_storable(text):
        raise ValueError("holds a NUL byte or invalid Unicode")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


Text = Annotated[str, AfterValidator(_storable)]
Filled = Annotated[Text, AfterValidator(_not_blank)]
Short = Annotated[Text, Field(max_length=1_000)]


class DraftShape(BaseModel):
    """A draft from outside: the caller's own, or a model's."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    text: Annotated[Filled, Field(max_length=MAX_DRAFT)]
    used_evidence_ids: Annotated[list[Short], Field(max_length=MAX_CANDIDATES)] = []
    limitations: Annotated[list[Short], Field(max_length=20)] = []

    @property
    def value(self) -> Draft:
        limitations = tuple(limitation for limitation in self.limitations if limitation.strip())
        return Draft(self.text, tuple(self.used_evidence_ids), limitations)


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
