"""Finding the sources that a question's labels name."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from urllib.parse import unquote

from provenance.errors import Refused
from provenance.models import Source
from receipts.evaluation.scratch import CORPUS_URL
from receipts.evaluation.sets import QuestionRow, QuestionSet, page_of
from receipts.evaluation.usefulness import holds_answer
from receipts.models import Faq

MOST_NAMED = 5


def gold_sources(labelled: QuestionSet) -> list[set[int]]:
    """For each row, the ids of the sources that answer it: none, where its page was not imported."""
    places: dict[str, set[int]] = defaultdict(set)
    live = Source.objects.filter(withdrawn_at=None, erased_at=None)
    for pk, url, location in live.values_list("pk", "url", "location"):
        places[unquote(page_of(url))].add(pk)
        places[location].add(pk)
    found = []
    for row in labelled.rows:
        try:
            ids = {pk for url in row.urls if row.answerable for pk in _named(unquote(url), places)}
        except Refused as refusal:
            raise Refused(f"{labelled.name}, question {row.id}: {refusal}") from None
        found.append(ids)
    if not any(found) and (notice := missing_pages(labelled, found)):
        raise Refused(notice)
    return found


def missing_pages(labelled: QuestionSet, gold: Sequence[set[int]]) -> str:
    lost = [row for row, ids in zip(labelled.rows, gold, strict=True) if row.answerable and not ids]
    named = [
        f"{labelled.name}, question {row.id}: {label_of(row.urls[0])} is not in the corpus." for row in lost
    ]
    return " ".join([*named[:MOST_NAMED], f"Questions that lack their page: {len(lost)}."]) if lost else ""


def right_faqs(row: QuestionRow, gold: set[int], cited: Collection[int]) -> set[int]:
    """The FAQs that rest on a gold page or hold the gold answer, or have neither to be judged by."""
    return {
        faq.record_id
        for faq in Faq.objects.filter(record__in=cited)
        if faq.record_id and row.answerable and _is_right(faq, row, gold)
    }


def _is_right(faq: Faq, row: QuestionRow, gold: set[int]) -> bool:
    pages = set(faq.sources.values_list("pk", flat=True))
    if row.has_gold_answer:
        return bool(pages & gold) or holds_answer(faq.answer, row.answers, row.reference_answer)
    return bool(pages & gold) or not pages


def label_of(url: str) -> str:
    return unquote(url.removeprefix(CORPUS_URL)) if url.startswith(CORPUS_URL) else url


def _named(url: str, places: dict[str, set[int]]) -> set[int]:
    """The sources whose file or address ends in this path. Of several, the one in the fewest folders."""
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
