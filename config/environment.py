"""Typed readers for the environment. An empty value counts as unset, and a bad one is named."""

import math
import os
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from ada_url import URL
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")

SWITCH = dict.fromkeys(["on", "true", "yes", "1"], True) | dict.fromkeys(["off", "false", "no", "0"], False)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def read(name: str, default: T, parse: Callable[[str], T], expected: str) -> T:
    if not text(name):
        return default
    try:
        return parse(text(name))
    except (ValueError, LookupError, OSError):
        # The value is left out, because it may hold a password.
        raise ImproperlyConfigured(f"{name} must be {expected}.") from None


def count(name: str, default: int) -> int:
    return read(name, default, lambda value: int(_at_least_zero(int(value))), "a whole number, 0 or more")


def number(name: str, default: float) -> float:
    return read(name, default, lambda value: _at_least_zero(float(value)), "a number, 0 or more")


def seconds(name: str, default: float) -> float:
    if value := number(name, default):
        return value
    raise ImproperlyConfigured(f"{name} must be a number of seconds above 0.")


def switch(name: str, default: bool = False) -> bool:
    return read(name, default, lambda value: SWITCH[value.lower()], "on or off")


def choice(name: str, default: str, options: list[str]) -> str:
    known = {option.lower(): option for option in options}
    return read(name, default, lambda value: known[value.lower()], f"one of {', '.join(options)}")


def items(name: str, parse: Callable[[str], T], expected: str) -> list[T]:
    def parse_each(value: str) -> list[T]:
        return [parse(item.strip()) for item in value.split(",") if item.strip()]

    return read(name, [], parse_each, f"{expected}, separated by commas")


def url(name: str, schemes: tuple[str, ...] = ("http", "https")) -> str:
    def parse(value: str) -> str:
        parts = urlsplit(value)
        if parts.scheme not in schemes or not (parts.hostname or parts.path) or parts.port == 0:
            raise ValueError
        return value

    return read(name, "", parse, f"an address that starts with {':// or '.join(schemes)}://")


def origin(value: str) -> str:
    """Spelled as a browser spells it in an Origin header."""
    address = URL(value)
    if address.protocol not in ("http:", "https:") or address.href != f"{address.origin}/":
        raise ValueError
    return address.origin


def pair(value: str) -> tuple[str, str]:
    key, setting = value.split("=")
    return key.strip(), setting.strip()


def _at_least_zero(value: float) -> float:
    if not 0 <= value < math.inf:
        raise ValueError
    return value
