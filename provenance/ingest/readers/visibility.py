"""What a browser would not show, as far as the page's own attributes and style sheets say."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache

from django.utils.translation import gettext as _
from lxml.html import HtmlElement
from tinycss2.color4 import Color, parse_color
from w3lib.url import parse_data_uri

from provenance.ingest.readers.cascade import Cascade
from provenance.ingest.readers.colours import WHITE, Colour, blends_in, from_hex
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.style_sheets import REVEALING, Rule, Style, inline_style
from provenance.ingest.readers.widgets import LABEL

# The usual frameworks' classes, whose style sheets may be out of reach
_HIDING = re.compile(r"(?:is-)?(?:hidden|invisible)|d-none", re.I)
_FOR_SCREEN_READERS = re.compile(r"(?:\w+-)?(?:sr-only|visually-?hidden|screen-reader-text)", re.I)
_SHOWN_SOMETIMES = re.compile(
    r"(?:\S:|\bd-\w+-)(?:block|flex|grid|inline|table|visible|contents|not-sr-only)"
)
_NOTHING = re.compile(r"0*\.?0+[a-z%]*")
_TINY = re.compile(rf"{_NOTHING.pattern}|[01]?(?:\.\d+)?p[xt]")
_FAR_OFF = re.compile(r"-\d{4,}[a-z]+|-\d{3}r?em|-999px")
_LONGEST_COLOUR = 100
_LONGEST_ICON_NAME = 80


class Visibility:
    def __init__(self, page: HtmlElement, context: ReadingContext) -> None:
        def read_sheet(href: str) -> str:
            if href.startswith("data:"):
                with suppress(ValueError):
                    return parse_data_uri(href).data.decode(errors="replace")
            sheet = context.read_sheet(href) if context.read_sheet else ""
            if sheet is None:
                context.report(_("A style sheet, which may hide some of the text: %s") % href)
            return sheet or ""

        self._cascade = Cascade(page, read_sheet)
        self._style = cache(self._style_of)

    def hides(self, element: HtmlElement) -> bool:
        attributes = element.attrib
        if LABEL in attributes or attributes.get("role") in ("tabpanel", "region"):
            return False
        if attributes.get("hidden", "until-found") != "until-found":
            return True
        classes = element.get("class", "")
        is_responsive = _SHOWN_SOMETIMES.search(classes)
        if any(map(_HIDING.fullmatch, classes.split())) and not is_responsive:
            return True
        if any(map(_FOR_SCREEN_READERS.fullmatch, classes.split())) and not is_responsive:
            return not _names_an_icon(element)
        style = self._style(element)
        if _conceals(style):
            if not _is_removed(style) and _names_an_icon(element):
                return False
            is_own = _conceals(inline_style(element.get("style", ""))[0])
            return (is_own or not is_responsive) and not self._can_be_shown(element)
        # Size and colour count only where there is text, as children often override their container's.
        if not style or not "".join(element.xpath("text() | *[not(@*)]/text()")).strip():
            return False
        return bool(_TINY.fullmatch(style.get("font-size") or "none")) or self._blends_in(element, style)

    def _can_be_shown(self, element: HtmlElement) -> bool:
        """Whether a click or another screen size could bring in a rule that shows the element again."""
        holding = (rule for rule in self._cascade.matching(element) if rule.holds)
        hiding = {
            name
            for rule in holding
            if _conceals(self._cascade.resolved(rule.style, element))
            for name in rule.names
        }

        def revealing(rule: Rule) -> Iterable[str]:
            counts = not _conceals(rule.style) and not (rule.names and hiding.isdisjoint(rule.names))
            return filter(REVEALING.fullmatch, rule.style if counts else ())

        return not _conceals(self._cascade.style(element, supposing=revealing))

    def _style_of(self, element: HtmlElement) -> Style:
        style: Style = {"color": element.get("color", "").lower()} if element.tag == "font" else {}
        if "bgcolor" in element.attrib:
            style["background"] = element.get("bgcolor").lower()
        return style | self._cascade.style(element)

    def _blends_in(self, element: HtmlElement, style: Style) -> bool:
        if _is_clear(style.get("color", "")):
            # A background may be clipped to transparent letters, and so show them.
            return not any(name.startswith("background") for name in style)
        if (colour := _colour(style.get("color", ""))) is None:
            return False
        for around in (element, *element.iterancestors()):
            if around.tag in ("pre", "code"):  # highlighters set colours here, and the background elsewhere
                return False
            possible = (_background(rule.style) for rule in self._cascade.matching(around) if not rule.holds)
            if not all(blends_in(colour, _colour(each)) for each in possible if each):
                return False
            if behind := _background(self._style(around)):
                return blends_in(colour, _colour(behind))
        return blends_in(colour, WHITE)


def _names_an_icon(element: HtmlElement) -> bool:
    """Whether this text for screen readers is the only text in its table cell, as beside an icon."""
    words, cell = element.text_content(), next(element.iterancestors("td"), None)
    if cell is None or len(words.strip()) > _LONGEST_ICON_NAME:
        return False
    return not any(map(str.isalnum, cell.text_content().replace(words, "", 1)))


def _is_removed(style: Style) -> bool:
    """Whether it is hidden from screen readers as well as from sight."""
    return style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")


def _conceals(style: Style) -> bool:
    if _is_removed(style):
        return True
    if any(name.startswith(("transform", "transition", "animation")) for name in style):
        return False  # it is about to fade or slide in
    sizes = (style.get(name, "") for name in ("height", "max-height", "width"))
    return bool(
        _NOTHING.fullmatch(style.get("opacity", ""))
        or any(
            _FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent", "margin-left")
        )
        or (style.get("overflow") == "hidden" and any(size and _TINY.fullmatch(size) for size in sizes))
    )


def _background(style: Style) -> str:
    layers = (style.get(name, "none") for name in ("background-image", "background-color", "background"))
    return next((each for each in layers if each not in ("none", "0 0") and not _is_clear(each)), "")


def _is_clear(value: str) -> bool:
    return _parsed_colour(value)[1] == 0


def _colour(value: str) -> Colour | None:
    colour, alpha = _parsed_colour(value)
    return colour if alpha == 1 else None


@lru_cache(maxsize=1000)
def _parsed_colour(value: str) -> tuple[Colour | None, float]:
    with suppress(ValueError, NotImplementedError):
        if isinstance(colour := parse_color(value[:_LONGEST_COLOUR]), Color):
            parts = colour.to("srgb").coordinates
            return tuple(round(255 * min(max(part, 0), 1)) for part in parts), colour.alpha
    return from_hex(value), 1  # `bgcolor` and `color` attributes may omit the #
