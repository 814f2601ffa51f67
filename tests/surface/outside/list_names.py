"""Prints the public surface of the install that runs it, a fact to a line. No release may lose a line."""

import argparse
import enum
import inspect
import re
from importlib import import_module

from django.core.management import BaseCommand, get_commands, load_command_class
from django.urls import get_resolver

# None stands for all that the module defines.
MODULES = {
    "provenance.errors": ["Refused"],
    "provenance.kinds": ["Kind", "Audience"],
    "provenance.outbound": ["call", "NoReply"],
    "provenance.search": ["Searcher", "Hit"],
    "provenance.search.searcher": ["IndexSearcher"],
    "receipts.blockers": ["Code"],
    "receipts.drafters": ["Drafter", "Brief", "DraftFailed"],
    "receipts.drafters.model": ["ModelDrafter"],
    "receipts.drafters.quoting": ["QuotingDrafter"],
    "receipts.values": None,
    "delivery.channels.protocol": None,
    "delivery.channels.public": None,
    "delivery.channels.chat": None,
}


def arguments(owner, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        yield f"{owner}({each.name}=)" if each.kind == each.KEYWORD_ONLY else f"{owner}({place}: {each.name})"
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"required {owner}({each.name})"
        else:
            yield f"{owner}({each.name}) is optional"


def members(path, value):
    yield path
    if isinstance(value, enum.EnumType):
        yield from (f"{path}.{each.name} = {each.value}" for each in value)
    elif inspect.isclass(value):
        if inspect.isfunction(value.__init__) and not getattr(value, "_is_protocol", False):
            yield from arguments(path, value.__init__)
        for name in dir(value):
            if not name.startswith("_") and not hasattr(Exception, name):
                yield from members(f"{path}.{name}", getattr(value, name))
    elif inspect.isfunction(value):
        yield from arguments(path, value)


def python_names():
    for path, names in MODULES.items():
        module = import_module(path)
        own = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == path]
        for name in names or own:
            if not name.startswith("_"):
                yield from members(f"{path}.{name}", getattr(module, name))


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


def main():
    from delivery.models import Attempt

    states = [f"ledger state {value}" for value, _label in Attempt._meta.get_field("state").choices]
    print(*sorted({*python_names(), *commands(), *routes(get_resolver().url_patterns), *states}), sep="\n")
