"""The rules of a page's style sheets that bear on whether text is seen, and when each applies."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import tinycss2
from cssselect2 import SelectorError, parser
from cssselect2.compiler import CompiledSelector
from lxml.html import HtmlElement

from provenance.ingest.readers.toggles import is_for_shut, names_in, once_opened

Style = dict[str, str]

REVEALING = re.compile(r"display|visibility|opacity|(?:max-)?height|--.*")
_MOST_SHEETS = 50
_LONGEST_SHEET = 4_000_000
_LONGEST_SELECTOR = 2000  # nested rules can make a selector grow exponentially
_BEARS_ON_TEXT = re.compile(
    r"display|visibility|opacity|color|background(?:-color|-image)?|font-size|(?:max-)?height|width|overflow"
    r"|left|top|text-indent|margin-left|transform|transition.*|animation.*|--.*"
)
_WORD = re.compile(r"[^\s,()]+")
_ANY_SCREEN = re.compile(r"(?:only )?(?:all|screen)|not print|")
_NO_SCREEN = re.compile(r"(?:only )?(?:print|speech)\b.*")


@dataclass(frozen=True)
class Rule:
    selector: CompiledSelector
    style: Style
    important: frozenset[str]
    specificity: tuple[int, ...]
    layer: str
    names: frozenset[str]  # from its selector; a rule that shows again must share one
    holds: bool  # false if it applies only after a click, or on some screens


@dataclass(frozen=True)
class _Nesting:
    """What the enclosing blocks give a rule: outer selectors, a layer, and whether it always applies."""

    selectors: tuple[str, ...] = ()
    layer: str = ""
    holds: bool = True

    def under(self, media: str) -> "_Nesting | None":
        queries = [" ".join(each.split()) for each in media.lower().split(",")]
        if all(map(_NO_SCREEN.fullmatch, queries)):
            return None
        return replace(self, holds=self.holds and any(map(_ANY_SCREEN.fullmatch, queries)))

    def within(self, layer: str) -> "_Nesting":
        return replace(self, layer=f"{self.layer}.{layer.strip()}")


def rules_of(page: HtmlElement, read: Callable[[str], str]) -> list[Rule | str]:
    """The page's rules in source order, mixed with the names of layers where they are declared."""
    found: list[Rule | str] = []
    fetched: set[tuple[str, _Nesting]] = set()

    def add(text: str, href: str, nesting: _Nesting) -> None:
        for each in _parsed(text[:_LONGEST_SHEET], nesting):
            if isinstance(each, tuple):
                is_whole = re.match("/|https?:|data:", each[0])
                link(each[0] if is_whole else href[: href.rfind("/") + 1] + each[0], each[1])
            else:
                found.append(each)

    def link(href: str, nesting: _Nesting) -> None:
        if (href, nesting) not in fetched and len(fetched) < _MOST_SHEETS:
            fetched.add((href, nesting))
            add(read(href), href.partition("?")[0], nesting)

    for each in page.xpath("(//style | //link[@href][not(@disabled)])[not(ancestor::template)]"):
        # A sheet that is loaded late is for print, or only preloaded, until its script runs.
        is_late, kinds = "onload" in each.attrib, each.get("rel", "").lower().split()
        if not (nesting := _Nesting().under("" if is_late else each.get("media", ""))):
            continue
        if each.tag == "style":
            add(
                each.text or "",
                "",
                replace(nesting, holds=False) if each.xpath("parent::noscript") else nesting,
            )
        elif ("stylesheet" in kinds and "alternate" not in kinds) or (is_late and each.get("as") == "style"):
            link(each.get("href").strip(), nesting)
    return found


@lru_cache(maxsize=1000)
def inline_style(text: str) -> tuple[Style, frozenset[str]]:
    with suppress(RecursionError):
        return _declared(tinycss2.parse_blocks_contents(text, skip_comments=True))
    return {}, frozenset()


def _declared(nodes: Iterable[Any]) -> tuple[Style, frozenset[str]]:
    style, important = Style(), set()
    for node in nodes:
        if node.type == "declaration" and _BEARS_ON_TEXT.fullmatch(name := _folded(node.name)):
            if node.important:
                important.add(name)
            if node.important or name not in important:
                style[name] = _folded(tinycss2.serialize(node.value).strip())
    return style, frozenset(important)


