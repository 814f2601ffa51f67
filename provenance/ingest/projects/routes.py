"""Where a site publishes a page's source file."""

import posixpath
import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from provenance.addresses import canonical_url
from provenance.ingest.projects.site_tools import SiteTool
from provenance.ingest.readers import MARKDOWN_SUFFIXES
from provenance.ingest.readers.front_matter import split_front_matter

SOURCE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst", ".adoc", ".asciidoc", ".ipynb")
_ORDER_PREFIX = re.compile(r"^\d+\s*[-_.]+\s*(?=[^-_.\s\d])")
_HEAD_BYTES = 8192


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
    settings = _addressing(file) if is_markdown and tool.name in ("", "docusaurus", "hugo") else {}
    if tool.name == "hugo":
        if translated := re.fullmatch(r"(.+)\.([a-z]{2}(?:-[a-z]{2})?)", stem):
            stem, folders = translated[1], [translated[2]] * (translated[2] != tool.language) + folders
        if stem == "index" and "slug" in settings and folders:  # a bundle is named by its folder
            stem = folders.pop()
        *folders, stem = (re.sub(r"\s+", "-", each.lower()) for each in (*folders, stem))
        if own := settings.get("url"):
            return "/" + own.lstrip("/")
    is_index = stem.lower() in ("index", "_index") or (
        stem.lower() == "readme"
        and tool.name not in ("sphinx", "vitepress", "hugo")
        and not any(file.parent.glob("index.md*"))
    )
    if tool.name == "docusaurus" or (not tool.name and page.suffix == ".mdx"):
        is_index = is_index or folders[-1:] == [stem]
        folders = [_ORDER_PREFIX.sub("", each) for each in folders]
        stem = settings.get("id") or _ORDER_PREFIX.sub("", stem)
    if slug := settings.get("slug"):
        route = posixpath.normpath(posixpath.join(*folders, slug))
        return route if route == "/" else route + suffix
    return "".join(f"{each}/" for each in folders) + ("" if is_index else stem + suffix)


def _addressing(file: Path) -> dict[str, str]:
    with open(file, "rb") as stream:
        head = stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    settings = split_front_matter(head)[0] if re.search(r"(?m)^(?:slug|id|url) *[:=]", head) else {}
    return {key: value for key, value in settings.items() if isinstance(value, str) and value}
