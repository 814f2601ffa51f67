"""Stopping a page from including a file that its own readers may not see."""

import os
from pathlib import Path
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from provenance.ingest.declarations import Declaration, at_or_above
from provenance.ingest.exclusions import Exclusions
from provenance.ingest.projects.project import Project
from provenance.ingest.readers.front_matter import split_front_matter
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Source
from provenance.text.characters import storable
from provenance.text.likeness import digests_of, included_in, sketch_of
from provenance.tombstones import TOMBSTONE
from provenance.trust import TrustRules

Names = tuple[str, str]  # a file's location and its address


class IncludeRules:
    """Reads the restricted documents once, because readers may be other processes with no database."""

    def __init__(self, declaration: Declaration) -> None:
        self._declaration, self._rules, self._originals = declaration, TrustRules(), declaration.originals
        self.root, self.exclusions = declaration.root, Exclusions(declaration)
        self._internal: set[str] = set()  # locations and addresses
        self._withdrawn_or_erased: set[str] = set()
        self._copied: dict[str, list[Any]] = {}  # by text, which many pages may include
        documents = Source.objects.filter(role=Source.Role.DOCUMENT)
        out = Q(excluded=True) | Q(erased_at__isnull=False) | Q(awaits_correction=True)
        for names in documents.filter(out).exclude(key__startswith=TOMBSTONE).values_list("location", "key"):
            self._withdrawn_or_erased.update(filter(None, names))
        for location, key in documents.filter(kind=Kind.INTERNAL).values_list("location", "key"):
            if not (declaration.ends_internal and declaration.root in at_or_above(location)):
                self._internal.update(filter(None, (location, key)))

    def why_barred(self, page: Names, files: list[Names], texts: list[str]) -> str:
        """Why the page may not include these files, or these texts wherever they come from."""
        if any(self.exclusions.why_excluded(location) for location, _url in files):
            return _("It is excluded.")
        originals = [each for text in texts for each in self._originals_of(text)]
        is_out = any(not self._withdrawn_or_erased.isdisjoint(names) for names in files)
        if is_out or any(each.is_erased or each.excluded for each in originals):
            return _("It was erased, or withdrawn by staff.")
        files = files + [(each.location, each.url) for each in originals]
        if any(map(self._is_internal, files)) and not self._is_internal(page):
            return _("It is internal, and the page that includes it is not.")
        return ""

    def _originals_of(self, text: str) -> list[Any]:
        if text not in self._copied:
            settings, body = split_front_matter(text)
            title = settings.get("title") or body.lstrip().partition("\n")[0]
            found = self._originals.with_digest(digests_of(storable(text)))
            self._copied[text] = found + self._originals.of_edited([sketch_of(str(title), body)])[0]
        return self._copied[text]

    def _is_internal(self, names: Names) -> bool:
        location, url = names
        return (
            not self._internal.isdisjoint(names)
            or self._declaration.kind_for(location, "") == Kind.INTERNAL
            or (bool(url) and self._rules.classify(url).kind == Kind.INTERNAL)
        )


def names_of(file: Path, project: Project, page: Path, location: str) -> list[Names]:
    """The names that an included `file` may be stored under. The including `page` is at `location`."""
    # A repository or a zip file is stored under another name than the folder that it is read from.
    for step in Path(os.path.relpath(file, page)).parts:
        location = location.rpartition("/")[0] if step == ".." else f"{location}/{step}"
    # Its real path counts too, so that a link is no way round.
    return [(storable(place), project.address_of(file)) for place in dict.fromkeys((location, str(file)))]


def withdraw_includers() -> list[str]:
    """Withdraws the pages that include a file which is now restricted, and returns what to tell staff.

    Only an import can read a page again without its include, so the page is out of use until then.
    """
    in_use = Source.objects.filter(role=Source.Role.DOCUMENT, withdrawn_at=None, erased_at=None)
    pages = in_use.filter(includes__isnull=False).select_related("current")
    if not pages.exists():
        return []
    rules, barred = IncludeRules(Declaration()), []
    for page in pages.iterator():
        texts = [text for _name, text in included_in(page.current.text if page.current else "")]
        if rules.why_barred((page.location, page.url), page.includes or [], texts):
            barred.append(Source(pk=page.pk))
    note = _(
        "Pages that include an internal, withdrawn or erased file are out of use until they are imported "
        "again: %(count)d, such as %(page)s."
    )
    gone = [page for page in barred if withdraw(page, until_seen=True)]
    return [note % {"count": len(gone), "page": gone[0].location}] if gone else []
