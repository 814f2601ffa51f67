"""One slide with the layout, master and theme behind it, which decide what can be seen on it."""

from collections.abc import Mapping
from functools import cache, partial
from itertools import pairwise

from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.colours import WHITE, Colour, blends_in, from_hex
from provenance.ingest.readers.office import Element, Parts, links_of, xml_of
from provenance.ingest.readers.slides.covers import Cover, covered_parts
from provenance.ingest.readers.slides.outlines import outline_of
from provenance.ingest.readers.slides.pictures import OPAQUE, Pictures
from provenance.ingest.readers.slides.shapes import (
    ON,
    WHOLE,
    Shape,
    box_of,
    holds,
    number,
    overlap,
    shapes_in,
)

MAX_SHAPES = 2000
_SMALLEST = 200  # hundredths of a point
_FILLS = ("{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}noFill")


def reference(element: Element, name: str = "id") -> str:
    return next((value for key, value in element.attrib.items() if key.endswith(f"}}{name}")), "")


class Deck:
    def __init__(self, parts: Parts, pictures: Pictures, size: Mapping[str, str]) -> None:
        self.parts, self.pictures, self.box = parts, pictures, box_of(size)
        self.xml = cache(lambda name: xml_of(parts, name))
        self.links = cache(lambda name: links_of(parts, name))

    def take(self, name: str) -> Element:
        """Reads a part and forgets it, so that a file cannot multiply its size by repeating a reference."""
        root = xml_of(self.parts, name)
        self.parts.pop(name, None)
        return root


class Slide:
    def __init__(self, deck: Deck, name: str) -> None:
        self.deck, self.root, self.links = deck, deck.take(name), deck.links(name)
        layout = self.links.get("slideLayout", "")
        master = deck.links(layout).get("slideMaster", "")
        self._layers = [self.root, deck.xml(layout), deck.xml(master)]
        self._theme = deck.xml(deck.links(master).get("theme", ""))
        if sum(len(layer.findall(".//{*}cNvPr")) for layer in self._layers) > MAX_SHAPES:
            raise Refused(_("A slide has more than %d shapes.") % MAX_SHAPES)
        self.shapes, *behind = (
            [shape for tree in layer.iterfind("*/{*}spTree") for shape in shapes_in(tree, self._inherited_by)]
            for layer in self._layers
        )
        self._front_to_back = self.shapes[::-1] + [
            each for layer in behind for each in layer[::-1] if not each.role
        ]
        self._background = cache(self._behind)
        self._animated = {each.get("spid") for each in self.root.iterfind("{*}timing//{*}spTgt")}
        self._places = {shape: place for place, shape in enumerate(self.shapes)}
        self._covers = [
            Cover(each, outline, partial(deck.pictures.opaque_pixels, self._picture_in(each)))
            for each in filter(self._may_cover, reversed(self.shapes))
            if (outline := outline_of(each))
        ]

    def shows(self, shape: Shape) -> bool:
        return not _is_hidden(shape) and (not shape.box or overlap(shape.box, self.deck.box))

    def covered(self, shape: Shape) -> list[Element]:
        in_front = [each for each in self._covers if self._places[each.shape] > self._places[shape]]
        has_text = any(each.text or each.attrib for each in shape.element.iter("{*}t", "{*}relIds"))
        return covered_parts(shape, in_front, self._layers[-1]) if in_front and has_text and shape.box else []

    def hides(self, properties: Element, shape: Shape) -> bool:
        """Whether a run with this formatting is tiny, unpainted, or in the colour of what is behind it."""
        if int(properties.get("sz", _SMALLEST)) < _SMALLEST:
            return True
        if properties.find("{*}ln/{*}solidFill") is not None or properties.find("{*}highlight") is not None:
            return False
        if (
            properties.find("{*}noFill") is not None
            or properties.find("{*}solidFill/*/{*}alpha[@val='0']") is not None
        ):
            return True
        colour = self._colour(properties.find("{*}solidFill"))
        if (cell := next(properties.iterancestors("{*}tc"), None)) is not None:  # a table style may fill it
            return blends_in(colour, self._colour(cell.find("{*}tcPr/{*}solidFill")))
        return colour is not None and blends_in(colour, self._background(shape))

    def _may_cover(self, shape: Shape) -> bool:
        """Whether it has a colour or a picture in it, for as long as the slide is shown."""
        is_picture = shape.element.tag.endswith("}pic")
        if shape.role and not is_picture:  # a placeholder that was left empty is drawn only in the editor
            return False
        fill = shape.element.find("{*}blipFill") if is_picture else _fill_of(shape)
        if fill is None or fill.tag.endswith("noFill") or not _is_opaque(fill):
            return False
        is_animated = any(name.get("id") in self._animated for name in _names(shape))
        return bool(shape.box) and not is_animated and not _is_hidden(shape)

    def _picture_in(self, shape: Shape) -> str:
        picture = shape.element.find(".//{*}blipFill/{*}blip")
        return "" if picture is None else self.links.get(reference(picture, "embed"), "")

    def _inherited_by(self, element: Element) -> list[Element]:
        if (own := element.find("*/{*}nvPr/{*}ph")) is None:
            return []
        # A layout's placeholder is matched by its index, and a master's by its type. Each has a default.
        keys = ("idx", "0"), ("type", "body")
        return [
            each.getparent().getparent().getparent()
            for layer, key in zip(self._layers[1:], keys, strict=True)
            for each in layer.iter("{*}ph")
            if each.get(*key) == own.get(*key)
        ]

    def _behind(self, shape: Shape) -> Colour | None:
        for other in self._front_to_back[self._front_to_back.index(shape) :]:
            if other is shape or (shape.box and other.box and overlap(shape.box, other.box)):
                fill = _fill_of(other)
                if fill is not None and not fill.tag.endswith("noFill"):
                    return self._colour(fill) if other is shape or holds(other.box, shape.box) else None
        for layer in self._layers:
            if (background := layer.find("*/{*}bg")) is not None:
                plain = background.find("{*}bgRef[@idx='1001']")
                return self._colour(background.find("*/{*}solidFill") if plain is None else plain)
        return WHITE

    def _colour(self, fill: Element | None) -> Colour | None:
        """None unless it is one plain colour."""
        if fill is None or len(fill) != 1 or len(colour := fill[0]):  # a child would lighten or darken it
            return None
        if colour.tag.endswith("schemeClr"):
            maps = (
                each for layer in self._layers for each in layer.iter("{*}overrideClrMapping", "{*}clrMap")
            )
            name = next((each.get(colour.get("val")) for each in maps), None) or colour.get("val")
            colour = self._theme.find(f".//{{*}}clrScheme/{{*}}{name}/*")
        if colour is None:
            return None
        return (
            WHITE
            if colour.get("val") == "white"
            else from_hex(colour.get("lastClr") or colour.get("val", ""))
        )


