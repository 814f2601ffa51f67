"""The shapes on a slide: where each one is, and the order in which they are read."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from pypdfium2 import PdfMatrix

from provenance.ingest.readers.office import Element

Box = tuple[float, float, float, float]  # left, top, right, bottom
ON, OFF = ("1", "true"), ("0", "false")
WHOLE = 100_000  # 100%, as the file writes it
_DEEPEST = 8
_NOWHERE = PdfMatrix(0, 0, 0, 0)
_NAMESPACES = {"a": "http://schemas.openxmlformats.org/drawingml/2006/main"}


def stated(elements: list[Element], path: str) -> str:
    """The first value that any of them has at this XPath."""
    return next((value for each in elements for value in each.xpath(path, namespaces=_NAMESPACES)), "")


def number(elements: list[Element], path: str, usual: int) -> int:
    return int(value) if (value := stated(elements, path)).removeprefix("-").isdecimal() else usual


def plain_text(element: Element) -> str:
    parts = element.iter("{*}t", "{*}br", "{*}p")
    return "".join((each.text or "") if each.tag.endswith("}t") else "\n" for each in parts).removeprefix(
        "\n"
    )


@dataclass(eq=False)
class Shape:
    element: Element
    inherited: list[Element]  # the placeholders that it inherits from, on its layout and its master
    placement: PdfMatrix  # takes a point of the unit square to its place on the slide

    @cached_property
    def box(self) -> Box | None:
        return self.placement.on_rect(0, 0, 1, 1) if any(self.size) else None

    @cached_property
    def size(self) -> tuple[float, float]:
        a, b, c, d, _x, _y = self.placement.get()
        return math.hypot(a, b), math.hypot(c, d)

    @property
    def role(self) -> str:
        placeholder = self.element.find("*/{*}nvPr/{*}ph")
        return "" if placeholder is None else placeholder.get("type", "body")

    def share_of(self, x: float, y: float) -> tuple[float, float]:
        """Where a point of its text lies in the unit square. Text is not mirrored with its shape."""
        a, b, c, d, _x, _y = self.placement.get()
        return 1 - x / self.size[0] if a * d < b * c else x / self.size[0], y / self.size[1]

    def depth(self, paragraph: Element) -> int:
        properties = paragraph.find("{*}pPr")
        return 0 if properties is None else min(int(properties.get("lvl", 0)), _DEEPEST)

    def formats(self, paragraph: Element, master_styles: Iterable[Element] = ()) -> list[Element]:
        """Its own formatting, and then what it inherits."""
        own = (style for each in (self.element, *self.inherited) for style in each.iterfind("*/{*}lstStyle"))
        level = f"{{*}}lvl{self.depth(paragraph) + 1}pPr"
        inherited = (found for style in (*own, *master_styles) for found in style.iterfind(level))
        return [*paragraph.iterfind("{*}pPr"), *inherited]

    def first_number(self, paragraph: Element) -> int | None:
        """Where its list starts: 0 for bullets, and None for no list."""
        for properties in self.formats(paragraph):
            for marker in properties.iterchildren("{*}buAutoNum", "{*}buChar", "{*}buNone"):
                if marker.tag.endswith("buNone"):
                    return None
                return int(marker.get("startAt", 1)) if marker.tag.endswith("buAutoNum") else 0
        return 0 if self.role in ("body", "obj") else None


def shapes_in(group: Element, inherited_by: Callable[[Element], list[Element]]) -> Iterator[Shape]:
    """From the back to the front."""
    for element in group.iterchildren(
        "{*}sp", "{*}pic", "{*}graphicFrame", "{*}grpSp", "{*}AlternateContent"
    ):
        if element.tag.endswith("AlternateContent"):
            yield from shapes_in(element[0], inherited_by)
        elif element.tag.endswith("grpSp"):
            outer, inner = _placement(element), _placement(element, "chOff", "chExt")
            for shape in shapes_in(element, inherited_by):
                if inner and outer:
                    shape.placement = shape.placement.multiply(inverse(inner)).multiply(outer)
                yield shape
        else:
            inherited = inherited_by(element)
            placements = filter(None, map(_placement, (element, *inherited)))
            yield Shape(element, inherited, next(placements, _NOWHERE))


def _placement(element: Element, corner: str = "off", size: str = "ext") -> PdfMatrix | None:
    values: dict[str, str] = {}
    for frame in element.findall("{*}xfrm") + element.findall("*/{*}xfrm"):
        values.update(frame.attrib if corner == "off" else {})  # a group's own coordinates are not turned
        for each in frame.iterchildren(f"{{*}}{corner}", f"{{*}}{size}"):
            values.update(each.attrib)
    if not values.keys() >= {"x", "y", "cx", "cy"}:
        return None
    left, top, right, bottom = box_of(values)
    return (
        PdfMatrix()
        .translate(-0.5, -0.5)
        .mirror(values.get("flipH") in ON, values.get("flipV") in ON)
        .scale(right - left or 1, bottom - top or 1)
        .rotate(int(values.get("rot", 0)) / 60_000, ccw=True)
        .translate((left + right) / 2, (top + bottom) / 2)
    )


def inverse(matrix: PdfMatrix) -> PdfMatrix:
    a, b, c, d, e, f = matrix.get()
    area = a * d - b * c or 1
    return PdfMatrix().translate(-e, -f).multiply(PdfMatrix(d / area, -b / area, -c / area, a / area))


def box_of(values: Mapping[str, str]) -> Box:
    left, top, width, height = (float(values.get(name, 0)) for name in ("x", "y", "cx", "cy"))
    return left, top, left + width, top + height


def overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def holds(outer: Box | None, inner: Box | None) -> bool:
    return bool(
        outer and inner and all(outer[n] <= inner[n] and inner[n + 2] <= outer[n + 2] for n in (0, 1))
    )


def in_reading_order(shapes: list[Shape]) -> Iterator[Shape | list[list[Shape]]]:
    """Top to bottom, but column by column where rows line up, so that a label stays with its text.

    A full grid is yielded as a list of rows, to be written as a table.
    """
    boxes = {shape: shape.box for shape in shapes if shape.box}
    for count, alike in groupby(_bands(boxes, 1), lambda row: len(_bands(row, 0))):
        rows = list(alike)
        if count > 1 and len(rows) > 2 and all(len(row) == count for row in rows):
            yield [sorted(row, key=boxes.__getitem__) for row in rows]
            continue
        part = {shape: box for row in rows for shape, box in row.items()}
        for column in _bands(part, 0) if count > 1 else [part]:
            yield from sorted(column, key=lambda shape: (boxes[shape][1], boxes[shape][0]))
    yield from (shape for shape in shapes if not shape.box)


def _bands(boxes: dict[Shape, Box], axis: int) -> list[dict[Shape, Box]]:
    """Split at each gap along the axis: 0 gives columns, and 1 gives rows."""
    bands: list[dict[Shape, Box]] = []
    reach = float("-inf")
    for shape, box in sorted(boxes.items(), key=lambda each: each[1][axis]):
        if box[axis] >= reach:
            bands.append({})
        bands[-1][shape] = box
        reach = max(reach, box[axis + 2] - (box[axis + 2] - box[axis]) / 10)  # boxes often overlap a little
    return bands
