"""The settings at the top of a Markdown page, in YAML or TOML."""

import re
import tomllib
from typing import Any

import yaml

_BLOCK = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:[\w\"'#-]|\1))(.*?)^\1[ \t]*$", re.S | re.M)


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    block = _BLOCK.match(text)
    if not block or (block[2].strip() and not re.search(r"^[\w\"'.-]+ *[:=]", block[2], re.M)):
        return {}, text
    # A block with a slip in it may still say that the page is a draft.
    lines = re.findall(r"(?m)^([\w-]+) *[:=] *[\"']?(.*?)[\"']? *$", block[2])
    return settings_in(block[2], is_toml=block[1] == "+++") or dict(lines), text[block.end() :]


def settings_in(text: str, *, is_toml: bool = False) -> dict[str, Any]:
    """Empty if it is not well formed. From YAML it builds nothing but strings, lists and mappings."""
    try:
        values = tomllib.loads(text) if is_toml else yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def is_draft(settings: dict[str, Any]) -> bool:
    said = {
        name.lower(): str(value).lower() for name, value in settings.items() if isinstance(value, str | bool)
    }
    is_held_back = any(said.get(name) in ("true", "yes", "on") for name in ("draft", "hidden", "headless"))
    return is_held_back or said.get("published") in ("false", "no") or said.get("status") == "draft"
