"""Reading each documentation tool's configuration. Where that is a program, only its literals are read."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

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
    unreleased: Path | None = None  # the folder of the next version


def tool_in(folder: Path) -> SiteTool | None:
    for names, read in _CONFIGS:
        for name in names.split():
            if (text := _text(folder / name)) is not None and (tool := read(folder, text)):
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


def _literal(script: str, name: str) -> str | None:
    found = re.search(rf"(?m)^(?:(?!//).)*?\b{name} *: *(?:[\"'`]([^\"'`$]*)[\"'`]|(true|false))", script)
    return found and (found[2] or found[1])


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
    return SiteTool(
        "mkdocs", home, routes, suffix, ["/templates/", *patterns], variables, str(config.get("site_url", ""))
    )


def _docusaurus(home: Path, text: str) -> SiteTool:
    route = _literal(re.split(r"\bblog *: *\{", text)[0], "routeBasePath")
    route = f"{'docs' if route is None else route.strip('/')}/".lstrip("/")
    versions = re.findall(r'"([^"/]+)"', _text(home / "versions.json") or "")
    shown = _literal(text, "lastVersion") or next(iter(versions), "current")
    suffix = "/" if _literal(text, "trailingSlash") == "true" else ""
    tool = SiteTool("docusaurus", home, {home / "src/pages": ""}, suffix, ["_*"])
    translations = {
        f"{each.parent.name}/": each for each in home.glob("i18n/*/docusaurus-plugin-content-docs")
    }
    for version in ("current", *versions):
        name = version if version == "current" else f"version-{version}"
        prefix = route + ("" if version == shown else "next/" if version == "current" else f"{version}/")
        tool.routes[home / "docs" if version == "current" else home / "versioned_docs" / name] = prefix
        tool.routes |= {folder / name: language + prefix for language, folder in translations.items()}
    tool.site_url = (_literal(text, "url") or "") + (_literal(text, "baseUrl") or "")
    tool.unreleased = home / "docs" if shown != "current" else None
    return tool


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
    routes = {_folder(home, _literal(text, "srcDir"), "."): ""}
    return SiteTool("vitepress", home, routes, "" if _literal(text, "cleanUrls") == "true" else ".html", [])


def _hugo(home: Path, text: str) -> SiteTool | None:
    config = {
        key.lower(): value for key, value in (settings_in(text, is_toml=True) or settings_in(text)).items()
    }
    content = _folder(home, config.get("contentdir"), "content")
    if not content.is_dir() or not {"baseurl", "title", "theme", "params"} & set(config):
        return None
    language = str(config.get("defaultcontentlanguage", "en"))
    is_prefixed = str(config.get("defaultcontentlanguageinsubdir")).lower() == "true"
    routes = {content / language: f"{language}/" * is_prefixed, content: ""}
    suffix = ".html" if str(config.get("uglyurls")).lower() == "true" else "/"
    variables, site_url = _mapping(config.get("params")), str(config.get("baseurl", ""))
    return SiteTool("hugo", home, routes, suffix, [], variables, site_url, language)


def _mdbook(home: Path, text: str) -> SiteTool:
    source = _mapping(settings_in(text, is_toml=True).get("book")).get("src")
    return SiteTool("mdbook", home, {_folder(home, source, "src"): ""}, ".html", ["/SUMMARY.md"])


def _gitbook(home: Path, text: str) -> SiteTool | None:
    if (home.parent / "book.toml").exists() or (home.parent / "mkdocs.yml").exists():
        return None
    pages = _folder(home, settings_in(text).get("root"), ".")
    variables = settings_in(_text(pages / ".gitbook/vars.yaml") or "")
    return SiteTool("gitbook", home, {pages: ""}, "", ["/SUMMARY.md"], variables)


def _mintlify(home: Path, text: str) -> SiteTool | None:
    with suppress(ValueError, RecursionError):
        if "navigation" in (config := _mapping(json.loads(text))):
            ignored = (_text(home / ".mintignore") or "").splitlines()
            unpublished = ["/snippets/", "/drafts/", "*.draft.mdx", *ignored]
            return SiteTool("mintlify", home, {home: ""}, "", unpublished, _mapping(config.get("variables")))
    return None


_CONFIGS: list[tuple[str, Callable[[Path, str], SiteTool | None]]] = [
    ("mkdocs.yml mkdocs.yaml", _mkdocs),
    ("docusaurus.config.js docusaurus.config.ts docusaurus.config.mjs", _docusaurus),
    ("conf.py", _sphinx),
    (".vitepress/config.ts .vitepress/config.mts .vitepress/config.js .vitepress/config.mjs", _vitepress),
    (
        "hugo.toml hugo.yaml hugo.json config.toml config.yaml"
        " config/_default/hugo.toml config/_default/config.toml",
        _hugo,
    ),
    ("book.toml", _mdbook),
    ("docs.json mint.json", _mintlify),
    (".gitbook.yaml SUMMARY.md", _gitbook),
]
