"""The settings at the top of a Markdown page, in YAML, TOML or JSON."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from provenance.ingest.readers.decoding import head_of

_HEAD_CHARACTERS = 16_384
_BLOCK = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^\1[ \t]*$", re.S | re.M)
_SETTING = re.compile(r"(?m)^([\w-]+) *[:=] *[\"']?(.*?)[\"']? *$")


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Returns the settings and the rest of the text."""
    if block := _BLOCK.match(text):
        # A malformed block is read line by line, because it may still say that the page is a draft.
        settings = settings_in(block[2], is_toml=block[1] == "+++") or dict(_SETTING.findall(block[2]))
        if settings or not block[2].strip():
            return settings, text[block.end() :]
    if text.startswith("{"):  # Hugo also takes a JSON object on lines of its own
        with suppress(ValueError, RecursionError):
            settings, end = json.JSONDecoder().raw_decode(text)
            if re.match(r"\s*\n\s*\S", text[end : end + 100]):
                return settings, text[end:]
    return {}, text


def settings_in(text: str, *, is_toml: bool = False) -> dict[str, Any]:
    """Parses YAML or TOML, and gives {} if it is malformed. YAML's scalars all stay strings."""
    try:
        values = tomllib.loads(text) if is_toml else yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def settings_of(file: Path) -> dict[str, Any]:
    """A file's front matter, without reading the rest of it."""
    return split_front_matter(head_of(file, _HEAD_CHARACTERS))[0]
