"""The kind that an import or staff gave a folder, file or URL. It is stored, and covers later files too."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from django.db import transaction
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Concat, Left

from provenance.kinds import Kind
from provenance.models import Place, Source
from provenance.originals import Originals
from provenance.scope import Scope
from provenance.trust import reclassify


class Declaration:
    """The kind, product and version that one import gives `root`. What it leaves out stays as it was.

    A document stops being internal only if `root` itself was internal and is now given another kind.
    Importing a wider folder, or running the same command again, never does that.
    """

    def __init__(self, root: str = "", kind: str | None = None, scope: Scope | None = None) -> None:
        self.root, self.kind = root, kind or ""
        self._real_root = os.path.realpath(root) if os.path.isabs(root) else root
        given = vars(scope or Scope())
        self.scope_fields = {f"declared_{name}": value for name, value in given.items() if value}
        self._places = dict(Place.objects.values_list("location", "kind"))
        self._internal_by_rule = self._was_internal_by_rule()
        was_internal = self._internal_by_rule or self._kind_at(root) == Kind.INTERNAL
        self.ends_internal = self.kind not in ("", Kind.INTERNAL) and (was_internal or not root)
        self._overruled = [
            place
            for place, stored_kind in self._places.items()
            if kind and stored_kind != Kind.INTERNAL and {root, self._real_root} & {*at_or_above(place)}
        ]
        for place in self._overruled:
            del self._places[place]
        self._own = dict.fromkeys((root, self._real_root), self.kind) if root and kind else {}
        self._places |= self._own
        self.internal_places = {place for place, given in self._places.items() if given == Kind.INTERNAL}

    @cached_property
    def originals(self) -> Originals:
        """The internal, withdrawn and erased documents, as they were when this import first asked."""
        return Originals.restricted()

    @property
    def was_all_internal(self) -> bool:
        """Whether a trust rule made all of `root` internal. New files then are, at any base URL."""
        return self._internal_by_rule and not self.ends_internal

    def kind_for(self, location: str, declared: str) -> str:
        """A source's `declared_kind` after this import."""
        stored_kind = self._kind_at(location) or self._kind_at(self.root)
        if Kind.INTERNAL in (stored_kind, self.kind) or (
            declared == Kind.INTERNAL and not self.ends_internal
        ):
            return Kind.INTERNAL
        return self.kind or declared or stored_kind

    def internal_around(self, location: str) -> set[str]:
        """The internal places at or above it. There are none if a nearer place has another kind."""
        is_internal = self._kind_at(location) == Kind.INTERNAL
        return self.internal_places.intersection(at_or_above(location)) if is_internal else set()

    def apply(self, sources: QuerySet[Source]) -> int:
        """Returns how many of them were internal, and no longer are."""
        changed = defaultdict(list)
        for place, declared in list(sources.order_by().values_list("location", "declared_kind").distinct()):
            if (kind := self.kind_for(place, declared)) != declared:
                changed[declared, kind].append(place)
        declare(sources, **self.scope_fields)
        return sum(
            declare(sources.filter(location__in=places, declared_kind__in=(was, kind)), declared_kind=kind)
            for (was, kind), places in changed.items()
        )

    @transaction.atomic
    def remember(self) -> None:
        Place.objects.filter(location__in=self._overruled).delete()
        for location, kind in self._own.items():
            Place.objects.update_or_create(location=location, defaults={"kind": kind})

    def _kind_at(self, location: str) -> str:
        """The kind of the nearest declared place. A symbolic link to an internal folder is internal."""
        if not self._places:
            return ""
        given, real = (
            next((self._places[place] for place in at_or_above(spelling) if place in self._places), "")
            for spelling in (location, location.replace(self.root, self._real_root, 1))
        )
        return real if real == Kind.INTERNAL else given or real

    def _was_internal_by_rule(self) -> bool:
        if not self.root or self.root.startswith(("http://", "https://")):
            return False
        own = Q(location=self.root) | Q(location=Concat(Value(f"{self.root}/"), "path"))
        # A page that was withdrawn for a file that it includes comes back with this import, so it counts.
        in_use = Source.objects.filter(own, Q(withdrawn_at=None) | Q(includes__isnull=False), erased_at=None)
        by_rule = Q(kind=Kind.INTERNAL) & ~Q(declared_kind=Kind.INTERNAL)
        return not in_use.exclude(by_rule).exists() and in_use.exists()


def at_or_above(location: str) -> Iterator[str]:
    """The location and each folder above it, nearest first, with and without the last slash."""
    while location:
        yield location
        location = location[:-1] if location.endswith("/") else location[: location.rfind("/") + 1]


def sources_under(root: str) -> QuerySet[Source]:
    folder = os.path.join(root, "")
    # `startswith` ignores case on SQLite.
    sources = Source.objects.alias(start=Left("location", len(folder)))
    return sources.filter(Q(location=root) | Q(start=folder), erased_at=None)


def declare(sources: QuerySet[Source], **fields: str) -> int:
    """Returns how many of them were internal, and no longer are."""
    with transaction.atomic(savepoint=False):
        return reclassify(sources) if fields and sources.exclude(**fields).update(**fields) else 0


@transaction.atomic
def set_kind(source: Source, kind: str) -> int:
    """Sets the kind that staff chose for one document. Only a trust rule makes a web page official."""
    kind = Kind.COMMUNITY if source.is_fetched and kind == Kind.OFFICIAL else kind
    if source.path or (source.is_fetched and not source.location.endswith("/")):  # it is a place of its own
        Place.objects.update_or_create(location=source.location, defaults={"kind": kind})
    return declare(Source.objects.filter(pk=source.pk), declared_kind=kind)