def _with_groups(shape: Shape) -> list[Element]:
    return [shape.element, *shape.element.iterancestors("{*}grpSp")]


def _names(shape: Shape) -> list[Element]:
    return [name for each in _with_groups(shape) if (name := each.find("*/{*}cNvPr")) is not None]


def _is_hidden(shape: Shape) -> bool:
    return any(name.get("hidden") in ON for name in _names(shape))


def _is_opaque(fill: Element) -> bool:
    """A gradient is, if any stretch of it is: between two of its colours, or beyond the first or last."""
    if stops := sorted(fill.iterfind("{*}gsLst/{*}gs"), key=lambda stop: number([stop], "@pos", 0)):
        points = [(number([stop], "@pos", 0), _is_opaque(stop)) for stop in stops]
        stretches = pairwise([(0, points[0][1]), *points, (WHOLE, points[-1][1])])
        return any(start < end and first and last for (start, first), (end, last) in stretches)
    alphas = fill.iter("{*}alpha", "{*}alphaModFix")
    return all(number([each], "@val | @amt", WHOLE) >= OPAQUE * WHOLE for each in alphas)


def _fill_of(shape: Shape) -> Element | None:
    if not shape.element.tag.endswith("}sp"):  # a picture, a table or a chart
        return shape.element
    for element in (shape.element, *shape.inherited):
        for properties in element.iterfind("{*}spPr"):
            for fill in properties.iterchildren(*_FILLS, "{*}grpFill"):
                return _fill_of_group(shape) if fill.tag.endswith("grpFill") else fill
    style = shape.element.find("{*}style/{*}fillRef")
    return None if style is None or style.get("idx") == "0" else style


def _fill_of_group(shape: Shape) -> Element | None:
    looks = (look for group in _with_groups(shape) for look in group.iterfind("{*}grpSpPr"))
    return next((fill for look in looks for fill in look.iterchildren(*_FILLS)), None)
