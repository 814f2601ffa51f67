"""Listing a folder's files. Whatever is passed over is reported with its reason."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from provenance.ingest.exclusions import Exclusions
from provenance.ingest.projects.project import Projects
from provenance.ingest.readers import READERS, ROW_SUFFIXES, suffix_of
from provenance.ingest.summary import Summary
from provenance.text.characters import storable

SUFFIXES = (*READERS, *ROW_SUFFIXES, ".zip")
_NOT_CONTENT = ("node_modules", "__MACOSX", "__pycache__")


@dataclass
class Listing:
    root: Path
    location: str  # that `root` is stored under
    projects: Projects
    exclusions: Exclusions
    summary: Summary
    label: str  # of the zip file that the folder came from
    unreadable: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    _followed: set[Path] = field(default_factory=set)

    def files(self) -> Iterator[Path]:
        for folder, folders, names in os.walk(self.root, onerror=self._failed, followlinks=True):
            folders[:] = [
                name for name in sorted(folders) if self._admits(Path(folder, name), is_folder=True)
            ]
            yield from (Path(folder, name) for name in sorted(names) if self._admits(Path(folder, name)))

    def _failed(self, error: OSError) -> None:
        self.unreadable.append(storable(os.path.relpath(error.filename, self.root)))
        self.summary.fail(self.label + self.unreadable[-1], error.strerror)

    def _admits(self, path: Path, *, is_folder: bool = False) -> bool:
        name = path.relative_to(self.root).as_posix() + "/" * is_folder
        if reason := self._why_not(path, name, is_folder):
            self.summary.skip(self.label + name, reason)
            self.passed_over.append(storable(name))
        return not reason

    def _why_not(self, path: Path, name: str, is_folder: bool) -> str:
        location = os.path.join(self.location, storable(name.rstrip("/")))
        if reason := self.exclusions.why_excluded(location, is_folder=is_folder):
            return reason
        if path.name.startswith((".", "~$")) or path.name in _NOT_CONTENT:
            return _("It is hidden, or belongs to a program.")
        if path.name in ("_sources", "llms.txt", "llms-full.txt") and any(path.parent.glob("index.*")):
            return _("It repeats the pages beside it.")
        if not is_folder and suffix_of(path.name) not in SUFFIXES:
            return _("Files of this type are not read.")
        project = self.projects.of(path.parent)
        if path.is_symlink():
            target = Path(os.path.realpath(path))
            if not target.is_relative_to(project.boundary):
                return _(
                    "It is a link that leads out of the folder. Import what it leads to by its own path."
                )
            if is_folder:
                if any(
                    target.is_relative_to(each) or each.is_relative_to(target)
                    for each in (self.root, *self._followed)
                ):
                    return _("It is a link to a folder that is read under its own name.")
                self._followed.add(target)
        return "" if is_folder else project.why_unpublished(path)
