"""Two sources that give different numbers, prices, versions or dates for one thing."""

import re
from itertools import islice, pairwise, product
from math import isclose

from receipts.checks.conflicts import subjects
from receipts.checks.conflicts.asked import NEAR_TOPIC, ON_TOPIC, Asked
from receipts.checks.conflicts.disputes import Dispute
from receipts.statements import scope
from receipts.statements.clauses import Figure, Sentence
from receipts.statements.quantities import COUNT, RANGE, VERSION, Quantity, agree
from receipts.statements.words import substance, weight

MOST_FIGURES = 24  # of one excerpt
ALIKE = 0.7  # Statements this similar disagree even on a figure that was not asked for by name.
RELATED = 0.25
MOST_OWN_MATTER = 2.0  # The plainer of two statements may say this much that the other does not.

_AN_INSTANCE = re.compile(
    r"\b(?:I|[Mm]y|[Oo]ur (?:own|team|group|workspace|account|company|org\w*)|[Ww]e "
    r"(?:run|use|ha[dv]e?|\w+ed)"
    r"|[Ff]or (?:example|instance)|e\.g|[Ss]uppose)\b|私|僕|うちの|例えば|たとえば|"
    r"(?:使っ|運用し)ています|ました"
)
_A_THRESHOLD = re.compile(r"\b(?:over|above|exceeding) \0|\0以上の")
_A_LABEL = re.compile(
    r"(?i)(?:\b(?:table|section|chapter|figure|step|example|page|rfc) (?:[a-z]\.)?|[第#表図])$"
)
_A_RULE = frozenset({"limit", "minimum", "requir"})
_ROUGHLY = re.compile(r"(?:about|around|roughly|approximately|nearly|almost|over|close to|約|およそ|~) ?$")


def disputed_figure(asked: Asked, firsts: list[Sentence], seconds: list[Sentence]) -> Dispute | None:
    ones, others = _stated_figures(firsts), _stated_figures(seconds)
    for one, other in product(ones, others):
        if (
            _comparable(one.quantity, other.quantity)
            and not _allows(one, others)
            and not _allows(other, ones)
            and _both_answer(asked, one, other, ones, others)
            and _same_subject(asked, one, other)
        ):
            return Dispute(one.sentence, other.sentence, one.quantity.text, other.quantity.text)
    return None


def _stated_figures(sentences: list[Sentence]) -> list[Figure]:
    figures = (figure for sentence in sentences for figure in sentence.figures)
    stated = (figure for figure in figures if not _A_LABEL.search(figure.source[: figure.quantity.start]))
    return list(islice(stated, MOST_FIGURES))


def _comparable(one: Quantity, other: Quantity) -> bool:
    if one.dimension != other.dimension or {one.bound, other.bound} == {"most", "least"}:
        return False
    if one.period != other.period and (one.period and other.period):
        return False
    if one.dimension == COUNT:
        return one.noun == other.noun or not (one.noun and other.noun)
    return True


def _allows(figure: Figure, theirs: list[Figure]) -> bool:
    """Whether the other source gives this value too: as it is, roughly, or within a range."""
    value = figure.quantity
    theirs = [other for other in theirs if not scope.differ(figure.scope, other.scope)]
    for other in theirs:
        if agree(value, other.quantity) and (value.kind == other.quantity.kind or value.kind == COUNT):
            return True
        is_near = value.unit == other.quantity.unit and isclose(
            value.number, other.quantity.number, rel_tol=0.05
        )
        if is_near and not value.parts and (_is_rough(figure) or _is_rough(other)):
            return True
    return any(_in_range(value, low, high) for low, high in pairwise(theirs)) and not _ends_range(figure)


def _is_rough(figure: Figure) -> bool:
    return bool(_ROUGHLY.search(figure.source[: figure.quantity.start]))


def _is_range(low: Figure, high: Figure) -> bool:
    return low.source is high.source and bool(
        RANGE.fullmatch(low.source[low.quantity.end : high.quantity.start])
    )


