"""Gives stored files their identity and manual, and their folders the kind that they were imported with."""

import hashlib
import posixpath
from collections import defaultdict
from typing import Any

from django.db import migrations

from provenance.paths import manual_of, scope_in_path

_ROWS, _TABLES = (".jsonl", ".ndjson"), (".csv", ".tsv", ".xlsx", ".xlsm")


def fill(apps: Any, schema_editor: Any) -> None:
    documents = apps.get_model("provenance", "Source").objects.filter(role="document")
    read_from_files = documents.exclude(location="").exclude(location__regex="^https?://")
    by_location = defaultdict(list)
    for source in read_from_files.order_by("checked_at", "pk"):
        by_location[source.location].append(source)
    kinds = {location: _kind_of(sources) for location, sources in by_location.items()}
    places = _places(kinds, {location: _root_of(sources[-1]) for location, sources in by_location.items()})
    for location, sources in by_location.items():
        _identify(documents, location, sources, kinds[location])
    runs = apps.get_model("provenance", "Import").objects.exclude(kind="")
    for target, scope, kind in runs.exclude(scope__in=("upload", "git")).values_list(
        "target", "scope", "kind"
    ):
        places[target + "#" * (scope == "page")] = kind
    runs.filter(state="done").update(kind="")  # a scheduled run is not to give it again
    place = apps.get_model("provenance", "Place")
    place.objects.bulk_create(place(location=location, kind=kind) for location, kind in places.items())
    for source in documents.exclude(version="").filter(declared_version=""):
        if source.version == (scope_in_path(source.url).version or scope_in_path(source.path).version):
            documents.filter(pk=source.pk).update(manual=manual_of(source.url, source.path, source.location))


def _kind_of(sources: list[Any]) -> str:
    """The last that was given."""
    return next((each.declared_kind for each in reversed(sources) if each.declared_kind), "")


def _identify(documents: Any, location: str, sources: list[Any], kind: str) -> None:
    """A file had a source for each of its addresses. The one in use goes on, and the barred ones bar it."""
    name = location.lower()
    whole = [
        each
        for each in sources
        if not name.endswith(_ROWS)
        and (each.path or each.key.startswith("file:") or not name.endswith(_TABLES))
    ]
    newest = sorted(whole, key=lambda each: not each.withdrawn_at)[-1:]
    chosen = documents.filter(
        pk__in=[each.pk for each in whole if each in newest or each.excluded or each.erased_at]
    )
    chosen.update(identity=hashlib.sha256(f"{location}\n".encode()).hexdigest())
    if kind == "internal":  # a new base URL made it public, and nobody said so
        chosen.filter(declared_kind="").update(declared_kind=kind, kind=kind, first_hand=False)


def _root_of(source: Any) -> str:
    """The folder that was imported. A path may have the folder's own name, or a version, before it."""
    root, path = source.location, source.path
    while path and posixpath.basename(root) == posixpath.basename(path):
        root, path = posixpath.dirname(root), posixpath.dirname(path)
    return root


def _places(kinds: dict[str, str], roots: dict[str, str]) -> dict[str, str]:
    """For each file, the widest folder of its import in which no file was given another kind, or none."""
    held = defaultdict(set)
    for location, kind in kinds.items():
        for folder in _upwards(location):
            held[folder].add(kind)
    places = {}
    for location, kind in kinds.items():
        alike = [
            each for each in _upwards(location) if len(each) >= len(roots[location]) and held[each] == {kind}
        ]
        if kind:
            places[alike[-1] if alike else location] = kind
    return places


def _upwards(location: str) -> list[str]:
    parts = location.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts), 0, -1)]


class Migration(migrations.Migration):
    dependencies = [("provenance", "0009_identity")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
