"""The pages around a file: which are published, at what address, and what they may include."""

import html
import json
import re
import unicodedata
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from django.utils.translation import gettext as _
from dulwich.ignore import IgnoreFilterManager
from pathspec import GitIgnoreSpec

from provenance.errors import Refused
from provenance.ingest.projects.hugo import why_not_built
from provenance.ingest.projects.routes import (
    SOURCE_SUFFIXES,
    Rewrites,
    joined,
    plain_url,
    rewritten,
    route_of,
)
from provenance.ingest.projects.site_tools import SiteTool, tool_in
from provenance.ingest.readers import MARKDOWN_SUFFIXES, suffix_of
from provenance.ingest.readers.decoding import head_of
from provenance.text.characters import sha256, storable

LEVELS_ABOVE = 4  # how far above the imported folder a configuration or a repository is looked for
_MOST_CHARACTERS = 2_000_000  # read from a style sheet, or from a page for its labels
_MOST_SHEETS = 50
_SHEET_NAME = re.compile(
    r"""(?:href\s*=|@import(?:\s*url\()?)\s*+["']?\s*+((?:(?!@import)[^"'<>\n]){1,300}?\.css)""", re.I
)
_REPOSITORY_MARKS = (".git", "pyproject.toml", "package.json")
_TITLE = r"(?:[^\w\s]{3,}\n)? *(\S.*)\n[^\w\s]{3,}$"
_LABEL = re.compile(rf"(?m)^\.\. _([^:\n]+):\n\s*(?:\.\. _.*\n\s*)*{_TITLE}|^\(([^\s()]+)\)=\s+#+ (.*)")


@dataclass(frozen=True)
class Publishing:
    """What an import says about where its files are published."""

    base_url: str
    page_suffix: str | None
    rewrites: Rewrites


