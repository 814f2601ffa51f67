"""Staff's rules on what may be published, and on what a model may see."""

import logging
import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterable
from itertools import accumulate

from pydantic import BaseModel, Field, StrictBool, ValidationError

from provenance.text.characters import fold
from provenance.text.question_terms import commonness
from provenance.unsaved import rows_of
from receipts import llm
from receipts.blockers import Blocker, Code
from receipts.models import ModerationRule
from receipts.policy import patterns
from receipts.values import Evidence

logger = logging.getLogger(__name__)

MASK = "•••"
_ROW = re.compile(r"\|.*\|")
_TABLE = re.compile(r"(?m)(?:^ *\|.*\|.*\n?)+")
_CELL = re.compile(r"\| ?((?:\\.|[^|\\])*?) ?(?=\|)")
_PASSWORD = re.compile(r"(?i)(?:password|パスワード)$")
_COMMON_WORD = 3.3  # on the Zipf scale, as "optional" is
_REMEMBERED = 256  # one question is masked many times, while an export masks every row once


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
        self._rules = [
            rule for rule in (rows_of(ModerationRule) if rules is None else rules) if rule.is_active
        ]
        self._faults: dict[str, str] = {}
        self._matches: dict[tuple[str, bool], list[patterns.Span]] = {}

    def mask(self, text: str) -> str:
        """Hides secrets and personal data."""
        return masked(text, self._matched(text, only_secrets=False))

    def mask_for(self, source: Evidence) -> Callable[[str], str]:
        """The mask for showing a source to a model. An official source's support address stays visible."""
        return (lambda text: masked(text, self.secrets_in(text))) if source.is_official else self.mask

    def secrets_in(self, text: str) -> list[patterns.Span]:
        return self._matched(text, only_secrets=True)

    def _matched(self, text: str, *, only_secrets: bool) -> list[patterns.Span]:
        key = (text, only_secrets)
        if text and key not in self._matches:
            if len(self._matches) >= _REMEMBERED:
                self._matches.clear()
            narrow = _narrow(text)
            rules = [rule for rule in self._rules if not only_secrets or rule.type == rule.Type.SECRET]
            self._matches[key] = merged(span for rule in rules for span in self._spans(rule, narrow))
        return self._matches.get(key, [])

    def objections(self, text: str, *, published: str = "") -> list[str]:
        """Contact details that an official source has `published` are not personal data."""
        found = []
        narrow, published = _narrow(text), _narrow(published)
        for rule in self._rules:
            if rule.type == ModerationRule.Type.TERMS:
                if term := holds_term(text, rule.pattern):
                    found.append(f"{rule.name}: {term}")
            elif any(
                rule.type == ModerationRule.Type.SECRET or narrow[start:end] not in published
                for start, end in self._spans(rule, narrow)
            ):
                found.append(rule.name)
        return [*found, *self._faults.values()]

    def fault_blockers(self) -> list[Blocker]:
        """For rules that failed on a text which this moderator has masked."""
        reasons = "; ".join(self._faults.values())
        return [Blocker(Code.MODERATION_HOLD, staff_note=reasons)] if reasons else []

    def blockers(self, text: str, *, published: str = "") -> list[Blocker]:
        """Applies the rules, then asks the moderation endpoint if there is one."""
        reasons = self.objections(text, published=published) or self._outside_objections(text)
        return [Blocker(Code.MODERATION_HOLD, staff_note="; ".join(reasons))] if reasons else []

    def _spans(self, rule: ModerationRule, text: str) -> list[patterns.Span]:
        found = self._found(rule, text)
        if rule.type == rule.Type.SECRET and (cells := _labelled_cells(text)):
            # One text for all the cells, in which each has a line.
            ends = list(accumulate(len(line) + 1 for line, _cell in cells))
            for start, end in self._found(rule, "\n".join(line for line, _cell in cells)):
                line, cell = cells[place := bisect(ends, start)]
                colon = ends[place] - 1 - len(line) + line.index(":")
                found += [cell] if start < colon < end < ends[place] else []
        return found

    def _found(self, rule: ModerationRule, text: str) -> list[patterns.Span]:
        """A pattern that fails is taken to match everything, so nothing that it guards gets out."""
        found = []
        for number, pattern in rule_patterns(rule.type, rule.pattern):
            # A question brings many texts, and should not pay the whole limit for each.
            seconds = patterns.SECONDS / 25 if pattern in self._faults else patterns.SECONDS
            try:
                found += patterns.spans(pattern, text, seconds)
            except patterns.PatternFault as fault:
                if pattern not in self._faults:
                    self._faults[pattern] = f"The rule “{rule.name}” failed at line {number}. {fault}"
                    logger.error("%s", self._faults[pattern])
                return [(0, len(text))]
        return found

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


def merged(spans: Iterable[patterns.Span]) -> list[patterns.Span]:
    """In order, with those that overlap or touch made one."""
    result: list[patterns.Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return result


def masked(text: str, spans: list[patterns.Span]) -> str:
    """Replaces each span with the mask. The spans must come from `merged`."""
    for start, end in reversed(spans):
        text = text[:start] + MASK + text[end:]
    return text


def rule_patterns(rule_type: str, lines: str) -> list[tuple[int, str]]:
    """Each regular expression, with the number of its line. Blocked terms are plain text."""
    numbered = enumerate(lines.splitlines(), 1) if rule_type != ModerationRule.Type.TERMS else ()
    return [(number, line) for number, line in numbered if line.strip()]


def _labelled_cells(text: str) -> list[tuple[str, patterns.Span]]:
    """Each table cell as "label: value", labelled by its column or row, since rules find secrets by label."""
    labelled = []
    for table in _TABLE.finditer(text):
        lines = _ROW.finditer(text, *table.span())
        header, *rows = (list(_CELL.finditer(text, *line.span())) for line in lines)
        for row in (header, *rows):
            for column, cell in enumerate(row):
                above = header[column : column + (row is not header)]
                for label in (*above, *row[: min(column, 1)]):
                    name = re.sub(r"\(.*\)|[`*:]", "", label[1]).strip().removesuffix("s")
                    # A rule needs a digit to tell a password from a word. Here its column tells.
                    is_listed = label in above and _PASSWORD.search(name) and _is_no_word(cell[1])
                    labelled.append((f"{name}: {'sample1' if is_listed else cell[1]}", cell.span(1)))
    return labelled


def _is_no_word(cell: str) -> bool:
    is_token = re.fullmatch(r"(?=.*\w)[!-~]{6,}", cell)
    return bool(is_token) and not (cell.isalpha() and commonness(cell.lower(), "en") > _COMMON_WORD)


def _narrow(text: str) -> str:
    """Full-width letters and digits as ASCII, with every character in its place."""
    return re.sub(r"[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
