"""Which content files Hugo builds a page for, and at what address."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import regex
from dateutil import parser
from django.utils import timezone
from django.utils.translation import gettext as _
from pathspec import GitIgnoreSpec

from provenance.ingest.projects.site_tools import SiteTool
from provenance.ingest.readers import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from provenance.ingest.readers.front_matter import settings_of
from provenance.ingest.readers.publication import moments_in, start_in, why_withheld

_CONTENT = (*MARKDOWN_SUFFIXES, *HTML_SUFFIXES, ".rst", ".adoc")


def why_not_built(file: Path, pages: Path, tool: SiteTool) -> str:
    for pattern in tool.ignored:
        with suppress(regex.error, TimeoutError):
            if regex.search(pattern, file.as_posix(), timeout=1):
                return _("The site's configuration leaves it out.")
    if file.suffix.lower() not in _CONTENT:
        return ""
    stem, language = _language_of(file.stem, tool)
    folders = [folder for folder in file.parents if folder.is_relative_to(pages)]
    if any(_index(folder, "index", language, tool) for folder in folders[stem == "index" : -1]):
        return _("It is a resource of a Hugo page bundle, and no page of its own.")
    settings: dict[str, Any] = {}
    for cascade in (tool.cascade, *(_section(each, language, tool).get("cascade") for each in folders[::-1])):
        for values in _cascaded(cascade, file.relative_to(pages)):
            settings |= values
    settings |= _lowered(settings_of(file))
    build = _lowered(settings.get("build") or settings.get("_build"))
    if str(build.get("render")).lower() in ("never", "link", "false"):
        return _("It is not shown to everyone (%s).") % f"build.render: {build['render']}"
    if (
        not start_in(settings)
        and max(moments_in(settings.get("date")), default=timezone.now()) > timezone.now()
    ):
        settings["publishDate"] = settings["date"]
    return why_withheld(settings)


def hugo_route(file: Path, page: PurePosixPath, tool: SiteTool, suffix: str) -> str:
    """`page` is its path below the imported folder, or the top of the content."""
    settings, (stem, language) = _lowered(settings_of(file)), _language_of(page.stem, tool)
    if isinstance(own := settings.get("url"), str) and own:
        return "/" + own.lstrip("/")
    parts = [
        _slug(_section(folder, language, tool)) or name
        for name, folder in zip(page.parent.parts[::-1], file.parents, strict=False)
    ][::-1]
    if stem == "index" and parts:  # a bundle is named by its folder
        parts[-1] = _slug(settings) or parts[-1]
    route = "".join(f"{_cleaned(each)}/" for each in parts)
    if stem not in ("index", "_index"):
        route += _cleaned(_slug(settings) or stem) + suffix
    prefix = f"{language}/" if language and language != tool.language else ""
    if stem != "_index" and (own := _permalink(file, settings, tool)):
        return f"/{prefix}{own}"
    return prefix + route


def _permalink(file: Path, settings: dict[str, Any], tool: SiteTool) -> str:
    """The address from the section's `permalinks` pattern, or "" if a part of it is unknown."""
    *folders, name = file.relative_to(
        next((each for each in file.parents if each in tool.routes), file.parent)
    ).parts
    if (name := _language_of(Path(name).stem, tool)[0]) == "index" and folders:
        name = folders.pop()
    patterns = _lowered(tool.permalinks) | _lowered(tool.permalinks.get("page"))
    if not isinstance(pattern := patterns.get(folders[0].lower() if folders else "/"), str):
        return ""
    title, slug = str(settings.get("title", "")), _slug(settings)
    parts = {
        "section": "".join(folders[:1]),
        "sections": "/".join(folders),
        "title": title,
        "slug": slug or title,
    }
    for word in ("filename", "contentbasename"):
        parts |= {word: name, f"slugor{word}": slug or name}
    with suppress(ValueError, OverflowError):
        day = parser.parse(str(settings.get("date") or settings.get("publishdate")))
        parts |= {"year": f"{day:%Y}", "month": f"{day:%m}", "day": f"{day:%d}", "monthname": f"{day:%B}"}
    try:
        return _cleaned(re.sub(r":(\w+)", lambda part: parts[part[1]], pattern)).strip("/") + tool.suffix
    except KeyError:
        return ""


def _language_of(stem: str, tool: SiteTool) -> tuple[str, str]:
    """Splits `page.ja` into its name and language, but only for a language that the site has."""
    name, _dot, language = stem.rpartition(".")
    return (name, language) if name and language.lower() in (*tool.languages, tool.language) else (stem, "")


def _index(folder: Path, name: str, language: str, tool: SiteTool) -> Path | None:
    names = (f"{name}.{language or tool.language}.md", f"{name}.md")
    return next((folder / each for each in names if (folder / each).is_file()), None)


def _section(folder: Path, language: str, tool: SiteTool) -> dict[str, Any]:
    return _lowered(settings_of(index)) if (index := _index(folder, "_index", language, tool)) else {}


def _cascaded(cascade: object, page: Path) -> Iterator[dict[str, Any]]:
    """The entries of a `cascade` that apply to the page. Conditions other than `path` count as met."""
    for values in map(_lowered, cascade if isinstance(cascade, list) else [cascade]):
        pattern = str(_lowered(values.get("target") or values.get("_target")).get("path") or "**")
        is_read = re.fullmatch(r"[\w/*.-]+", pattern)
        if not is_read or GitIgnoreSpec.from_lines([pattern]).match_file(
            page.with_suffix("").as_posix().lower()
        ):
            yield values


def _lowered(settings: object) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in settings.items()} if isinstance(settings, dict) else {}


def _slug(settings: dict[str, Any]) -> str:
    return slug.strip("/") if isinstance(slug := settings.get("slug"), str) else ""


def _cleaned(part: str) -> str:
    return re.sub(r"[^\w./#+~@-]", "", re.sub(r"\s", "-", part.strip().lower()))