def _in_range(value: Quantity, low: Figure, high: Figure) -> bool:
    ends = low.quantity, high.quantity
    if not _is_range(low, high) or any(
        (end.dimension, end.unit) != (value.dimension, value.unit) for end in ends
    ):
        return False
    return (ends[0].parts, ends[0].number) <= (value.parts, value.number) <= (ends[1].parts, ends[1].number)


def _ends_range(figure: Figure) -> bool:
    return any(figure in pair and _is_range(*pair) for pair in pairwise(figure.sentence.figures))


def _both_answer(asked: Asked, one: Figure, other: Figure, ones: list[Figure], others: list[Figure]) -> bool:
    least_own, most_own = sorted([_own_matter(asked, one, other), _own_matter(asked, other, one)])
    needed = NEAR_TOPIC if most_own <= MOST_OWN_MATTER + 1 else ON_TOPIC
    if asked.share_in(one.sentence, other.sentence) < needed:
        return False
    alike = subjects.similarity(_topic(asked, one), _topic(asked, other))
    if one.quantity.kind not in asked.kinds:
        # Beside another figure, a version or date says when that figure holds.
        dates_another = one.quantity.parts and len(one.sentence.figures) + len(other.sentence.figures) > 2
        return alike >= ALIKE and not dates_another
    related = alike >= ALIKE or (alike >= RELATED and least_own <= MOST_OWN_MATTER)
    return related and _is_the_answer(asked, one, ones) and _is_the_answer(asked, other, others)


def _own_matter(asked: Asked, figure: Figure, against: Figure) -> float:
    return substance(figure.words - against.sentence.words - against.sentence.context_words - asked.words)


def _topic(asked: Asked, figure: Figure) -> frozenset[str]:
    """Its own words, and what it inherits: "…and 100 GB on Pro" is still about storage."""
    sentence = figure.sentence
    return figure.words | (asked.words & (sentence.words | sentence.context_words))


def _is_the_answer(asked: Asked, figure: Figure, beside: list[Figure]) -> bool:
    """No other figure of its kind in the source fits the question better."""

    def fit(candidate: Figure) -> float:
        own = sum(map(weight, asked.words & candidate.words))
        return asked.share_in(candidate.sentence) + own / (2 * len(asked.words) or 1)

    return all(
        fit(other) <= fit(figure) + 0.1
        for other in beside
        if other.quantity.kind == figure.quantity.kind and other.scope == figure.scope
    )


def _same_subject(asked: Asked, one: Figure, other: Figure) -> bool:
    return (
        subjects.scopes_meet(asked, one.scope, other.scope)
        and not _both_versions_differ(one.sentence, other.sentence)
        and not _plays_another_part(one, other)
        and not _plays_another_part(other, one)
        and not subjects.about_different_things(one.sentence, other.sentence, disputed=one.quantity.kind)
    )


def _both_versions_differ(first: Sentence, second: Sentence) -> bool:
    """Agent 2 needs Java 11, and agent 3 needs Java 17."""
    ones, others = (
        {figure.quantity.parts for figure in one.figures if figure.quantity.kind == VERSION}
        for one in (first, second)
    )
    return len(ones - others) > 1 and len(others - ones) > 1


def _plays_another_part(figure: Figure, against: Figure) -> bool:
    """Somebody's own case within the limit, a default below it, or the order value that earns a price."""
    if figure.quantity.kind == "money" and not against.quantity.bound:
        around = [one.text.replace(one.quantity.text, "\0") for one in (figure, against)]
        if _A_THRESHOLD.search(around[0]) and not _A_THRESHOLD.search(around[1]):
            return True
    if figure.sentence.words & _A_RULE or not (against.quantity.bound or against.sentence.words & _A_RULE):
        return False
    if "default" in figure.words - against.sentence.words:
        return True
    is_ceiling = against.quantity.bound == "most" or "limit" in against.words
    exceeds = is_ceiling and figure.quantity.size > against.quantity.size
    return bool(_AN_INSTANCE.search(figure.sentence.text)) and not exceeds
