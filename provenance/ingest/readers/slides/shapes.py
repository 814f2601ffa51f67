"""The shapes on a slide: where each one is, and the order in which they are read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from provenance.ingest.readers.office import Element

Box = tuple[float, float, float, float]  # left, top, right, bottom
_DEEPEST = 8


@dataclass(eq=False)
class Shape:
    element: Element
    inherited: list[Element]  # the placeholders that it inherits from, on its layout and its master
    box: Box | None

    @property
    def role(self) -> str:
        placeholder = self.element.find("*/{*}nvPr/{*}ph")
        return "" if placeholder is None else placeholder.get("type", "body")

    def depth(self, paragraph: Element) -> int:
        properties = paragraph.find("{*}pPr")
        return 0 if properties is None else min(int(properties.get("lvl", 0)), _DEEPEST)

    def first_number(self, paragraph: Element) -> int | None:
        """Where its list starts: 0 for bullets, and None for no list."""
        level = f"{{*}}txBody/{{*}}lstStyle/{{*}}lvl{self.depth(paragraph) + 1}pPr"
        for properties in (
            paragraph.find("{*}pPr"),
            *(each.find(level) for each in (self.element, *self.inherited)),
        ):
            for marker in (
                ()
                if properties is None
                else properties.iterchildren("{*}buAutoNum", "{*}buChar", "{*}buNone")
            ):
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
            outer, inner = _box(element), _box(element, "chOff", "chExt")
            for shape in shapes_in(element, inherited_by):
                shape.box = _moved(shape.box, inner, outer) if shape.box and inner and outer else shape.box
                yield shape
        else:
            inherited = inherited_by(element)
            yield Shape(element, inherited, next(filter(None, map(_box, (element, *inherited))), None))


def _box(element: Element, corner: str = "off", size: str = "ext") -> Box | None:
    values: dict[str, str] = {}
    for frame in element.findall("{*}xfrm") + element.findall("*/{*}xfrm"):
        for each in frame.iterchildren(f"{{*}}{corner}", f"{{*}}{size}"):
            values.update(each.attrib)
    return box_of(values) if len(values) == 4 else None


def box_of(values: Mapping[str, str]) -> Box:
    left, top, width, height = (float(values.get(name, 0)) for name in ("x", "y", "cx", "cy"))
    return left, top, left + width, top + height


def _moved(box: Box, inner: Box, outer: Box) -> Box:
    """Converts a box from its group's own coordinates to those around the group."""

    def moved(side: int) -> float:
        start, end = side % 2, side % 2 + 2
        share = (box[side] - inner[start]) / (inner[end] - inner[start] or 1)
        return outer[start] + share * (outer[end] - outer[start])

    return moved(0), moved(1), moved(2), moved(3)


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
