"""What a model is given to read: whole units of a page, each once, and the page's warnings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from provenance.models import Capture
from provenance.passages import Span, block_spans
from provenance.search import Hit
from provenance.search.windows import is_warning, leads_on
from receipts.excerpts import MAX_EXCERPT
from receipts.pipeline.evidence import from_hit
from receipts.policy.rulings import overruled_ids
from receipts.values import Evidence

SHORT_PAGE = 2_000  # characters. It is read whole, so that no exception further down is missed.
LONGEST_PAGE = 500_000  # Taking a longer one apart for each question would be slow.
MAX_WARNINGS = 2  # from a page's other sections
_RANK_DAMPING = 5  # of reciprocal rank fusion


def fused(rankings: Iterable[Sequence[Hit]]) -> list[Hit]:
    """Merges rankings by rank, since relevances to different queries do not compare."""
    scores: dict[tuple[int, str], float] = defaultdict(float)
    best: dict[tuple[int, str], tuple[float, Hit]] = {}
    for hits in rankings:
        sections = [(hit.capture_id, hit.heading) for hit in hits]
        for section in set(sections):
            scores[section] += 1 / (_RANK_DAMPING + sections.index(section))
        for place, hit in enumerate(hits):
            earlier = best.get((hit.capture_id, hit.text), (0.0, hit))
            better = max(hit, earlier[1], key=lambda each: each.relevance)
            best[hit.capture_id, hit.text] = earlier[0] + 1 / (_RANK_DAMPING + place), better
    ranked = sorted(best.values(), key=lambda pair: -pair[0] - scores[pair[1].capture_id, pair[1].heading])
    return [hit for _score, hit in ranked]


class Pages:
    """The stored pages behind some hits."""

    def __init__(self, hits: Sequence[Hit]) -> None:
        captures = Capture.objects.filter(pk__in={hit.capture_id for hit in hits})
        self._pages: dict[int | None, _Page] = defaultdict(_Page)
        self._pages.update((each.pk, _Page(each.readable)) for each in captures.only("text", "extracted"))

    def units(self, hits: Sequence[Hit], query: str, room: int) -> list[Evidence]:
        """Best first, as many as fit in `room` characters. Hits that overlap become one unit."""
        items = [from_hit(hit, query) for hit in hits]
        whole = self._read_whole(items)
        units: list[tuple[Span, Evidence]] = []
        for item in items:
            page = self._pages[item.capture_id]
            span, item = page.unit(item, whole=item.capture_id in whole)
            extended = _with(units, span, item, page)
            if sum(len(each.excerpt) for _span, each in extended) <= room:
                units = extended
        return [item for _span, item in units]

    def warnings(self, chosen: Sequence[Evidence]) -> list[Evidence]:
        """The nearest warnings from other parts of the chosen units' pages, each under its own heading."""
        found = []
        for capture_id, item in {each.capture_id: each for each in reversed(chosen)}.items():
            page = self._pages[capture_id]
            here = page.text.find(item.excerpt)
            nearest = sorted(page.warnings, key=lambda warning: abs(warning[0] - here))
            new = [each for each in nearest if not any(each[2] in unit.excerpt for unit in chosen)]
            address = item.url.partition("#")[0]
            found += [
                replace(item, heading=heading, url=address, excerpt=text)
                for _start, heading, text in new[:MAX_WARNINGS]
            ]
        return found

    def _read_whole(self, items: Sequence[Evidence]) -> set[int | None]:
        """The captures of the short pages, less those with a statement that staff ruled against."""
        pages = {
            each.capture_id: replace(each, id=str(each.capture_id), heading="", excerpt=text)
            for each in items
            if len(text := self._pages[each.capture_id].text) <= SHORT_PAGE
        }
        overruled = overruled_ids(list(pages.values()))
        return {capture_id for capture_id, page in pages.items() if page.id not in overruled}


@dataclass
class _Page:
    text: str = ""

    @cached_property
    def blocks(self) -> list[Span]:
        return block_spans(self.text) if len(self.text) <= LONGEST_PAGE else []

    @cached_property
    def warnings(self) -> list[tuple[int, str, str]]:
        """The offset, the heading and the text of each warning."""
        found, heading = [], ""
        for start, end in self.blocks:
            block = self.text[start:end]
            if block.startswith("#"):
                heading = block.partition("\n")[0].lstrip("# ")
            elif is_warning(block):
                found.append((start, heading, block))
        return found

    def unit(self, item: Evidence, *, whole: bool) -> tuple[Span, Evidence]:
        """The excerpt widened to whole blocks, or to the whole page, and where it stands."""
        start = self.text.find(item.excerpt)
        if start < 0:
            return (0, 0), item
        if whole:
            return (0, len(self.text)), replace(item, heading="", excerpt=self.text)
        span = self._whole_blocks((start, start + len(item.excerpt)))
        return span, replace(item, excerpt=self.text[span[0] : span[1]])

    def _whole_blocks(self, span: Span) -> Span:
        """Widens a span to whole blocks, with their introduction and what they introduce, if that fits."""
        inside = [n for n, (start, end) in enumerate(self.blocks) if start < span[1] and end > span[0]]
        if not inside:
            return span
        first, last = inside[0], inside[-1]
        while last + 1 < len(self.blocks) and self._leads_on(last):
            last += 1
        if self.blocks[last][1] - self.blocks[first][0] > MAX_EXCERPT:
            last = inside[-1]
            while last > first and self._leads_on(last):
                last -= 1
        is_introduced = first and self._leads_on(first - 1) and self.text[self.blocks[first - 1][0]] != "#"
        starts = [self.blocks[first - 1 if is_introduced else first][0], self.blocks[first][0]]
        end = self.blocks[last][1]
        return next(((start, end) for start in starts if end - start <= MAX_EXCERPT), span)

    def _leads_on(self, place: int) -> bool:
        return leads_on(self.text[slice(*self.blocks[place])])


def _with(
    units: Sequence[tuple[Span, Evidence]], span: Span, item: Evidence, page: _Page
) -> list[tuple[Span, Evidence]]:
    """The units with one more. No text stands twice, not even where two pages repeat one another."""
    start, end = span
    own = [n for n, (_span, each) in enumerate(units) if each.capture_id == item.capture_id]
    touched = [n for n in own if units[n][0][0] < end and start < units[n][0][1]]
    if not touched:
        is_copy = any(
            (each.kind, each.title, each.excerpt) == (item.kind, item.title, item.excerpt)
            for _, each in units
        )
        return list(units) if is_copy else [*units, (span, item)]
    joined = [(span, item), *(units[n] for n in touched)]
    (start, _end), opening = min(joined, key=lambda unit: unit[0][0])
    end = max(each[1] for each, _item in joined)
    if end - start > MAX_EXCERPT:
        return list(units)
    merged = replace(units[touched[0]][1], heading=opening.heading, excerpt=page.text[start:end])
    kept = [unit for n, unit in enumerate(units) if n not in touched]
    return [*kept[: touched[0]], ((start, end), merged), *kept[touched[0] :]]
