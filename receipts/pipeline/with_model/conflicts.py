"""A model may report that two excerpts disagree, by quoting both. Code finds both quotations."""

from collections.abc import Sequence
from itertools import combinations

from pydantic import BaseModel

from provenance.kinds import Kind
from receipts.checks.quotations import find_quotation
from receipts.pipeline.with_model.asking import Model
from receipts.policy.moderation import Moderator
from receipts.statements.conflicts import MOST_EXCERPTS, can_disagree
from receipts.validation import Short, Text
from receipts.values import Claim, Conflict, Evidence

LONGEST_CLAIM = 300

WHAT_DISAGREES = """\
- "conflicts": pairs of passages that disagree on what is asked, giving another figure, name, date, or yes \
or no for the same thing. Quote from each the sentence or row that gives its answer. Other plans, platforms \
or cases, or more detail, are no conflict. Never settle one yourself."""
INSTRUCTIONS = f"""\
Compare the passages that were found for a question. Work out what a reader of each alone would answer. If \
those answers differ, a person has to decide, even where you could explain the difference.
{WHAT_DISAGREES}"""


class Reported(BaseModel):
    first_id: Short
    first_quote: Text
    second_id: Short
    second_quote: Text


class _Comparison(BaseModel):
    conflicts: list[Reported]


def compare(model: Model, question: str, evidence: Sequence[Evidence]) -> list[Conflict]:
    """Asks the model for conflicts among a caller's candidates. For searched passages, `choose` does."""
    compared = evidence[:MOST_EXCERPTS]
    if not any(can_disagree(*pair) for pair in combinations(compared, 2)):
        return []
    data = {"passages": model.shown_evidence(compared), "question": model.mask(question)}
    return verified(
        model.ask("compare", INSTRUCTIONS, _Comparison, data).conflicts, compared, model.moderator
    )


def verified(
    reported: Sequence[Reported], evidence: Sequence[Evidence], moderator: Moderator
) -> list[Conflict]:
    """The reported conflicts whose two quotations are really there, one for each pair of excerpts."""
    by_id = {item.id: item for item in evidence}
    conflicts: dict[frozenset[str], Conflict] = {}
    for each in reported:
        first, second = by_id.get(each.first_id), by_id.get(each.second_id)
        if not (first and second and first is not second and can_disagree(first, second)):
            continue
        ours, theirs = (
            _claim(each.first_quote, first, moderator),
            _claim(each.second_quote, second, moderator),
        )
        if ours and theirs and Kind.FAQ not in (first.kind, second.kind):  # an FAQ is staff's own ruling
            conflicts.setdefault(
                frozenset([first.id, second.id]), Conflict(first.id, second.id, ours, theirs)
            )
    return list(conflicts.values())


def _claim(quoted: str, item: Evidence, moderator: Moderator) -> Claim | None:
    """The claim in the source's own words, since askers may see it. Part of a sentence is enough."""
    unbroken = max(quoted.replace("…", "...").split("..."), key=len)
    quote = find_quotation(unbroken, item, moderator.mask_for(item), whole=False)
    if quote is None:
        return None
    said = item.excerpt[quote.start : quote.end]
    value = said if len(said) <= LONGEST_CLAIM else said[: LONGEST_CLAIM - 1] + "…"
    return Claim(item.heading or item.title, value, extracted=True)
