"""Keeping an include from giving a file to more people than may have it."""

import os
from pathlib import Path

from django.db.models import Q
from django.utils.translation import gettext as _

from provenance.ingest.declarations import Declaration, at_or_above
from provenance.ingest.projects.project import Project
from provenance.kinds import Kind
from provenance.models import Source
from provenance.trust import TrustRules


class Audiences:
    """What is on record as an import begins. Readers may be other processes, and use no database."""

    def __init__(self, declaration: Declaration) -> None:
        self._declaration, self._rules = declaration, TrustRules()
        self._internal: set[str] = set()  # locations and addresses
        self._out: set[str] = set()
        documents = Source.objects.filter(role=Source.Role.DOCUMENT)
        out = Q(excluded=True) | Q(erased_at__isnull=False)
        for names in documents.filter(out).values_list("location", "key"):
            self._out.update(filter(None, names))
        for location, key in documents.filter(kind=Kind.INTERNAL).values_list("location", "key"):
            if not (declaration.lifts and declaration.root in at_or_above(location)):
                self._internal.update(filter(None, (location, key)))

    def why_barred(self, project: Project, page: Path, location: str, file: Path) -> str:
        """Why the `page` that is stored under `location` may not include `file`."""
        # Its real path counts too, so that a link is no way round.
        places, url = (_location_of(file, page, location), str(file)), project.address_of(file)
        if not self._out.isdisjoint((*places, url)):
            return _("It was erased, or withdrawn by staff.")
        is_internal = any(self._is_internal(place, url) for place in places)
        if is_internal and not self._is_internal(location, project.address_of(page)):
            return _("It is internal, and the page that includes it is not.")
        return ""

    def _is_internal(self, location: str, url: str) -> bool:
        return (
            not self._internal.isdisjoint((location, url))
            or self._declaration.kind_for(location, "") == Kind.INTERNAL
            or (bool(url) and self._rules.classify(url).kind == Kind.INTERNAL)
        )


def _location_of(file: Path, page: Path, location: str) -> str:
    """A repository or a zip file is stored under another name than the folder that it is read from."""
    for step in Path(os.path.relpath(file, page)).parts:
        location = location.rpartition("/")[0] if step == ".." else f"{location}/{step}"
    return location
