"""What a browser would not show, as far as the page's own attributes and `<style>` elements say."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from provenance.ingest.readers.colours import WHITE, Colour, blends_in, from_hex
from provenance.ingest.readers.widgets import FOR_SCREEN_READERS, LABEL

Style = dict[str, str]

# The usual frameworks' classes, whose style sheets are not fetched
_HIDING = re.compile(rf"(?:is-)?(?:hidden|invisible)|d-none|{FOR_SCREEN_READERS.pattern}", re.I)
_SHOWN_SOMETIMES = re.compile(
    r"(?:\S:|\bd-\w+-)(?:block|flex|grid|inline|table|visible|contents|not-sr-only)"
)
_SIMPLE_SELECTOR = re.compile(r"\w*([.#][\w-]+)")
_NOTHING = re.compile(r"0*\.?0+[a-z%]*")
_TINY = re.compile(rf"{_NOTHING.pattern}|[01]?(?:\.\d+)?p[xt]")
_FAR_OFF = re.compile(r"-\d{4,}[a-z]+|-\d{3}r?em|-999px")
_REVEALING = ("display", "visibility", "opacity", "height", "max-height")
_NAMED_COLOURS = {"white": WHITE, "black": (0, 0, 0)}


class Visibility:
    def __init__(self, page: HtmlElement) -> None:
        self._rules: dict[str, Style] = {}
        self._revealed: set[str] = set()  # by a click, or on some screens
        for sheet in page.iter("style"):
            for selector, style, is_nested in _rules(sheet.text or ""):
                simple = _SIMPLE_SELECTOR.fullmatch(selector)
                if (simple or selector in ("body", "html")) and not (
                    is_nested or sheet.get("media") == "print"
                ):
                    self._rules.setdefault(simple[1] if simple else selector, {}).update(style)
                elif any(name in style for name in _REVEALING) and not _conceals(style):
                    self._revealed.update(re.findall(r"[.#][\w-]+", re.split(r"[\s>+~]", selector)[-1]))

    def hides(self, element: HtmlElement) -> bool:
        attributes = element.attrib
        if not attributes or LABEL in attributes or attributes.get("role") in ("tabpanel", "region"):
            return False
        if attributes.get("hidden", "until-found") != "until-found":
            return True
        if any(map(_HIDING.fullmatch, element.classes)) and not _SHOWN_SOMETIMES.search(element.get("class")):
            return True
        style = self._style(element)
        if _conceals(style):
            return True
        # A container may set these for its spacing or its theme, and its children set their own.
        if not style or not "".join(element.xpath("text() | *[not(@*)]/text()")).strip():
            return False
        return bool(_TINY.fullmatch(style.get("font-size") or "none")) or self._blends_in(element, style)

    def _style(self, element: HtmlElement) -> Style:
        style: Style = {"color": element.get("color", "").lower()} if element.tag == "font" else {}
        if "bgcolor" in element.attrib:
            style["background"] = element.get("bgcolor").lower()
        if self._rules:
            names = [element.tag, *(f".{name}" for name in element.classes), f"#{element.get('id')}"]
            if self._revealed.isdisjoint(names):
                for name in names:
                    style |= self._rules.get(name, {})
        return style | _declarations(element.get("style", ""))

    def _blends_in(self, element: HtmlElement, style: Style) -> bool:
        if style.get("color") == "transparent":
            return not any(
                name.startswith("background") for name in style
            )  # or that shows through the letters
        if (colour := _colour(style.get("color", ""))) is None:
            return False
        for around in (element, *element.iterancestors()):
            if around.tag in ("pre", "code"):  # highlighters set colours here, and the background elsewhere
                return False
            own = self._style(around)
            behind = own.get("background-image") or own.get("background-color") or own.get("background")
            if behind and behind not in ("none", "transparent"):
                return blends_in(colour, _colour(behind))
        return blends_in(colour, WHITE)


def _conceals(style: Style) -> bool:
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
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


def _rules(sheet: str) -> Iterator[tuple[str, Style, bool]]:
    """Each selector with its style, and whether it is inside a condition such as `@media`."""
    depth, pieces = 0, re.split(r"([{}])", re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", sheet))
    for place, piece in enumerate(pieces):
        depth += (piece == "{") - (piece == "}")
        if piece == "}" and place > 2 and pieces[place - 2] == "{":
            style = _declarations(pieces[place - 1])
            for selector in pieces[place - 3].rpartition(";")[2].split(","):
                yield selector.strip(), style, depth > 0


def _declarations(text: str) -> Style:
    pairs = (each.partition(":") for each in text.lower().split(";") if each)
    return {name.strip(): value.removesuffix("!important").strip() for name, _colon, value in pairs}


def _colour(value: str) -> Colour | None:
    if parts := re.fullmatch(r"rgba?\((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3})(?:[, /]+1)?\)", value):
        return tuple(map(int, parts.groups()))
    digits = value.removeprefix("#")
    return _NAMED_COLOURS.get(value) or from_hex(
        re.sub(".", r"\g<0>\g<0>", digits) if len(digits) == 3 else digits
    )
