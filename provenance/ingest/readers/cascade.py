"""Which of a page's rules match an element, and which of them win."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from cssselect2 import ElementWrapper, Matcher
from django.utils.translation import gettext as _
from lxml.html import HtmlElement

from provenance.errors import Refused
from provenance.ingest.readers.style_sheets import Rule, Style, inline_style, rules_of

_STEPS, _STEPS_PER_ELEMENT = 2_000_000, 1000
_MOST_VARIABLES = 20  # in one value, because variables may refer to each other in a circle
_LONGEST_VALUE = 500
_VARIABLE = re.compile(r"var\(\s*(--[^\s,()]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")

Supposing = Callable[[Rule], Iterable[str]]


class _CountedElement(ElementWrapper):
    """Counts the steps between elements: a long selector can take exponentially many on a deep page."""

    def __init__(self, element: HtmlElement, parent: Any, *others: Any, **named: Any) -> None:
        super().__init__(element, parent, *others, **named)
        self._steps: Iterator[int] = (
            parent._steps
            if parent
            else iter(range(_STEPS + _STEPS_PER_ELEMENT * int(element.xpath("count(//*)"))))
        )
        self._step()

    def _step(self) -> None:
        if next(self._steps, None) is None:
            raise Refused(_("Its style sheets are too intricate to tell what they hide."))

    def _along(self, link: str) -> Iterator["_CountedElement"]:
        other = self
        while other := getattr(other, link):
            self._step()
            yield other

    @property
    def ancestors(self) -> Iterator["_CountedElement"]:
        return self._along("parent")

    @property
    def previous_siblings(self) -> Iterator["_CountedElement"]:
        return self._along("previous")


class Cascade:
    """The rules are matched against the page as it is now, even if elements are removed later."""

    def __init__(self, page: HtmlElement, read_sheet: Callable[[str], str]) -> None:
        self._matcher = Matcher()
        self._layers: dict[str, int] = {}
        self._wrapped: dict[HtmlElement, ElementWrapper] = {}
        rules = rules_of(page, read_sheet)
        for rule in rules:
            if isinstance(rule, str):
                self._layers.setdefault(rule, len(self._layers))
            else:
                self._matcher.add_selector(rule.selector, rule)
        if rules:
            self._wrapped = {
                each.etree_element: each for each in _CountedElement.from_html_root(page).iter_subtree()
            }
        self.matching, self._declared = cache(self._matching), cache(self._winners)

    def style(self, element: HtmlElement, supposing: Supposing | None = None) -> Style:
        """`supposing` names the properties to take from each rule that applies only at times."""
        # A click or another screen size may set any variable, on any element around this one.
        assumed = _variables_of if supposing else None
        return self.resolved(self._declared(element, supposing), element, assumed)

    def resolved(self, style: Style, element: HtmlElement, supposing: Supposing | None = None) -> Style:
        return {
            name: self._substituted(value, element, supposing, iter(range(_MOST_VARIABLES)))
            for name, value in style.items()
            if not name.startswith("--")
        }

    def _substituted(
        self, value: str, element: HtmlElement, supposing: Supposing | None, turns: Iterator[int]
    ) -> str:
        """A variable that has no value is left in, because a script or a missing sheet may set it."""
        while len(value) <= _LONGEST_VALUE and (use := _VARIABLE.search(value)):
            if next(turns, None) is None:
                break
            name, found = use.groups()
            around = (element, *element.iterancestors())
            owner = next((each for each in around if name in self._declared(each, supposing)), None)
            if owner is not None:
                # The variables in a variable's value are those of the element that declares it.
                found = self._substituted(self._declared(owner, supposing)[name], owner, supposing, turns)
                if "var(" in found:
                    break
            if found is None:
                break
            value = value.replace(use[0], found.strip()[:_LONGEST_VALUE])
        return value

    def _winners(self, element: HtmlElement, supposing: Supposing | None) -> Style:
        weighed: list[tuple[tuple[Any, ...], str, str]] = []
        for order, rule in enumerate(self.matching(element)):
            layer = self._layers.get(rule.layer, len(self._layers))
            for name in rule.style if rule.holds else supposing(rule) if supposing else ():
                rank = (True, False, -layer) if name in rule.important else (False, False, layer)
                weighed.append(((*rank, rule.specificity, order), name, rule.style[name]))
        own, important = inline_style(element.get("style", ""))
        weighed += [((name in important, True), name, value) for name, value in own.items()]
        return {name: value for _weight, name, value in sorted(weighed)}

    def _matching(self, element: HtmlElement) -> list[Rule]:
        """In the order in which they were written."""
        wrapped = self._wrapped.get(element)
        matches = self._matcher.match(wrapped) if wrapped else []
        return [rule for _specificity, _order, _pseudo, rule in sorted(matches, key=lambda each: each[1])]


def _variables_of(rule: Rule) -> list[str]:
    return [name for name in rule.style if name.startswith("--")]
