"""Compares each two sources: by the claims that came with them, or else by their text."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product

from provenance.text.characters import fold
from receipts.checks.conflicts import subjects
from receipts.checks.conflicts.asked import ON_TOPIC, AskedFor
from receipts.checks.conflicts.assertions import disputed_assertion
from receipts.checks.conflicts.differing_figures import disputed_figure
from receipts.checks.conflicts.disputes import DisputedSentences
from receipts.checks.grounding import entailment
from receipts.statements.clauses import Sentence
from receipts.values import Claim, Conflict, Evidence

MOST_EXCERPTS = 20  # whose text is compared. The work grows with the square of this.
PLAINER, WORDIER = 3.0, 5.0  # What each of two sentences may say that the other does not, to be read closely.
WORTH_ASKING = 2.0  # The same for both, to be put to the model.
CONTRADICTION = 0.9


def find_conflicts(question: str, evidence: Sequence[Evidence]) -> list[Conflict]:
    """At most one for each two excerpts. With an empty question, every statement counts."""
    asked = cache(lambda: AskedFor(question))
    statements = cache(lambda place: asked().statements_in(evidence[place]))
    conflicts: list[Conflict] = []
    undisputed: list[tuple[Sentence, Sentence]] = []
    for (one, first), (other, second) in combinations(enumerate(evidence), 2):
        if _are_for_different_things(first, second):
            continue
        if first.claim and second.claim:
            if _claims_differ(first.claim, second.claim):
                conflicts.append(Conflict(first.id, second.id, first.claim, second.claim))
        elif other < MOST_EXCERPTS and not _same_page(first, second) and statements(one):
            sides = statements(one), statements(other)
            alike = list(_alike(asked(), *sides))
            found = (
                check(asked(), *pair, *sides)
                for pair in alike
                for check in (disputed_figure, disputed_assertion)
            )
            if dispute := next(filter(None, found), None):
                conflicts.append(dispute.as_conflict())
            undisputed += alike
    if undisputed and not conflicts and entailment.is_on():
        return _disputed_by_model(asked(), undisputed)
    return conflicts


def _are_for_different_things(first: Evidence, second: Evidence) -> bool:
    scopes = ((first.product, second.product), (first.version, second.version))
    return any(one and other and fold(one) != fold(other) for one, other in scopes)


def _claims_differ(first: Claim, second: Claim) -> bool:
    return fold(first.key) == fold(second.key) and fold(first.value) != fold(second.value)


def _same_page(first: Evidence, second: Evidence) -> bool:
    if first.capture_id is not None and first.capture_id == second.capture_id:
        return True
    return bool(first.url) and first.url.partition("#")[0] == second.url.partition("#")[0]


def _alike(
    asked: AskedFor, firsts: list[Sentence], seconds: list[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    for first, second in product(firsts, seconds):
        if (
            first.text != second.text
            and first.words & second.words
            and asked.share_in(first, second) >= ON_TOPIC
        ):
            plainer, wordier = _own_matter(asked, first, second)
            if plainer <= PLAINER and wordier <= WORDIER:
                yield first, second


def _own_matter(asked: AskedFor, first: Sentence, second: Sentence) -> list[float]:
    return sorted(subjects.own_matter(asked, a.words, b) for a, b in ((first, second), (second, first)))


def _disputed_by_model(asked: AskedFor, pairs: list[tuple[Sentence, Sentence]]) -> list[Conflict]:
    """The model reads only the likeliest pair, and has to see the contradiction in both directions."""
    doubtful = [pair for pair in pairs if _in_doubt(asked, *pair)]
    if not doubtful:
        return []
    first, second = max(doubtful, key=lambda pair: len(pair[0].words & pair[1].words))
    orders = ((first.text, second.text), (second.text, first.text))
    if all(entailment.judge(*order).contradiction >= CONTRADICTION for order in orders):
        return [DisputedSentences(first, second, first.text, second.text).as_conflict()]
    return []


def _in_doubt(asked: AskedFor, first: Sentence, second: Sentence) -> bool:
    """The model takes any two figures, plans or cases for a contradiction, so those stay with the code."""
    return (
        _own_matter(asked, first, second)[1] <= WORTH_ASKING
        and len(first.words & second.words & asked.subject) >= max(2, len(asked.subject))
        and not (first.figures and second.figures)
        and subjects.scopes_meet(asked, first.scope, second.scope)
        and not subjects.about_different_things(asked, first, second)
        and not subjects.has_own_condition(asked, first, second)
        and not subjects.has_own_condition(asked, second, first)
    )
