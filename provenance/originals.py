"""Which stored documents a text is a copy of, word for word or edited."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Self

from django.db.models import F, Q, QuerySet

from provenance.kinds import Kind
from provenance.models import Capture, Source
from provenance.text.likeness import Sketch, marks_in, title_in
from provenance.tombstones import KEYED, opened

RESTRICTED = Q(source__kind=Kind.INTERNAL) | Q(source__excluded=True) | Q(source__erased_at__isnull=False)
_TITLES_OF_A_TEMPLATE = 3
_SOURCE = ("location", "url", "kind", "declared_kind", "excluded", "withdrawn_at")


def document_captures() -> QuerySet[Capture]:
    # From the sources, or the database would read through every chat message's capture.
    return Capture.objects.filter(source__in=Source.objects.filter(role=Source.Role.DOCUMENT))


class Originals:
    """Captures to compare texts with. They are read once, so this can go to a process with no database.

    Sentences that a `public` capture has, or that stand under several titles, are no sign of a copy.
    """

    def __init__(self, captures: QuerySet[Capture], public: QuerySet[Capture]) -> None:
        of_source = {name: F(f"source__{name}") for name in _SOURCE} | {"is_erased": F("source__erased_at")}
        columns = ("sha256", "sketch", "source_id", *of_source)
        self._rows, self._by_digest = [], defaultdict(list)
        self._by_title: dict[bytes, dict[int, Any]] = defaultdict(dict)
        for row in captures.annotate(**of_source).values_list(*columns, named=True):
            digest, sketch = opened(row.sha256, row.sketch)
            self._rows.append(row._replace(sha256=digest, sketch=sketch))
            self._by_digest[digest].append(self._rows[-1])
            self._by_title[title_in(sketch)][row.source_id] = self._rows[-1]
        self.lacks_a_key = any(digest.startswith(KEYED) for digest in self._by_digest)
        shown = list(public.values_list("sha256", "sketch")) if self._rows else []
        self._public = {digest for digest, _sketch in shown}
        known = {mark for row in self._rows for mark in marks_in(row.sketch)}
        self._common = _template(map(_current_sketch, self._rows)).union(
            *(known.intersection(marks_in(sketch)) for _digest, sketch in shown)
        )

    @classmethod
    def restricted(cls, *among: Q) -> Self:
        captures = document_captures().filter(*among)
        in_use = captures.filter(source__current=F("pk"), source__withdrawn_at=None)
        return cls(captures.filter(RESTRICTED), in_use.exclude(RESTRICTED))

    def with_digest(self, same: set[str]) -> list[Any]:
        """Captures with one of these hashes. If a public page has the same text, only erased ones count."""
        is_public = not self._public.isdisjoint(same)
        rows = (row for digest in sorted(same) for row in self._by_digest.get(digest, ()))
        return [row for row in rows if row.is_erased or not is_public]

    def with_title_of(self, capture: Capture) -> list[Any]:
        """A capture of each source that has had its title. There is none if a public page has its text."""
        if capture.sha256 in self._public:
            return []
        return list(self._by_title.get(title_in(capture.sketch), {}).values())

    def of_edited(self, sketches: Sequence[Sketch]) -> list[list[Any]]:
        """For each sketch, the captures it has three quarters of, or half under the same title."""
        if not self._rows:
            return [[] for _sketch in sketches]
        wanted = {mark for sketch in sketches for mark in marks_in(sketch)} - self._common
        near = [row for row in self._rows if not wanted.isdisjoint(marks_in(row.sketch))]
        template = _template([*sketches, *map(_current_sketch, near)] if near else [])
        own = [set(marks_in(row.sketch)) - self._common - template for row in near]
        holders = defaultdict(list)
        for place, marks in enumerate(own):
            for mark in marks:
                holders[mark].append(place)

        def is_copy(sketch: Sketch, place: int, shared: int) -> bool:
            if title_in(sketch) == title_in(near[place].sketch):
                return 2 * shared >= len(own[place])
            is_whole = set(marks_in(sketch)) == set(marks_in(near[place].sketch))
            return is_whole or (shared > 1 and 4 * shared >= 3 * len(own[place]))

        counts = (Counter(at for mark in marks_in(each) for at in holders.get(mark, ())) for each in sketches)
        return [
            [near[place] for place, shared in count.items() if is_copy(sketch, place, shared)]
            for sketch, count in zip(sketches, counts, strict=True)
        ]


def _current_sketch(row: Any) -> bytes:
    """Leaves out a file's former names, or renaming it often would make its text look like a template."""
    return b"" if row.withdrawn_at and not row.excluded else row.sketch


def _template(sketches: Iterable[Sketch]) -> set[int]:
    """The sentences that stand under several titles, such as a footer."""
    by_title = defaultdict(set)
    for sketch in sketches:
        by_title[title_in(sketch)].update(marks_in(sketch))
    titles = Counter(mark for marks in by_title.values() for mark in marks)
    return {mark for mark, count in titles.items() if count >= _TITLES_OF_A_TEMPLATE}