@dataclass
class Project:
    root: Path  # the imported folder
    boundary: Path  # nothing outside it is read
    config: SiteTool
    publishing: Publishing
    repository: Path | None  # the outermost folder whose .gitignore counts
    run: str = field(default_factory=lambda: uuid.uuid4().hex)  # keys the cache of labels to one import
    _sheets_elsewhere: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.tool, self.variables = self.config.name, self.config.variables
        self.anchors = self.config.anchors or self.tool
        self.base_url, self.page_suffix = self.publishing.base_url, self.publishing.page_suffix

    @cached_property
    def digest(self) -> bytes:
        """The settings that affect how pages are read. A change to them has every page read again."""
        addressing = [self.tool, self.anchors, self.base_url, self.page_suffix, self.publishing.rewrites]
        return json.dumps([*addressing, list(islice(_scalars(self.variables), 10_000))], default=str).encode()

    @property
    def shows_files(self) -> bool:
        """Whether addresses name the source files themselves, as on GitHub."""
        suffix = self.page_suffix
        return "/blob/" in self.base_url if suffix is None else suffix.lower() in MARKDOWN_SUFFIXES

    def pages_around(self, file: Path) -> Path | None:
        return next((folder for folder in file.parents if folder in self.config.routes), None)

    def why_unpublished(self, file: Path) -> str:
        pages = self.pages_around(file)
        if pages is None:
            is_site = self.base_url and not self.shows_files
            return _("It is outside the pages of this %s site.") % self.tool if is_site else ""
        patterns = _patterns(tuple(self.config.unpublished))
        is_asked_for = pages in self.root.parents and patterns.match_file(f"{self.root.relative_to(pages)}/")
        if not is_asked_for and patterns.match_file(file.relative_to(pages)):
            return _("It is no page of its own: a partial, a menu, or excluded by the site's configuration.")
        if _patterns(tuple(self.config.unpublished_in.get(pages, ()))).match_file(file.relative_to(pages)):
            return _("The site's configuration leaves it out.")
        must_be_listed = self.tool == "gitbook" or suffix_of(file.name) in MARKDOWN_SUFFIXES
        if must_be_listed and self.config.listed and file not in self.config.listed:
            return _("The site's navigation or SUMMARY.md does not list it.")
        return why_not_built(file, pages, self.config) if self.tool == "hugo" else ""

    def url_of(self, file: Path) -> str:
        return self.base_url and rewritten(self._usual_url(file), self.base_url, self.publishing.rewrites)

    def _usual_url(self, file: Path) -> str:
        pages = self.pages_around(file) or self.root
        if self.shows_files or self.root.is_relative_to(pages):
            top, base = self.root, self.base_url
        else:
            route = self.config.routes[pages]
            first = route.partition("/")[0]
            site = self.base_url.removesuffix(f"/{first}/").rstrip("/") + "/" if first else self.base_url
            top, base = pages, site + route
        name = unicodedata.normalize("NFC", storable(file.relative_to(top).as_posix()))
        if self.shows_files or suffix_of(name) not in SOURCE_SUFFIXES:
            return plain_url(base, name, self.page_suffix)
        route = route_of(file, name, self.config, self.page_suffix)
        return joined(
            base, "../" * len(top.relative_to(pages).parts) + route[1:] if route.startswith("/") else route
        )

    def find(self, name: str, beside: Path) -> Path | None:
        """A file to include. It raises `Refused` if the file is there, and is not for publishing."""
        found = self._locate(name, beside)
        if found and self._is_ignored(found):
            raise Refused(_("Git ignores it."))
        return found

    def style_sheet(self, href: str, beside: Path) -> str | None:
        """Reads a linked sheet from the folder. One that is elsewhere is not fetched, and gives None once."""
        if found := self._sheet_file(href, beside):
            return head_of(found, _MOST_CHARACTERS)
        is_reported = href in self._sheets_elsewhere
        self._sheets_elsewhere.add(href)
        return "" if is_reported else None

    def digest_of_sheets(self, page: bytes, beside: Path) -> bytes:
        """Changes when a sheet that the page may use does. Only reading the page shows which it does use."""
        digest = ""
        waiting = [(page.replace(b"\x00", b"").decode(errors="replace"), beside)]  # UTF-16 has the zeros
        for text, file in waiting:
            for name in list(dict.fromkeys(_SHEET_NAME.findall(text)))[:_MOST_SHEETS]:
                found = self._sheet_file(html.unescape(name), file)
                sheet = head_of(found, _MOST_CHARACTERS) if found else ""
                digest += sheet and sha256(sheet)
                if found and (sheet, found) not in waiting and len(waiting) <= _MOST_SHEETS:
                    waiting.append((sheet, found))
        return digest.encode()

    def _sheet_file(self, href: str, beside: Path) -> Path | None:
        path = re.split("[?#]", href)[0]
        for top in filter(None, (self.base_url, re.sub(r"^\w+://[^/]+", "", self.base_url))):
            if path.startswith(top) and "//" not in path[:2]:
                path = "/" + path.removeprefix(top)
                break
        return self._locate(unquote(path), beside) if "//" not in path and path.endswith(".css") else None

    def _is_ignored(self, file: Path) -> bool:
        """Whether git ignores the file. If it ignores the imported folder, only rules inside that count."""
        for top in (self.repository or self.boundary, self.root):
            rules = IgnoreFilterManager(str(top), [], ignorecase=False)
            if top == self.root or not rules.is_ignored(f"{self.root.relative_to(top).as_posix()}/"):
                return file.is_relative_to(top) and bool(rules.is_ignored(file.relative_to(top).as_posix()))
        return False

    def _locate(self, name: str, beside: Path) -> Path | None:
        """Looks beside the page, then at the top of the pages, the configuration and the repository."""
        pages, home = self.pages_around(beside) or self.root, self.config.home
        starts = [pages, home, self.boundary, home / "snippets", home / "_includes"]
        if not name.startswith(("/", "@")):
            starts.insert(0, beside.parent)
        for start in starts:
            with suppress(OSError, ValueError, RuntimeError):
                found = (start / re.sub(r"^(?:@site|@)?/+", "", name)).resolve()
                parts = found.relative_to(self.boundary).parts
                if found.is_file() and not any(part[0] == "." and part != ".gitbook" for part in parts):
                    return found
        return None

    def address_of_link(self, href: str, beside: Path) -> str | None:
        """The published address of the source file that a link names, or None for any other link."""
        path, mark, fragment = href.partition("#")
        if "//" in path or suffix_of(path) not in SOURCE_SUFFIXES:
            return None
        found = self._locate(unquote(path), beside)
        return self.address_of(found, mark + fragment) if found else ""

    def title_of(self, label: str, beside: Path) -> tuple[str, str] | None:
        """The title and address of one of Sphinx's labels, or of `doc:name`."""
        if label.startswith("doc:"):
            page = self._locate(f"{label[4:]}.rst", beside) or self._locate(f"{label[4:]}.md", beside)
            title = page and re.search(rf"(?m)^(?:# (.*)|{_TITLE})", head_of(page, _MOST_CHARACTERS))
            return ((title[1] or title[2]) if title else "", self.address_of(page)) if page else None
        known = _labels(self.pages_around(beside) or self.root, self.run).get(label.lower())
        return known and (known[0], self.address_of(known[1], "#" + re.sub(r"[\W_]+", "-", label.lower())))

    def address_of(self, file: Path, fragment: str = "") -> str:
        with suppress(ValueError, OSError, Refused):  # it is outside what was imported
            if file.is_relative_to(self.root) and (url := self.url_of(file)):
                return url + fragment
        return ""


