"""The part of its box that a shape is known to fill."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy

from provenance.ingest.readers.office import Element
from provenance.ingest.readers.slides.shapes import WHOLE, Shape, number, stated

_BOXES = re.compile(
    r"rect|(?:round|snip)\w*Rect|wedge(?:Round)?RectCallout|(?:border|accentBorder)Callout\d|actionButton\w+"
    r"|flowChart(?:Alternate|Predefined)?Process|bevel|foldedCorner|plaque"
)
_ELLIPSES = re.compile(r"ellipse|wedgeEllipseCallout|flowChartConnector|smileyFace")
_AROUND_A_DIAMOND = re.compile(r"diamond|flowChartDecision|(?:hexa|octa|deca|dodeca)gon")
_STARS = re.compile(r"star\d+")
_STAR_MIDDLE = 0.25  # the share of its width that lies between a star's points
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


def outline_of(shape: Shape) -> Outline | None:
    """None if no part of its box is surely filled."""
    looks = (look for each in (shape.element, *shape.inherited) for look in each.iterfind("{*}spPr"))
    stated_outlines = (each for look in looks for each in look.iterchildren("{*}prstGeom", "{*}custGeom"))
    geometry = next(stated_outlines, None)
    if geometry is None or _is_drawn_as_a_box(geometry):
        return Outline("", numpy.maximum)
    name = geometry.get("prst", "")
    if _BOXES.fullmatch(name):
        return Outline(name, numpy.maximum)
    if _ELLIPSES.fullmatch(name):
        return Outline(name, numpy.hypot)
    if _AROUND_A_DIAMOND.fullmatch(name):
        return Outline(name, numpy.add)
    if _STARS.fullmatch(name):
        return Outline(name, numpy.hypot, reach=_STAR_MIDDLE)
    if name == "donut":
        return _hollow(shape, geometry, numpy.hypot, usual_rim=25_000)
    if name == "frame":
        return _hollow(shape, geometry, numpy.maximum, usual_rim=12_500)
    return None


def _hollow(shape: Shape, geometry: Element, from_middle: numpy.ufunc, usual_rim: int) -> Outline | None:
    """None if the rim's thickness is a formula and not a number."""
    thickness = _THICKNESS.fullmatch(stated([geometry], ".//@fmla") or f"val {usual_rim}")
    if not thickness:
        return None
    rim = min(shape.size) * int(thickness[1]) / WHOLE
    width, height = shape.size
    return Outline(geometry.get("prst"), from_middle, hole=(1 - 2 * rim / width, 1 - 2 * rim / height))


def _is_drawn_as_a_box(geometry: Element) -> bool:
    """Some programs export every rectangle as a freeform."""
    paths = geometry.findall("{*}pathLst/{*}path")
    if len(paths) != 1 or paths[0].get("fill") == "none":
        return False
    width, height = number(paths, "@w", 0), number(paths, "@h", 0)
    points = {(each.get("x"), each.get("y")) for each in paths[0].iter("{*}pt")}
    corners = {(str(x), str(y)) for x in (0, width) for y in (0, height)}
    return (
        points == corners and next(paths[0].iter("{*}arcTo", "{*}cubicBezTo", "{*}quadBezTo"), None) is None
    )
