"""Compares each two sources: by the claims that came with them, or else by their text."""

from collections.abc import Sequence
from itertools import combinations, islice, product

from provenance.text.characters import fold
from receipts.checks.conflicts import subjects
from receipts.checks.conflicts.asked import NEAR_TOPIC, ON_TOPIC, Asked
from receipts.checks.conflicts.assertions import disputed_assertion
from receipts.checks.conflicts.differing_figures import disputed_figure
from receipts.checks.conflicts.disputes import Dispute
from receipts.checks.grounding import entailment
from receipts.statements.clauses import LONGEST_SENTENCE, Sentence, read
from receipts.values import Claim, Conflict, Evidence

MOST_EXCERPTS = 12  # The work grows with the square of each of these.
MOST_SENTENCES = 8  # of one excerpt
WORTH_ASKING = 0.4
CONTRADICTION = 0.9


def find_conflicts(question: str, evidence: Sequence[Evidence]) -> list[Conflict]:
    """At most one for each two excerpts. With an empty question, every statement counts."""
    conflicts: list[Conflict] = []
    unclaimed: list[tuple[Evidence, Evidence]] = []
    for first, second in combinations(evidence, 2):
        if first.claim and second.claim:
            if _claims_differ(first.claim, second.claim):
                conflicts.append(Conflict(first.id, second.id, first.claim, second.claim))
        elif not _same_page(first, second):
            unclaimed.append((first, second))
    if not unclaimed:
        return conflicts
    asked = Asked(question)
    on_topic = ((item, sentences) for item in evidence if (sentences := _on_topic(asked, item)))
    relevant = dict(islice(on_topic, MOST_EXCERPTS))
    pairs = [(first, second) for first, second in unclaimed if {first, second} <= relevant.keys()]
    sides = [(relevant[first], relevant[second]) for first, second in pairs]
    disputes = [
        _disputed(asked, *side, one_site=_same_site(*pair)) for pair, side in zip(pairs, sides, strict=True)
    ]
    if not conflicts and not any(disputes) and entailment.is_on():
        disputes = [_disputed_by_model(asked, sides)]
    return conflicts + [dispute.as_conflict() for dispute in disputes if dispute]


def _disputed(
    asked: Asked, firsts: list[Sentence], seconds: list[Sentence], *, one_site: bool
) -> Dispute | None:
    """A manual has many pages on neighbouring things, so within one site a dispute has to be plainer."""
    if not one_site:
        return disputed_figure(asked, firsts, seconds) or disputed_assertion(asked, firsts, seconds)
    firsts, seconds = (
        [each for each in side if not subjects.narrows_the_question(asked, each)]
        for side in (firsts, seconds)
    )
    figure = disputed_figure(asked, firsts, seconds)
    return figure or (None if asked.is_open_ended else disputed_assertion(asked, firsts, seconds))


def _same_site(first: Evidence, second: Evidence) -> bool:
    return (
        bool(first.url)
        and first.kind == second.kind
        and first.url.split("/")[2:3] == second.url.split("/")[2:3]
    )


def _claims_differ(first: Claim, second: Claim) -> bool:
    return fold(first.key) == fold(second.key) and fold(first.value) != fold(second.value)


def _same_page(first: Evidence, second: Evidence) -> bool:
    if first.capture_id is not None and first.capture_id == second.capture_id:
        return True
    return bool(first.url) and first.url.partition("#")[0] == second.url.partition("#")[0]


def _on_topic(asked: Asked, evidence: Evidence) -> list[Sentence]:
    shares = {
        sentence: asked.share_in(sentence)
        for sentence in read(evidence)
        if sentence.is_statement and len(sentence.text) <= LONGEST_SENTENCE
    }
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)
    return [sentence for sentence in ranked[:MOST_SENTENCES] if shares[sentence] >= NEAR_TOPIC]


def _disputed_by_model(asked: Asked, sides: list[tuple[list[Sentence], list[Sentence]]]) -> Dispute | None:
    """The model reads only the likeliest pair, and has to see the contradiction in both directions."""
    doubtful = [
        (alike, first, second)
        for firsts, seconds in sides
        for first, second in product(firsts[:2], seconds[:2])
        if (alike := subjects.similarity(first.words, second.words)) >= WORTH_ASKING
        and _in_doubt(asked, first, second)
    ]
    if not doubtful:
        return None
    _alike, first, second = max(doubtful, key=lambda candidate: candidate[0])
    orders = ((first.text, second.text), (second.text, first.text))
    if all(entailment.judge(*order).contradiction >= CONTRADICTION for order in orders):
        return Dispute(first, second, first.text, second.text)
    return None


def _in_doubt(asked: Asked, first: Sentence, second: Sentence) -> bool:
    """The model takes any two figures, plans or cases for a contradiction, so those stay with the code."""
    kinds = [{figure.quantity.kind for figure in sentence.figures} for sentence in (first, second)]
    return (
        not kinds[0] & kinds[1]
        and asked.share_in(first, second) >= ON_TOPIC
        and subjects.scopes_meet(asked, first.scope, second.scope)
        and not subjects.about_different_things(first, second)
        and not subjects.has_own_condition(asked, first, second)
        and not subjects.has_own_condition(asked, second, first)
    )
