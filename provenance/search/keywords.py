"""The passages that hold most of a question's words, among all that the asker may see."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from provenance.batches import in_batches
from provenance.kinds import Kind
from provenance.runtime.sql import rows
from provenance.scope import Selection
from provenance.search.index import SOURCE_SHIFT
from provenance.search.query import SYNONYM_CREDIT, Query

_BEST = 36
_A_KIND = 4  # more places, so that neither one kind of source nor one long page crowds out the rest
_A_PAGE = 8
_IN_HEADING = 0.5
_FIRST_PAGES = 150
_SOURCES_A_STATEMENT = 20_000


def by_keywords(query: Query, selection: Selection) -> list[int]:
    entries = _ranked(query)
    pages = entries >> SOURCE_SHIFT
    kinds = _allowed(list(dict.fromkeys(pages[: _FIRST_PAGES * _A_PAGE].tolist()))[:_FIRST_PAGES], selection)
    wanted = Kind.OFFICIAL if Kind.OFFICIAL in selection.kinds else None
    if len(pages) > _FIRST_PAGES and sum(wanted in (None, kind) for kind in kinds.values()) < _A_KIND:
        kinds = _allowed(np.unique(pages).tolist(), selection)
    return _varied(entries[np.isin(pages, list(kinds))][:_SOURCES_A_STATEMENT].tolist(), kinds)


def _ranked(query: Query) -> np.ndarray:
    """Every entry that holds a word, by the weight of those that it holds."""
    weighed = []
    for term in query.terms:
        weighed += [(term.holders, term.weight), (query.lists[term.in_heading], _IN_HEADING * term.weight)]
        if term.synonyms:
            alike = np.setdiff1d(np.concatenate(list(term.synonyms.values())), term.holders)
            weighed.append((alike, SYNONYM_CREDIT * term.weight))
    entries, places = np.unique(np.concatenate([ids for ids, _ in weighed]), return_inverse=True)
    scores = np.bincount(
        places, np.repeat([weight for _, weight in weighed], [len(ids) for ids, _ in weighed])
    )
    return entries[np.argsort(-scores, kind="stable")]


def _allowed(source_ids: list[int], selection: Selection) -> dict[int, str]:
    statement = "SELECT id, kind FROM provenance_source source WHERE %s AND id IN %s"
    batches = in_batches(source_ids, _SOURCES_A_STATEMENT)
    return {pk: kind for batch in batches for pk, kind in rows(statement, selection.condition, batch)}


def _varied(entries: Iterable[int], kinds: dict[int, str]) -> list[int]:
    chosen: list[int] = []
    taken: Counter[int | str] = Counter()
    present = set(kinds.values())
    for entry in entries:
        source, passage = divmod(entry, 1 << SOURCE_SHIFT)
        if taken[source] < _A_PAGE and (len(chosen) < _BEST or taken[kinds[source]] < _A_KIND):
            chosen.append(passage)
            taken.update([source, kinds[source]])
        if len(chosen) >= _BEST and all(taken[kind] >= _A_KIND for kind in present):
            break
    return chosen
