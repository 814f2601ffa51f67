"""Reading each documentation tool's configuration. Where that is a program, only its literals are read."""

import ast
import glob
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import bracex
from django.utils.text import slugify

from provenance.ingest.projects.script_literals import literal, literal_list, objects_after
from provenance.ingest.readers.front_matter import settings_in

MAX_CONFIG_BYTES = 1_000_000


@dataclass
class SiteTool:
    name: str = ""
    home: Path = Path()
    routes: dict[Path, str] = field(default_factory=dict)  # each folder of pages, and where the site has it
    suffix: str = ""  # what replaces .md
    # Patterns, as in .gitignore
    unpublished: list[str] = field(default_factory=lambda: ["_*.md", "_*.mdx", "!_index*.md"])
    variables: dict[str, Any] = field(default_factory=dict)
    site_url: str = ""
    language: str = ""  # the one whose pages have no prefix
    languages: list[str] = field(default_factory=list)
    anchors: str = ""  # how headings get their ids, where that is not the tool's usual way
    unpublished_in: dict[Path, list[str]] = field(default_factory=dict)  # more patterns, by folder of pages
    # Folders of an unreleased version, each with the name of the folder that holds the released ones
    unreleased: dict[Path | None, str] = field(default_factory=dict)
    listed: dict[Path, str] = field(default_factory=dict)  # if set, the only pages, each with its group
    cascade: object = None  # front matter for every page
    ignored: list[str] = field(default_factory=list)  # regular expressions for paths
    permalinks: dict[str, Any] = field(default_factory=dict)  # patterns of addresses, by section


def tool_in(folder: Path) -> SiteTool | None:
    for names, read in _CONFIGS:
        for name in names.split():
            if (text := _text(folder / name)) is not None and (tool := read(folder, text)):
                return tool
    # A Docusaurus site often stands beside its pages, as website/ does beside docs/.
    with suppress(OSError):
        for file in sorted(folder.glob("*/docusaurus.config.*")):
            tool = _docusaurus(file.parent, _text(file) or "")
            if any(
                each.is_relative_to(folder) and not each.is_relative_to(tool.home) for each in tool.routes
            ):
                return tool
    return None


def _text(file: Path) -> str | None:
    with suppress(OSError):
        if file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_CONFIG_BYTES:
            return file.read_text("utf-8-sig", "replace")
    return None


def _folder(home: Path, name: object, usual: str) -> Path:
    return (home / (name if isinstance(name, str) and name else usual)).resolve()


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _globs(patterns: list[str] | None) -> list[str]:
    """Converts globs to .gitignore patterns, which have no `{md,mdx}`."""
    try:
        return [f"/{each.removeprefix('./')}" for one in patterns or () for each in bracex.expand(one)]
    except (bracex.ExpansionLimitException, RecursionError):
        return ["*"]


def _mkdocs(home: Path, text: str) -> SiteTool:
    config = settings_in(text)
    if isinstance(parent := config.get("INHERIT"), str):
        config = settings_in(_text(home / parent) or "") | config
    patterns = [
        line for key in ("exclude_docs", "draft_docs") for line in str(config.get(key, "")).splitlines()
    ]
    suffix = ".html" if str(config.get("use_directory_urls")).lower() == "false" else "/"
    variables: dict[str, Any] = {
        key: config[key] for key in ("site_name", "site_url", "repo_url") if key in config
    }
    variables |= _mapping(config.get("extra"))
    routes = {_folder(home, config.get("docs_dir"), "docs"): ""}
    unpublished, site_url = ["/templates/", *patterns], str(config.get("site_url", ""))
    anchors = _anchors_of_mkdocs(text)
    return SiteTool("mkdocs", home, routes, suffix, unpublished, variables, site_url, anchors=anchors)


def _anchors_of_mkdocs(text: str) -> str:
    """Searches the text, because `slugify` is set by a YAML tag, which the parser drops."""
    function = re.search(r"(?m)^[^#\n]*slugify: *!!python/\S*(pymdownx|unicode)(\S*)", text)
    if not function or function[1] == "unicode":
        return "unicode" if function else "mkdocs"
    return (
        "lower" if function[2].endswith("uslugify") or re.search(r"case: *\W?(lower|fold)", text) else "cased"
    )


def _docusaurus(home: Path, text: str) -> SiteTool:
    suffix = "/" if literal(text, "trailingSlash") == "true" else ""
    tool = SiteTool("docusaurus", home, {home / "src/pages": ""}, suffix, ["_*"])
    tool.site_url = (literal(text, "url") or "") + (literal(text, "baseUrl") or "")
    instances = objects_after(text, r"\bdocs[\"']? *:|content-docs[\"']\)? *,")
    if literal(text, "docs") != "false" and all(literal(each, "id") for each in instances):
        instances.append("")  # the preset's, with no options
    # A theme may also have a `docs` option. It names no paths, so it sorts first and is overridden.
    for options in {literal(each, "id"): each for each in sorted(instances, key=_says_where)}.values():
        _add_docs(tool, options)
    return tool


