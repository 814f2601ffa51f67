"""Checks a claim's numbers, units, prices, versions and dates against its evidence."""

import re

from django.utils.translation import gettext as _

from provenance.text.characters import language_of
from receipts.checks.grounding.comparison import Comparison
from receipts.checks.grounding.near_copies import shared_start
from receipts.statements import qualifiers
from receipts.statements.clauses import Figure, Sentence, words_of
from receipts.statements.lexicon import COUNTED
from receipts.statements.quantities import COUNT, DATE, INTERVAL, VERSION, Quantity, agree, quantities
from receipts.statements.units import UNITS
from receipts.statements.words import substance

_SAME_PLACE = 10  # Characters around two figures that show one to stand where the other stood.


def wrong_figure(comparison: Comparison) -> str:
    """The reason to hold the claim, or nothing."""
    if not comparison.claim.figures:
        return ""
    stated = [
        figure for one in [*comparison.sentences, Sentence(comparison.labels)] for figure in one.figures
    ]
    for claimed in comparison.claim.figures:
        wording = {"value": claimed.quantity.text}
        same = [figure for figure in stated if _states(figure.quantity, claimed.quantity, comparison)]
        rivals = [figure for figure in stated if figure not in same and _competes(figure, claimed)]
        if not same and _is_implied(claimed.quantity, rivals, comparison):
            continue
        if not same:
            return _("The sources do not give “%(value)s”.") % wording
        same = [figure for figure in same if not qualifiers.differ(figure.scope, claimed.scope)]
        if not same or (claimed.quantity.kind != INTERVAL and _belongs_elsewhere(claimed, same, rivals)):
            return _("The sources give “%(value)s” for something else.") % wording
        if all({figure.quantity.bound, claimed.quantity.bound} == {"most", "least"} for figure in same):
            return _("The sources give “%(value)s” as the opposite kind of limit.") % wording
    return ""


def _states(stated: Quantity, claimed: Quantity, comparison: Comparison) -> bool:
    if not agree(stated, claimed):
        return False
    if claimed.parts and stated.parts:
        return _as_precise(stated, claimed, comparison.lower)
    if claimed.dimension == VERSION and not claimed.text[0].isdigit():
        return "." in stated.digits  # Any 1 would do for v1.
    if claimed.unit and not stated.unit:
        # A table or a setting may name its unit once, away from the number.
        spellings = {name for name, unit in UNITS.items() if unit == claimed.unit} - {"s", "m", "g", "h"}
        named = re.search(
            rf"(?<![a-z\d])(?<!\d )(?:{'|'.join(map(re.escape, spellings))})(?![a-z])", comparison.lower
        )
        return bool(named) and stated.noun not in words_of(COUNTED)
    if claimed.noun in words_of(COUNTED):
        return not stated.unit and (stated.noun == claimed.noun or stated.noun not in words_of(COUNTED))
    return True


def _as_precise(stated: Quantity, claimed: Quantity, text: str) -> bool:
    """Version 3 follows from 3.2, and 2027 from 5 January 2027, but not the other way round."""
    parts = [*stated.parts, *[0] * len(claimed.parts)]
    if claimed.dimension == DATE and parts[0] == -1 and str(claimed.parts[0]) in text:
        parts[0] = claimed.parts[0]
    return all(part in (-1, given) for part, given in zip(claimed.parts, parts, strict=False))


def _competes(stated: Figure, claimed: Figure) -> bool:
    kinds = {stated.quantity.kind, claimed.quantity.kind}
    return len(kinds) == 1 or kinds == {COUNT, VERSION}


def _is_implied(claimed: Quantity, rivals: list[Figure], comparison: Comparison) -> bool:
    if claimed.dimension == INTERVAL and not claimed.digits:  # "Daily life" is no figure.
        return not any(rival.sentence is comparison.closest[0] for rival in rivals)
    if claimed.unit and claimed.number == 1:
        return any(
            one.unit and agree(one, claimed)
            for one in quantities(re.sub(r"\b(?:an?|every|each) ", "1 ", comparison.lower))
        )
    if claimed.number == 1 and language_of(comparison.claim.text[claimed.end : claimed.end + 1]) == "ja":
        return not any(rival.sentence is comparison.closest[0] for rival in rivals)  # 1台のバス is "a bus".
    if claimed.is_spelled or comparison.claim.text[claimed.end : claimed.end + 1] == "つ":
        # "There are two ways" may count what the source lists, unless the source counts too.
        counted = any(rival.sentence is comparison.closest[0] for rival in rivals)
        return claimed.number < 10 and claimed.noun not in words_of(COUNTED) and not counted
    return False


def _belongs_elsewhere(claimed: Figure, same: list[Figure], rivals: list[Figure]) -> bool:
    """Whether the evidence gives another value for what the claim is about."""
    also_claimed = [figure.quantity for figure in claimed.sentence.figures if figure is not claimed]
    for rival in rivals:
        if qualifiers.differ(rival.scope, claimed.scope):
            continue
        taken = any(agree(rival.quantity, other) for other in also_claimed)
        if all(_fits_better(claimed, rival, figure, taken=taken) for figure in same):
            return True
    return False


def _fits_better(claimed: Figure, rival: Figure, match: Figure, *, taken: bool) -> bool:
    own = qualifiers.scope_of(claimed.text)
    if by_scope := len(own & rival.scope) - len(own & match.scope):
        return by_scope > 0 and not taken
    place, matched_place = _shared_surroundings(claimed, rival), _shared_surroundings(claimed, match)
    for_rival = claimed.words & rival.words - match.words
    for_match = claimed.words & match.words - rival.words
    if place >= _SAME_PLACE and place > matched_place and substance(for_rival) >= substance(for_match):
        return True
    if match.sentence is not rival.sentence:
        for_rival -= match.sentence.words | (match.sentence.context_words - rival.sentence.context_words)
    describes_rival = substance(claimed.words & rival.words) >= 0.65 * substance(claimed.words)
    return (
        describes_rival
        and bool(match.words)
        and not taken
        and substance(for_rival) > 2 * substance(for_match)
    )


def _shared_surroundings(first: Figure, second: Figure) -> int:
    sides = [_sides(figure) for figure in (first, second)]
    shared = sum(shared_start(*pair) for pair in zip(*sides, strict=True))
    return shared * (2 if language_of(first.text) == "ja" else 1)


def _sides(figure: Figure) -> tuple[str, str]:
    text = figure.source.lower()
    return text[: figure.quantity.start][::-1], text[figure.quantity.end :]
