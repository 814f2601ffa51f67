"""What a CSS selector says about things that visitors open and shut, such as tabs and accordions."""

import re
from collections.abc import Iterator
from typing import Any

from cssselect2 import parser

_OPEN = (
    r"(?:\b|_)(?:active|open(?:ed)?|shown?|expanded|selected|current|visible|checked|hover|focus|target)\b"
    r"|\.in$"
)
_IS_OPEN = re.compile(_OPEN, re.I)
_IS_SHUT = re.compile(
    rf"^:not\(.*(?:{_OPEN})|(?:\b|_)(?:closed|collapsed|cloak|no-js|checked|aria-expanded|aria-selected)\b",
    re.I,
)
_FOR_INSIDERS = re.compile(r"admin|staff|agent|employee|member|logged|signed|authenticated", re.I)
_NAMING = (parser.ClassSelector, parser.IDSelector, parser.AttributeSelector)


def names_in(selector: Any) -> frozenset[str]:
    """Its classes, ids and attributes, or its tags if it has none."""
    parts = _parts(selector.parsed_tree)
    return frozenset(map(repr, [each for each in parts if isinstance(each, _NAMING)] or parts))


def is_for_shut(selector: Any) -> bool:
    """Whether it matches only until a click, as `.collapse:not(.show)` does. A lone class never counts."""
    parts = _parts(selector.parsed_tree)
    is_one_class = len(parts) == 1 and isinstance(parts[0], parser.ClassSelector)
    return not is_one_class and any(_IS_SHUT.search(repr(each)) for each in parts)


def once_opened(selector: Any) -> Iterator[tuple[Any, frozenset[str]]]:
    """Yields selectors for what this one would match after a click, each with its `names_in`."""
    tree = selector.parsed_tree
    parts = _parts(tree)
    if any(_IS_OPEN.search(repr(each)) for each in parts):
        opened = parser.Selector(_without_state(tree))
        if names := names_in(opened):
            yield opened, names
    # A script may add any class or attribute, so the rest is assumed, unless it stands for a signed-in user.
    subject = getattr(tree, "right", tree).simple_selectors
    tag = [each for each in subject if isinstance(each, parser.LocalNameSelector)]
    for own in subject:
        others = [repr(each) for each in parts if each is not own and isinstance(each, _NAMING)]
        if isinstance(own, _NAMING) and others and not any(map(_FOR_INSIDERS.search, others)):
            yield parser.Selector(parser.CompoundSelector([*tag, own])), frozenset({repr(own)})


def _parts(tree: Any) -> list[Any]:
    if isinstance(tree, parser.CombinedSelector):
        return _parts(tree.left) + _parts(tree.right)
    return tree.simple_selectors


def _without_state(tree: Any) -> Any:
    if isinstance(tree, parser.CombinedSelector):
        return parser.CombinedSelector(_without_state(tree.left), tree.combinator, _without_state(tree.right))
    return parser.CompoundSelector(
        [each for each in tree.simple_selectors if not _IS_OPEN.search(repr(each))]
    )
