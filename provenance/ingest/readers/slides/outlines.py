"""The part of its box that a shape fills."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy

from provenance.ingest.readers.office import Element
from provenance.ingest.readers.slides.shapes import WHOLE, Shape, stated

_BOXES = re.compile(
    r"rect|(?:round|snip)\w*Rect|wedge(?:Round)?RectCallout|(?:border|accentBorder)Callout\d|actionButton\w+"
    r"|flowChart(?:Alternate|Predefined)?Process|bevel|foldedCorner|plaque"
)
_ELLIPSES = re.compile(r"ellipse|wedgeEllipseCallout|flowChartConnector|smileyFace")
_TRIANGLES = {"triangle": [(0.5, 0), (1, 1), (0, 1)], "rtTriangle": [(0, 0), (1, 1), (0, 1)]}
_OPEN = re.compile(
    r"halfFrame|corner|moon|(?:block)?arc|line.*|.*(?:brace|bracket|connector\d|circular|curved|uturn|bent).*",
    re.IGNORECASE,
)
_STARS = re.compile(r"star\d+")
_STAR_MIDDLE = 0.25  # the share of its width that lies between a star's points
_MOST_CORNERS = 200  # of a freeform that is traced
_THICKNESS = re.compile(r"\s*val\s+(\d{1,9})\s*")


@dataclass(frozen=True)
class Outline:
    name: str
    from_middle: Callable[[numpy.ndarray, numpy.ndarray], numpy.ndarray]
    reach: float = 1
    hole: tuple[float, float] = (0, 0)  # as shares of the width and the height

    def holds(self, x: numpy.ndarray, y: numpy.ndarray) -> numpy.ndarray:
        """Which of these points of the unit square are inside it."""
        across, down = abs(2 * x - 1), abs(2 * y - 1)
        inside = self.from_middle(across, down) <= self.reach
        if min(self.hole) > 0:
            inside &= self.from_middle(across / self.hole[0], down / self.hole[1]) >= 1
        return inside


@dataclass(frozen=True)
class Polygon:
    rings: list[numpy.ndarray]  # the corners of each closed line; one inside another is a hole
    name: str = ""

    def holds(self, x: numpy.ndarray, y: numpy.ndarray) -> numpy.ndarray:
        """A point is inside if a line from it to the right crosses an odd number of edges."""
        inside = numpy.zeros(x.shape, bool)
        for ring in self.rings:
            for (x1, y1), (x2, y2) in zip(ring, numpy.roll(ring, 1, axis=0), strict=True):
                if y1 != y2:
                    inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        return inside


def outline_of(shape: Shape) -> Outline | Polygon | None:
    """None if it is only a rim. One that cannot be traced is taken to fill the diamond in its box."""
    looks = (look for each in (shape.element, *shape.inherited) for look in each.iterfind("{*}spPr"))
    stated_outlines = (each for look in looks for each in look.iterchildren("{*}prstGeom", "{*}custGeom"))
    geometry = next(stated_outlines, None)
    if geometry is None:
        return Outline("", numpy.maximum)
    name = geometry.get("prst", "")
    if _BOXES.fullmatch(name):
        return Outline(name, numpy.maximum)
    if _ELLIPSES.fullmatch(name):
        return Outline(name, numpy.hypot)
    if name in _TRIANGLES:
        return Polygon([numpy.array(_TRIANGLES[name])])
    if _STARS.fullmatch(name):
        return Outline(name, numpy.hypot, reach=_STAR_MIDDLE)
    if name == "donut":
        return _hollow(shape, geometry, numpy.hypot, usual_rim=25_000)
    if name == "frame":
        return _hollow(shape, geometry, numpy.maximum, usual_rim=12_500)
    return None if _OPEN.fullmatch(name) else _traced(geometry) or Outline(name, numpy.add)


def _hollow(shape: Shape, geometry: Element, from_middle: numpy.ufunc, usual_rim: int) -> Outline | None:
    """None if the rim's thickness is a formula and not a number."""
    thickness = _THICKNESS.fullmatch(stated([geometry], ".//@fmla") or f"val {usual_rim}")
    if not thickness:
        return None
    rim = min(shape.size) * int(thickness[1]) / WHOLE
    width, height = shape.size
    return Outline(geometry.get("prst"), from_middle, hole=(1 - 2 * rim / width, 1 - 2 * rim / height))


def _traced(geometry: Element) -> Polygon | None:
    """A freeform's filled paths, with curves taken through their control points. None if in doubt."""
    paths = geometry.findall("{*}pathLst/{*}path")
    if not paths or len(geometry.findall(".//{*}pt")) > _MOST_CORNERS or geometry.findall(".//{*}arcTo"):
        return None
    rings: list[list[tuple[float, float]]] = []
    try:
        for path in (each for each in paths if each.get("fill") != "none"):
            width, height = int(path.get("w", "")), int(path.get("h", ""))
            for point in path.iter("{*}pt"):
                if not rings or point.getparent().tag.endswith("moveTo"):
                    rings.append([])
                rings[-1].append((int(point.get("x", "")) / width, int(point.get("y", "")) / height))
    except (ValueError, ArithmeticError):  # a place may be the name of a formula
        return None
    return Polygon(list(map(numpy.array, rings)))
