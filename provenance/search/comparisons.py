"""Questions on the difference between two things, when no section compares them but each has a page."""

from collections.abc import Collection
from math import log

from provenance.kinds import Kind
from provenance.models import Passage
from provenance.search.candidates import by_ids, by_terms
from provenance.search.hits import Hit
from provenance.search.query import Query
from provenance.search.relevance import Judged
from provenance.text.characters import language_of
from provenance.text.comparing import is_comparing, is_page_on, names, sides_of
from provenance.text.questions import read_question
from provenance.text.sentences import FENCED_CODE, sentences

_LOG_ODDS = log(0.7 / 0.3)
_PAGES_TRIED = 20
_PASSAGES_TRIED = 5


def with_both_sides(question: str, judged: list[Judged], kinds: Collection[Kind]) -> list[Judged]:
    """Leads with the two pages' introductions. A sentence that merely names both seldom compares them."""
    sides = sides_of(question)
    if not sides or any(each.log_odds >= 0 and _names_both(each.candidate.hit, sides) for each in judged):
        return judged
    first, second = (_opening_of_page_on(side, language_of(question), kinds) for side in sides)
    if not first or not second or first.candidate.hit.source_id == second.candidate.hit.source_id:
        return judged
    taken = {first.candidate.passage_id, second.candidate.passage_id}
    others = (each for each in judged if each.candidate.passage_id not in taken)
    return [first, second, *(each._replace(log_odds=min(each.log_odds, _LOG_ODDS)) for each in others)]


def _names_both(hit: Hit, sides: tuple[str, ...]) -> bool:
    """In its heading, or in a sentence that says that it compares."""
    texts = [hit.heading or hit.title, *(part for part in sentences(hit.text) if is_comparing(part))]
    return any(all(names(text, side) for side in sides) for text in texts)


def _opening_of_page_on(side: str, language: str, kinds: Collection[Kind]) -> Judged | None:
    query = Query.of(read_question(side))
    pages = [
        each.hit
        for each in by_terms(query, kinds, _PAGES_TRIED)
        if is_page_on(side, each.hit.title, each.hit.url)
    ]
    if not pages:
        return None
    # In the asker's language if there is one, and the shorter its title, the more the page is about this.
    page = min(pages, key=lambda hit: (language_of(hit.title + hit.text) != language, len(hit.title)))
    early = list(Passage.objects.filter(source_id=page.source_id).order_by("position")[:_PASSAGES_TRIED])
    prose = {each.pk: FENCED_CODE.sub("", each.text) for each in early if each.heading == early[0].heading}
    naming = [pk for pk, text in prose.items() if names(text, side) or names(text, page.title)]
    return next((Judged(each, _LOG_ODDS) for each in by_ids(query, (naming or [*prose])[:1], kinds)), None)