def _says_where(options: str) -> bool:
    return bool(re.search(r"\b(path|routeBasePath|sidebarPath|exclude|\w+Versions?) *:", options))


def _add_docs(tool: SiteTool, options: str) -> None:
    """One instance of Docusaurus's docs plugin, with its versions and translations."""
    home, own = tool.home, literal(options, "id") or "default"
    mark, plugin = ("", "") if own == "default" else (f"{own}_", f"-{own}")
    route = literal(options, "routeBasePath")
    route = f"{'docs' if route is None else route.strip('/')}/".lstrip("/")
    versions = re.findall(r'"([^"/]+)"', _text(home / f"{mark}versions.json") or "")
    built = literal_list(options, "onlyIncludeVersions", whole=True) or [*versions, "current"]
    if literal(options, "includeCurrentVersion") == "false":
        built = [each for each in built if each != "current"]
    shown = literal(options, "lastVersion") or next((each for each in versions if each in built), "current")
    included = _globs(literal_list(options, "include", whole=True))
    excluded = ["*", *(f"!{each}" for each in included)] if included else []
    excluded += _globs(literal_list(options, "exclude"))
    translations = list(home.glob(f"i18n/*/docusaurus-plugin-content-docs{glob.escape(plugin)}"))
    for version in ("current", *versions):
        is_current = version == "current"
        name = version if is_current else f"version-{version}"
        prefix = route + ("" if version == shown else "next/" if is_current else f"{version}/")
        folder = (
            _folder(home, literal(options, "path"), "docs")
            if is_current
            else home / f"{mark}versioned_docs" / name
        )
        routes = {folder: prefix} | {each / name: f"{each.parent.name}/{prefix}" for each in translations}
        tool.routes |= routes
        tool.unpublished_in |= dict.fromkeys(routes, excluded if version in built else ["*"])
        if is_current and shown != "current":
            tool.unreleased |= dict.fromkeys(routes, f"{mark}versioned_docs")


def _sphinx(home: Path, text: str) -> SiteTool | None:
    if not re.search(r"sphinx|html_theme|master_doc|^project *=", text, re.I | re.M):
        return None
    values: dict[str, Any] = {}
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for statement in ast.parse(text).body:
            if isinstance(statement, ast.Assign):
                for name in (each.id for each in statement.targets if isinstance(each, ast.Name)):
                    values.pop(name, None)
                    with suppress(ValueError, TypeError):
                        value = statement.value
                        values[name] = (
                            values.get(value.id) if isinstance(value, ast.Name) else ast.literal_eval(value)
                        )
    names = ("project", "version", "release", "rst_prolog", "rst_epilog")
    variables = {name: values[name] for name in names if isinstance(values.get(name), str)}
    patterns = values.get("exclude_patterns")
    unpublished = ["_build/", "_templates/", "_static/"]
    unpublished += [f"/{each}" for each in patterns] if isinstance(patterns, list) else []
    variables |= _mapping(values.get("myst_substitutions"))
    return SiteTool(
        "sphinx", home, {home: ""}, ".html", unpublished, variables, str(values.get("html_baseurl") or "")
    )


def _vitepress(home: Path, text: str) -> SiteTool:
    routes = {_folder(home, literal(text, "srcDir"), "."): ""}
    return SiteTool(
        "vitepress",
        home,
        routes,
        "" if literal(text, "cleanUrls") == "true" else ".html",
        _globs(literal_list(text, "srcExclude")),
    )


def _hugo(home: Path, text: str) -> SiteTool | None:
    config = {
        key.lower(): value for key, value in (settings_in(text, is_toml=True) or settings_in(text)).items()
    }
    content = _folder(home, config.get("contentdir"), "content")
    if not content.is_dir() or not {"baseurl", "title", "theme", "params"} & set(config):
        return None
    language = str(config.get("defaultcontentlanguage", "en"))
    is_prefixed = str(config.get("defaultcontentlanguageinsubdir")).lower() == "true"
    languages = _mapping(config.get("languages"))
    for file in sorted(home.glob("config/_default/languages.*")):
        languages |= settings_in(_text(file) or "", is_toml=file.suffix == ".toml")
    routes = {content / language: f"{language}/" * is_prefixed, content: ""}
    for code, options in languages.items():
        own = {key.lower(): value for key, value in _mapping(options).items()}.get("contentdir")
        if own:
            routes[_folder(home, own, "")] = f"{code.lower()}/" * (is_prefixed or code != language)
    suffix = ".html" if str(config.get("uglyurls")).lower() == "true" else "/"
    variables, site_url = _mapping(config.get("params")), str(config.get("baseurl", ""))
    tool = SiteTool("hugo", home, routes, suffix, [], variables, site_url, language)
    tool.languages, tool.cascade = [code.lower() for code in languages], config.get("cascade")
    ignored = config.get("ignorefiles") or []
    tool.ignored = [str(each) for each in (ignored if isinstance(ignored, list) else [ignored])]
    tool.permalinks = _mapping(config.get("permalinks"))
    return tool


