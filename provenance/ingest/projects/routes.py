"""Where a site publishes a page's source file."""

import posixpath
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

import regex
from django.utils.translation import gettext as _

from provenance.addresses import canonical_url
from provenance.errors import Refused
from provenance.ingest.projects.hugo import hugo_route
from provenance.ingest.projects.site_tools import SiteTool
from provenance.ingest.readers import MARKDOWN_SUFFIXES
from provenance.ingest.readers.front_matter import settings_of

SOURCE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst", ".adoc", ".asciidoc", ".ipynb")
_ORDER_PREFIX = re.compile(r"^\d+\s*[-_.]+\s*(?=[^-_.\s\d])")
_NUXT_ORDER = re.compile(r"\d+\.(?!x$)[^\W\d]")

Rewrites = tuple[tuple[str, str], ...]


def joined(base_url: str, name: str) -> str:
    return canonical_url(base_url + quote(name, safe="/@+,=()!$&';:"))


def plain_url(base_url: str, name: str, page_suffix: str | None) -> str:
    """By its name alone: `guide/setup.md` is `guide/setup`, and `guide/index.md` is `guide/`."""
    page = PurePosixPath(name)
    if page_suffix is None:
        page_suffix = page.suffix if "/blob/" in base_url else ""  # a repository shows the file itself
    if page.suffix.lower() in MARKDOWN_SUFFIXES and page_suffix.lower() not in MARKDOWN_SUFFIXES:
        is_index = page.stem.lower() in ("index", "_index")
        name = name.removesuffix(page.name) if is_index else name.removesuffix(page.suffix) + page_suffix
    return joined(base_url, name)


def route_of(file: Path, name: str, tool: SiteTool, page_suffix: str | None) -> str:
    """`name` is the file's path among the pages. A route that begins with / starts at the top of them."""
    page = PurePosixPath(re.sub(r"(?<=\.rst)\.txt$", "", name))
    folders, stem, is_markdown = list(page.parent.parts), page.stem, page.suffix.lower() in MARKDOWN_SUFFIXES
    suffix = (tool.suffix if tool.name or is_markdown else ".html") if page_suffix is None else page_suffix
    if tool.name == "hugo":
        return hugo_route(file, page, tool, suffix)
    if tool.name == "nuxt" or (not tool.name and any(map(_NUXT_ORDER.match, (*folders, stem)))):
        *folders, stem = map(_nuxt_part, (*folders, stem))
        return "/".join(folders if stem == "index" else [*folders, stem + suffix])
    settings = settings_of(file) if is_markdown and tool.name in ("", "docusaurus") else {}
    settings = {key: value for key, value in settings.items() if isinstance(value, str) and value}
    is_index = stem.lower() in ("index", "_index") or (
        stem.lower() == "readme"
        and tool.name not in ("sphinx", "vitepress")
        and not any(file.parent.glob("index.md*"))
    )
    if tool.name == "docusaurus" or (not tool.name and page.suffix == ".mdx"):
        is_index = is_index or page.parent.name.lower() == stem.lower()
        folders = [_ORDER_PREFIX.sub("", each) for each in folders]
        stem = settings.get("id") or _ORDER_PREFIX.sub("", stem)
    # GitBook puts a group's name before its pages, unless their folder has that name.
    if (group := tool.listed.get(file)) and group != file.relative_to(next(iter(tool.routes))).parts[0]:
        folders = ["/" + group, *file.parent.relative_to(next(iter(tool.routes))).parts]
    if slug := settings.get("slug"):
        route = posixpath.normpath(posixpath.join(*folders, slug))
        return route if route == "/" else route + suffix
    return "".join(f"{each}/" for each in folders) + ("" if is_index else stem + suffix)


def _nuxt_part(name: str) -> str:
    if re.fullmatch(r"\d+(?:\.\d+)*(?:\.x)?", name):  # a version
        return name
    letters = unicodedata.normalize("NFKD", re.sub(r"^\d+\.", "", name).lower().replace("&", "and"))
    return re.sub(r"[\s-]+", "-", re.sub(r"[^\w\s$*+~.()'!:@-]", "", letters).strip(" -"))


def checked_rewrites(rewrites: Sequence[Sequence[str]]) -> Rewrites:
    for pattern, replacement in rewrites:
        try:
            regex.compile(pattern)
            re.sub(pattern, replacement, "")
        except (re.error, regex.error, IndexError) as error:
            raise Refused(
                _("The rewrite rule %(rule)s is not valid: %(error)s") % {"rule": pattern, "error": error}
            ) from None
    return tuple((pattern, replacement) for pattern, replacement in rewrites)


def rewritten(url: str, base_url: str, rewrites: Rewrites) -> str:
    """Each rule is applied in turn to what follows the base URL."""
    if not rewrites or not url.startswith(base_url):
        return url
    route = unquote(url.removeprefix(base_url))
    for pattern, replacement in rewrites:
        route = regex.sub(pattern, replacement, route, timeout=1)
    return joined(base_url, route.lstrip("/"))
