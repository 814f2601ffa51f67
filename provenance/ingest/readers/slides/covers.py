"""Which of a shape's paragraphs lie under a filled shape or a picture."""

from collections.abc import Callable
from itertools import chain, compress

import numpy
from pypdfium2 import PdfMatrix

from provenance.ingest.readers.office import Element
from provenance.ingest.readers.slides.letters import letters_of
from provenance.ingest.readers.slides.outlines import Outline, Polygon
from provenance.ingest.readers.slides.shapes import WHOLE, Box, Shape, inverse, number, overlap, plain_text

_MOST_COVERS = 100  # of one shape
_POINT = 12_700  # in the file's units
_TALLEST_PATCH = 60 * _POINT
_DOUBT = 54 * _POINT  # how far an estimate may be out: two lines of large text
_ALL_OVER = numpy.mgrid[0.05:1:0.1, 0.05:1:0.1].reshape(2, -1)


class Cover:
    def __init__(
        self, shape: Shape, outline: Outline | Polygon, opaque_pixels: Callable[[], numpy.ndarray]
    ) -> None:
        self.shape, self._outline, self._opaque_pixels = shape, outline, opaque_pixels
        self.box: Box = shape.placement.on_rect(0, 0, 1, 1)
        width, height = shape.size
        is_strip = outline.name in ("rect", "roundRect") and height < min(width, _TALLEST_PATCH)
        is_label = bool(plain_text(shape.element).strip())
        self._is_patch = is_strip and not is_label
        self._to_picture = inverse(_part(shape, "fillRect")).multiply(_part(shape, "srcRect"))

    def lies_on(self, x: numpy.ndarray, y: numpy.ndarray) -> numpy.ndarray:
        x, y = inverse(self.shape.placement).on_point(x, y)
        under = self._outline.holds(x, y)
        x, y = self._to_picture.on_point(x, y)
        under &= (x >= 0) & (x < 1) & (y >= 0) & (y < 1)
        if under.any():
            pixels = self._opaque_pixels()
            rows, columns = y[under] * pixels.shape[0], x[under] * pixels.shape[1]
            under[under] = pixels[rows.astype(int), columns.astype(int)]
        return under

    def may_lie_on(self, x: numpy.ndarray, y: numpy.ndarray, text_box: Box) -> numpy.ndarray:
        """The letters' places are only estimated, so they could miss a patch on one word or line."""
        left, top, right, bottom = self.box
        middle, doubt = ((left + right) / 2, (top + bottom) / 2), min(3 * (bottom - top), _DOUBT)
        if (
            self._is_patch
            and overlap((*middle, *middle), text_box)
            and self.lies_on(*numpy.array([middle]).T).any()
        ):
            return (left - doubt < x) & (x < right + doubt) & (top - doubt < y) & (y < bottom + doubt)
        return self.lies_on(x, y)


def covered_parts(shape: Shape, covers: list[Cover], master: Element) -> list[Element]:
    """The whole shape, or else its paragraphs that may have a letter under one of the covers."""
    letters = letters_of(shape, master)
    paragraphs = [paragraph for paragraph, points in letters.items() for _point in points]
    x, y = shape.placement.on_point(*numpy.reshape(list(chain(*letters.values())), (-1, 2)).T)
    left, top, right, bottom = shape.placement.on_rect(0, 0, 1, 1)
    reach = x.min(initial=left), y.min(initial=top), x.max(initial=right), y.max(initial=bottom)
    if not (near := [each for each in covers if overlap(each.box, reach)][:_MOST_COVERS]):
        return []
    spots = numpy.any([each.lies_on(*shape.placement.on_point(*_ALL_OVER)) for each in near], axis=0)
    # In SmartArt, columns and vertical writing, the letters may be anywhere.
    if spots.all() or (spots.any() and not letters):
        return [shape.element]
    under = numpy.any([each.may_lie_on(x, y, reach) for each in near], axis=0)
    return list(dict.fromkeys(compress(paragraphs, under)))


def _part(shape: Shape, name: str) -> PdfMatrix:
    """The part of the shape that a picture is fitted to, or the part of the picture that is not cropped."""
    insets = shape.element.findall(f".//{{*}}blipFill//{{*}}{name}")
    left, top, right, bottom = (number(insets, f"@{side}", 0) / WHOLE for side in "ltrb")
    return PdfMatrix().scale(1 - left - right, 1 - top - bottom).translate(left, top)