def _folded(text: str) -> str:
    """In lower case, except for the names of variables, which are case-sensitive."""
    return _WORD.sub(lambda word: word[0] if word[0].startswith("--") else word[0].lower(), text)


@lru_cache(maxsize=2 * _MOST_SHEETS)
def _parsed(sheet: str, nesting: _Nesting) -> list[Rule | str | tuple[str, _Nesting]]:
    """A sheet's rules, layers and imports. Cached, because the pages of a site share their sheets."""
    found: list[Rule | str | tuple[str, _Nesting]] = []
    with suppress(RecursionError):
        found.extend(
            _contents(tinycss2.parse_stylesheet(sheet.lstrip("\ufeff"), skip_comments=True), nesting)
        )
    return found


def _contents(nodes: list[Any], nesting: _Nesting) -> Iterator[Rule | str | tuple[str, _Nesting]]:
    style, important = _declared(nodes)
    for selector in nesting.selectors if style else ():
        # Only the unknown selector is skipped, because a browser may know it and keep the rest of the rule.
        with suppress(SelectorError, NotImplementedError, SyntaxError, MemoryError):
            yield from _rules(next(parser.parse(selector)), style, important, nesting)
    for node in nodes:
        if node.type not in ("qualified-rule", "at-rule"):
            continue
        prelude, inner = tinycss2.serialize(node.prelude).strip(), None
        match getattr(node, "lower_at_keyword", None):
            case None:
                inner = replace(nesting, selectors=_selectors(node.prelude, nesting.selectors))
            case "import":
                yield from _imported(node.prelude, nesting)
            case "media":
                inner = nesting.under(prelude)
            case "layer":
                yield from (nesting.within(name).layer for name in prelude.split(","))
                inner = nesting.within(prelude)
            case "supports" if not prelude.startswith("not"):
                inner = nesting
            case "supports" | "container" | "scope":
                inner = replace(nesting, holds=False)
        if inner and node.content:
            yield from _contents(tinycss2.parse_blocks_contents(node.content), inner)


def _selectors(prelude: list[Any], around: tuple[str, ...]) -> tuple[str, ...]:
    groups = groupby(prelude, lambda token: token == ",")
    own = [tinycss2.serialize(tokens).strip() for is_comma, tokens in groups if not is_comma]
    if around:
        outer = around[0] if len(around) == 1 else f":is({','.join(around)})"
        own = [each.replace("&", outer) if "&" in each else f"{outer} {each}" for each in own]
    return tuple(each if len(each) < _LONGEST_SELECTOR else ":not(*)" for each in own)


def _imported(prelude: list[Any], nesting: _Nesting) -> Iterator[tuple[str, _Nesting]]:
    tokens = [each for each in prelude if each.type != "whitespace"]
    if tokens and tokens[0].type == "function":  # url("…")
        tokens[:1] = [each for each in tokens[0].arguments if each.type == "string"]
    if tokens and tokens[0].type in ("url", "string"):
        rest = [each.serialize() for each in tokens[1:]]
        if rest and rest[0].startswith("layer"):
            nesting = nesting.within(rest.pop(0).removeprefix("layer").strip("()"))
        if inner := nesting.under(" ".join(rest)):
            yield tokens[0].value, inner


def _rules(selector: Any, style: Style, important: frozenset[str], nesting: _Nesting) -> Iterator[Rule]:
    def rule(form: Any, declared: Style, names: frozenset[str], *, holds: bool) -> Rule:
        compiled = CompiledSelector(form)
        return Rule(compiled, declared, important, selector.specificity, nesting.layer, names, holds)

    behind = {name: value for name, value in style.items() if name.startswith("background")}
    if selector.pseudo_element:
        if behind and selector.pseudo_element in ("before", "after"):  # it may be painted behind the text
            yield rule(selector, behind, frozenset(), holds=False)
        return
    holds = nesting.holds and not is_for_shut(selector)
    if holds:
        yield rule(selector, style, names_in(selector), holds=True)
    if behind or any(map(REVEALING.fullmatch, style)):
        if not holds:
            yield rule(selector, style, frozenset(), holds=False)
        for form, names in once_opened(selector):
            yield rule(form, style, names, holds=False)
