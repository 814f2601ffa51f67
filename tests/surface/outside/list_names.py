"""Prints the public surface of the install that runs it, a name to a line."""

import argparse
import inspect
import re
from contextlib import suppress
from enum import EnumType
from importlib import import_module

from django.core.management import BaseCommand, get_commands, load_command_class
from django.urls import get_resolver

MODULES = [
    "provenance.errors",
    "provenance.kinds",
    "provenance.outbound",
    "provenance.scope",
    "provenance.search",
    "provenance.search.searcher",
    "receipts.blockers",
    "receipts.drafters",
    "receipts.drafters.model",
    "receipts.drafters.quoting",
    "receipts.values",
    "delivery.channels.base",
    "delivery.channels.chat",
    "delivery.channels.protocol",
    "delivery.channels.public",
    "delivery.channels.service",
    "delivery.channels.testing.contract",
    "delivery.channels.testing.faults",
    "delivery.channels.testing.server",
]


def members(value):
    built_in = [name for base in (Exception, str, int) if issubclass(value, base) for name in dir(base)]
    names = {*dir(value), *getattr(value, "__annotations__", ())} - {*built_in}
    return [name for name in names if not name.startswith("_")]


def with_arguments(name, value):
    """`name`, and `name(argument)` for each argument that a caller can pass by keyword."""
    yield name
    with suppress(TypeError, ValueError):  # not callable, or built in
        for each in inspect.signature(value).parameters.values():
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and each.name != "self":
                yield f"{name}({each.name})"


def names_of(name, value):
    if isinstance(value, EnumType):
        yield from (name, *(f"{name}={each.value}" for each in value))
    else:
        yield from with_arguments(name, value)
    for member in members(value) if inspect.isclass(value) else ():
        yield from with_arguments(f"{name}.{member}", getattr(value, member, None))


def python_names(own_only):
    for path in MODULES:
        with suppress(ModuleNotFoundError):  # the first release lacks some
            for name, value in vars(import_module(path)).items():
                is_own = getattr(value, "__module__", "").startswith(path) or path.endswith(".errors")
                if callable(value) and (is_own or not own_only):
                    yield from names_of(f"{path}:{name}", value)


def flags(words, parser, common):
    yield words
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from flags(f"{words} {name}", inner, common)
        elif action.dest not in common:
            for flag in action.option_strings or [f"<{action.dest}>"]:
                yield f"{words} {flag}"
                yield from (f"{words} {flag} {choice}" for choice in action.choices or ())


def commands():
    common = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    for name, app in get_commands().items():
        if app in ("config", "delivery", "provenance", "receipts"):
            yield from flags(
                f"counterfoil {name}", load_command_class(app, name).create_parser("", name), common
            )


def routes(patterns, prefix="/"):
    for each in patterns:
        path = prefix + re.sub("<[^>]*>", "{}", str(each.pattern))
        if not path.startswith("/admin/"):
            yield from routes(each.url_patterns, path) if hasattr(each, "url_patterns") else [path]


def main(own_only):
    from delivery.models import Attempt

    states = [f"ledger state {value}" for value, _label in Attempt._meta.get_field("state").choices]
    print(*python_names(own_only), *commands(), *routes(get_resolver().url_patterns), *states, sep="\n")
