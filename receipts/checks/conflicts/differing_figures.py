"""Two statements that give different numbers, prices, versions or dates for one thing."""

import re
from itertools import pairwise, product
from math import isclose

from receipts.checks.conflicts import subjects
from receipts.checks.conflicts.asked import AskedFor
from receipts.checks.conflicts.disputes import DisputedSentences
from receipts.checks.grounding.polarity import has_opposite_word
from receipts.statements import qualifiers
from receipts.statements.clauses import Figure, Sentence
from receipts.statements.prose import table_cells
from receipts.statements.quantities import COUNT, RANGE, Quantity, agree

# With no more than this of their own, statements disagree even on what was not asked for by name.
TWINS = 0.5
PLAINER, WORDIER = 2.0, 3.0  # What each of two answers to the question may say that the other does not.

_AN_INSTANCE = re.compile(
    r"\b(?:I|[Mm]y|[Oo]ur (?:own|team|group|workspace|account|company|org\w*)"
    r"|[Ww]e (?:run|use|ha[dv]e?|\w+ed))\b"
    r"|私|僕|うちの|(?:使っ|運用し)ています|ました"
)
_AN_EXAMPLE = re.compile(r"(?i)\b(?:example|for instance|e\.g|suppose)\b|例えば|たとえば|→")
_NO_VALUE = re.compile(
    r"(?i)(?:\b(?:table|section|chapter|figure|step|page|rfc|from|starts? at|over|above|exceeding)"
    r" (?:[a-z]\.)?|[第#表図(:.-])$"
)
_A_RULE = frozenset({"limit", "minimum", "requir"})
_ROUGHLY = re.compile(r"(?:about|around|roughly|approximately|nearly|almost|over|close to|約|およそ|~) ?$")


def disputed_figure(
    asked: AskedFor, first: Sentence, second: Sentence, firsts: list[Sentence], seconds: list[Sentence]
) -> DisputedSentences | None:
    """`firsts` and `seconds` are all that each source says on the topic."""
    for one, other in product(_values(first), _values(second)):
        if (
            _comparable(one.quantity, other.quantity)
            and _say_the_same(asked, one, other)
            and subjects.scopes_meet(asked, one.scope, other.scope)
            and not (_allows(one, seconds) or _allows(other, firsts))
            and not (_plays_another_part(one, other) or _plays_another_part(other, one))
            and not has_opposite_word(first.words, second.words)
            and not subjects.about_different_things(asked, first, second, one.quantity.kind)
        ):
            return DisputedSentences(first, second, one.quantity.text, other.quantity.text)
    return None


def _values(sentence: Sentence) -> list[Figure]:
    """Not the number of a step or a table, where counting starts, or the order value that earns a price."""
    if _AN_EXAMPLE.search(sentence.text) or (len(table_cells(sentence.text)) > 2 and not sentence.columns):
        return []
    return [
        figure
        for figure in sentence.figures
        if figure.quantity.kind not in (COUNT, "money") or not _NO_VALUE.search(_before(figure))
    ]


def _before(figure: Figure) -> str:
    return figure.source[: figure.quantity.start]


def _comparable(one: Quantity, other: Quantity) -> bool:
    if one.dimension != other.dimension or {one.bound, other.bound} == {"most", "least"}:
        return False
    if one.kind == COUNT and 1 in (one.number, other.number) and one.noun != other.noun:
        return False
    return all(a == b or not (a and b) for a, b in ((one.period, other.period), (one.noun, other.noun)))


def _say_the_same(asked: AskedFor, one: Figure, other: Figure) -> bool:
    """But for the value: in nearly the same words, or as two plain answers to the question."""
    sides = ((one, other), (other, one))
    plainer, wordier = sorted(subjects.own_matter(asked, a.words, b.sentence) for a, b in sides)
    shared = one.sentence.words & other.sentence.words
    if not shared or any(_differ_elsewhere(a, b) for a, b in sides):
        return False
    is_asked_for = one.quantity.kind in asked.kinds
    if wordier <= TWINS and len(one.words & other.words) >= (1 if is_asked_for or not asked.words else 2):
        return is_asked_for or not (one.quantity.parts and len(one.sentence.figures) > 1)
    if one.quantity.kind == COUNT and one.quantity.noun != other.quantity.noun and plainer > TWINS:
        return False
    return (
        is_asked_for
        and plainer <= PLAINER
        and wordier <= WORDIER
        and all(
            a.words & asked.words or len(a.sentence.figures) == 1 or a.scope & asked.scope
            for a in (one, other)
        )
    )


def _differ_elsewhere(figure: Figure, other: Figure) -> bool:
    """Agent 2 needs Java 11, and agent 3 needs Java 17: the other figure of its kind tells them apart."""
    beside = [each for each in figure.sentence.figures if each is not figure and each.text == figure.text]
    return any(
        each.quantity.kind == figure.quantity.kind
        and (each.quantity.kind, each.quantity.number) != (COUNT, 1)
        and not (_is_range(each, figure) or _is_range(figure, each))
        and not any(agree(each.quantity, theirs.quantity) for theirs in other.sentence.figures)
        for each in beside
    )


def _allows(figure: Figure, source: list[Sentence]) -> bool:
    """Whether the other source gives this value too: as it is, roughly, or within a range."""
    value = figure.quantity
    theirs = [
        each for one in source for each in one.figures if not qualifiers.differ(figure.scope, each.scope)
    ]
    for other in theirs:
        if agree(value, other.quantity) and value.kind in (other.quantity.kind, COUNT):
            return True
        is_near = not value.parts and isclose(value.size, other.quantity.size, rel_tol=0.05)
        if is_near and any(_ROUGHLY.search(_before(each)) for each in (figure, other)):
            return True
    ends_a_range = any(figure in pair and _is_range(*pair) for pair in pairwise(figure.sentence.figures))
    return not ends_a_range and any(
        (low.quantity.parts, low.quantity.size)
        <= (value.parts, value.size)
        <= (high.quantity.parts, high.quantity.size)
        for low, high in pairwise(theirs)
        if _is_range(low, high) and high.quantity.dimension == value.dimension
    )


def _is_range(low: Figure, high: Figure) -> bool:
    return low.source is high.source and bool(
        RANGE.fullmatch(low.source[low.quantity.end : high.quantity.start])
    )


def _plays_another_part(figure: Figure, against: Figure) -> bool:
    """Somebody's own case within the limit, or a default below it."""
    if figure.sentence.words & _A_RULE or not (against.quantity.bound or against.sentence.words & _A_RULE):
        return False
    if "default" in figure.words - against.sentence.words:
        return True
    is_ceiling = against.quantity.bound == "most" or "limit" in against.words
    exceeds = is_ceiling and figure.quantity.size > against.quantity.size
    return bool(_AN_INSTANCE.search(figure.sentence.text)) and not exceeds