class Projects:
    """Finds each folder's project, by the nearest configuration at or above it."""

    def __init__(self, root: Path, publishing: Publishing, ceiling: Path | None) -> None:
        """With a `ceiling`, that folder is the whole repository."""
        above = [root, *root.parents][: LEVELS_ABOVE + 1]
        if ceiling:
            self._above = [folder for folder in (root, *root.parents) if folder.is_relative_to(ceiling)]
        else:
            inside = len(list(takewhile(lambda folder: not (folder / ".git").exists(), above)))
            self._above = above[: inside + 1]
        self._ceiling, self._root, self._publishing = ceiling, root, publishing
        self._repository = self._above[-1] if ceiling or (self._above[-1] / ".git").exists() else None
        self._known: dict[Path, Project] = {}

    def of(self, folder: Path) -> Project:
        if folder not in self._known:
            self._known[folder] = self._configured(folder) or (
                self._outermost() if folder == self._root else self.of(folder.parent)
            )
        return self._known[folder]

    def _outermost(self) -> Project:
        around = next(filter(None, map(self._configured, self._above[1:])), None)
        no_tool = SiteTool(home=self._root, routes={self._root: ""})
        return around or self._project(no_tool, self._root)

    def _configured(self, folder: Path) -> Project | None:
        tool, root = tool_in(folder), self._root
        if not tool or not any(
            root.is_relative_to(each) or each.is_relative_to(root) for each in tool.routes
        ):
            return None
        holding = [each for each in self._above if folder.is_relative_to(each)]
        marked = [
            each
            for each in holding
            if each != Path.home() and any((each / mark).exists() for mark in _REPOSITORY_MARKS)
        ]
        return self._project(tool, marked[-1] if marked else holding[0])

    def _project(self, tool: SiteTool, boundary: Path) -> Project:
        return Project(self._root, self._ceiling or boundary, tool, self._publishing, self._repository)


def _scalars(values: Mapping[str, Any], depth: int = 5) -> Iterator[tuple[str, Any]]:
    """Yields the values down to `depth`, since YAML's aliases can make a mapping contain itself."""
    for name, value in values.items():
        yield name, None if isinstance(value, Mapping | list) else value
        if isinstance(value, Mapping) and depth:
            yield from _scalars(value, depth - 1)


@lru_cache(maxsize=20)
def _patterns(lines: tuple[str, ...]) -> GitIgnoreSpec:
    """A malformed line matches nothing, as in git."""
    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


@lru_cache(maxsize=2)
def _labels(pages: Path, run: str) -> dict[str, tuple[str, Path]]:
    files = (
        file
        for file in sorted(pages.rglob("*"))
        if suffix_of(file.name) in (".rst", ".md") and not file.is_symlink()
    )
    return {
        (found[1] or found[3]).lower(): (found[2] or found[4], file)
        for file in files
        for found in _LABEL.finditer(head_of(file, _MOST_CHARACTERS))
    }
