"""Finding the sources that a question's labels name."""

from collections import defaultdict
from urllib.parse import unquote

from provenance.models import Source
from provenance.runtime.errors import Refused
from receipts.evaluation.scratch import CORPUS_URL
from receipts.evaluation.sets import QuestionSet, page_of


def gold_sources(labelled: QuestionSet) -> list[set[int]]:
    """For each row, the ids of the sources that answer it."""
    places: dict[str, set[int]] = defaultdict(set)
    live = Source.objects.filter(withdrawn_at=None, erased_at=None)
    for pk, url, location in live.values_list("pk", "url", "location"):
        places[unquote(page_of(url))].add(pk)
        places[location].add(pk)
    found = []
    for row in labelled.rows:
        try:
            ids = {pk for url in row.urls if row.answerable for pk in _named(unquote(url), places)}
            if row.answerable and not ids:
                raise Refused(f"{label_of(row.urls[0])} is not in the corpus.")
        except Refused as refusal:
            raise Refused(f"{labelled.name}, question {row.id}: {refusal}") from None
        found.append(ids)
    return found


def label_of(url: str) -> str:
    return unquote(url.removeprefix(CORPUS_URL)) if url.startswith(CORPUS_URL) else url


def _named(url: str, places: dict[str, set[int]]) -> set[int]:
    """A path names the file or the address that ends in it, and of several the one nearest the top."""
    if url in places or not url.startswith(CORPUS_URL):
        return places.get(url, set())
    path = url.removeprefix(CORPUS_URL)
    matches = [place for place in places if place.endswith(f"/{path}")]
    matches = [place for place in matches if "://" not in place] or matches
    depth = min((place.count("/") for place in matches), default=0)
    nearest = sorted(place for place in matches if place.count("/") == depth)
    if len(nearest) > 1:
        raise Refused(f"{path} could be {nearest[0]} or {nearest[1]}. Give more of its path.")
    return places[nearest[0]] if nearest else set()
