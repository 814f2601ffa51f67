"""Staff's rules on what may be published, and on what a model may see."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from pydantic import BaseModel, Field, StrictBool, ValidationError

from provenance.text.characters import fold
from receipts import llm
from receipts.blockers import Blocker, Code
from receipts.models import ModerationRule

MASK = "•••"


def holds_term(text: str, terms: str) -> str:
    """The first term, of one per line, that `text` holds. Latin terms match whole words and plurals."""
    folded = fold(text)
    for term in filter(None, map(fold, terms.splitlines())):
        if re.search(
            rf"(?:(?<![a-z0-9])|(?![a-z0-9])){re.escape(term)}(?:(?<![a-z0-9])|s?(?![a-z0-9]))", folded
        ):
            return term
    return ""


class Moderator:
    def __init__(self, rules: Iterable[ModerationRule] | None = None) -> None:
        """Loads the active rules unless others are given."""
        self._rules = list(ModerationRule.objects.filter(is_active=True) if rules is None else rules)

    def mask(self, text: str) -> str:
        narrow = _narrow(text)
        hidden = {
            position
            for rule in self._rules
            for found in _matches(rule, narrow)
            for position in range(*found.span())
        }
        if not hidden:
            return text
        return "".join(
            character if position not in hidden else "" if position - 1 in hidden else MASK
            for position, character in enumerate(text)
        )

    def objections(self, text: str, *, published: str = "") -> list[str]:
        """Contact details that an official source has `published` are not personal data."""
        found = []
        narrow, published = _narrow(text), _narrow(published)
        for rule in self._rules:
            if rule.type == ModerationRule.Type.TERMS:
                if term := holds_term(text, rule.pattern):
                    found.append(f"{rule.name}: {term}")
            elif any(
                rule.type == ModerationRule.Type.SECRET or match[0] not in published
                for match in _matches(rule, narrow)
            ):
                found.append(rule.name)
        return found

    def blockers(self, text: str, *, published: str = "") -> list[Blocker]:
        """Applies the rules, then asks the moderation endpoint if there is one."""
        reasons = self.objections(text, published=published) or self._outside_objections(text)
        return [Blocker(Code.MODERATION_HOLD, staff_note="; ".join(reasons))] if reasons else []

    def _outside_objections(self, text: str) -> list[str]:
        server = llm.Server.configured("MODERATION")
        if server is None:
            return []
        try:
            reply = _Moderation.model_validate(server.post("moderations", {"input": self.mask(text)}))
        except llm.ModelFailed as failure:
            return [f"The moderation endpoint could not be asked. {failure}"]
        except ValidationError:
            return ["The moderation endpoint's reply has the wrong shape."]
        return [
            f"The moderation endpoint flagged: {', '.join(filter(result.categories.get, result.categories))}"
            for result in reply.results
            if result.flagged
        ]


class _Result(BaseModel):
    flagged: StrictBool
    categories: dict[str, bool | None] = {}


class _Moderation(BaseModel):
    results: list[_Result] = Field(min_length=1)


def _matches(rule: ModerationRule, text: str) -> Iterator[re.Match[str]]:
    if rule.type != ModerationRule.Type.TERMS:
        for pattern in filter(str.strip, rule.pattern.splitlines()):
            # In ASCII mode a word boundary falls between Japanese text and an address that touches it.
            yield from (found for found in re.finditer(pattern, text, re.ASCII) if found[0])


def _narrow(text: str) -> str:
    """Full-width letters and digits as ASCII, with every character in its place."""
    return re.sub(r"[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