def _nuxt(home: Path, text: str) -> SiteTool | None:
    if not (home / "content").is_dir():
        return None
    return SiteTool("nuxt", home, {home / "content": ""}, "", ["_*", "-*", "*.draft", "*.draft.*"])


def _mdbook(home: Path, text: str) -> SiteTool:
    source = _mapping(settings_in(text, is_toml=True).get("book")).get("src")
    pages = _folder(home, source, "src")
    listed = dict.fromkeys(_summarised(pages / "SUMMARY.md", pages), "")
    return SiteTool("mdbook", home, {pages: ""}, ".html", ["/SUMMARY.md"], listed=listed)


def _summarised(summary: Path, pages: Path) -> dict[Path, str]:
    """The files that a SUMMARY.md lists, each with its group."""
    listed, group = {}, ""
    for line in re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", _text(summary) or "").splitlines():
        if heading := re.match(r'##+ +(.*?)(?:<a [^>]*id="([^"]+)".*)?$', line):
            group = heading[2] or slugify(heading[1].replace("&", " and "))
        elif re.fullmatch(r"\*{3,}|-{3,}", line.strip()):  # it ends a group
            group = ""
        elif link := re.match(r"\s*(?:(?:[*+-]|\d+\.)\s+)?\[.*\]\((?:<([^>#]+)|([^\s#]+?)[\s#)])", line):
            listed[_folder(pages, unquote(link[1] or link[2]).replace("\\", "").lstrip("/"), ".")] = group
    return listed


def _gitbook(home: Path, text: str) -> SiteTool | None:
    if (home.parent / "book.toml").exists() or (home.parent / "mkdocs.yml").exists():
        return None
    pages = _folder(home, settings_in(text).get("root"), ".")
    variables = settings_in(_text(pages / ".gitbook/vars.yaml") or "")
    structure = _mapping(settings_in(text).get("structure"))
    listed = _summarised(_folder(pages, structure.get("summary"), "SUMMARY.md"), pages)
    if listed:
        listed.setdefault(_folder(pages, structure.get("readme"), "README.md"), "")
    return SiteTool("gitbook", home, {pages: ""}, "", ["/SUMMARY.md"], variables, listed=listed)


def _mintlify(home: Path, text: str) -> SiteTool | None:
    with suppress(ValueError, RecursionError):
        if "navigation" in (config := _mapping(json.loads(text))):
            ignored = (_text(home / ".mintignore") or "").splitlines()
            unpublished = ["/snippets/", "/drafts/", "*.draft.mdx", "tmp/", "build/", "README.md"]
            unpublished += ["CHANGELOG.md", "CONTRIBUTING.md", "LICENSE.md", *ignored]
            tool = SiteTool("mintlify", home, {home: ""}, "", unpublished, _mapping(config.get("variables")))
            # Pages outside the navigation are unlisted, unless the site has them searched too.
            if _mapping(config.get("seo")).get("indexing") != "all" and '"$ref"' not in text:
                names = (name.strip("/") for name in _navigated(config["navigation"]))
                tool.listed = {home / f"{name}{end}": "" for name in names for end in ("", ".md", ".mdx")}
            return tool
    return None


def _navigated(part: object) -> Iterator[str]:
    if isinstance(part, list):
        for each in part:
            yield from [each] if isinstance(each, str) else _navigated(each)
    elif isinstance(part, dict) and (not part.get("hidden") or part.get("searchable")):
        yield from _navigated(
            [each for name, each in part.items() if name == "root" or not isinstance(each, str)]
        )


_CONFIGS: list[tuple[str, Callable[[Path, str], SiteTool | None]]] = [
    ("mkdocs.yml mkdocs.yaml", _mkdocs),
    ("docusaurus.config.js docusaurus.config.ts docusaurus.config.mjs", _docusaurus),
    ("conf.py", _sphinx),
    (".vitepress/config.ts .vitepress/config.mts .vitepress/config.js .vitepress/config.mjs", _vitepress),
    (
        "hugo.toml hugo.yaml hugo.json config.toml config.yaml"
        " config/_default/hugo.toml config/_default/config.toml"
        " config/_default/hugo.yaml config/_default/config.yaml config/_default/hugo.json",
        _hugo,
    ),
    ("nuxt.config.ts nuxt.config.js nuxt.config.mjs content.config.ts", _nuxt),
    ("book.toml", _mdbook),
    ("docs.json mint.json", _mintlify),
    (".gitbook.yaml SUMMARY.md", _gitbook),
]
