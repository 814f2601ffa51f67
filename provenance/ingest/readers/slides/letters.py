"""Where a shape's letters fall. The file does not say, so it is estimated from their number and size."""

import textwrap
from collections.abc import Iterator
from itertools import accumulate

from rich.cells import cell_len

from provenance.ingest.readers.office import Element
from provenance.ingest.readers.slides.shapes import WHOLE, Box, Shape, number, plain_text, stated

Point = tuple[float, float]
Letters = dict[Element, list[Point]]  # by paragraph

_HUNDREDTH = 127  # of a point, in the file's units
_LETTER, _LINE = 0.47, 1.2  # a narrow letter's width and a line's height, as shares of the font size
_ENDLESS = 20_000  # more letters than a slide can show
_SHARE_BEFORE = {"ctr": 0.5, "r": 1, "b": 1}  # of the spare room, by alignment
_MASTER_STYLES = {"title": "titleStyle", "ctrTitle": "titleStyle", "": "otherStyle"}


def letters_of(shape: Shape, master: Element) -> Letters:
    """The middles of its letters, as shares of its width and height. Empty if they cannot be placed."""
    if len(plain_text(shape.element)) > _ENDLESS:
        return {}
    styles = master.findall(f"*/{{*}}{_MASTER_STYLES.get(shape.role, 'bodyStyle')}")
    letters: Letters = {}
    for body, settings, box in _bodies(shape):
        if stated(settings, "@vert") not in ("", "horz") or number(settings, "@numCol", 1) > 1:
            return {}
        letters |= _laid_out(body, settings, box, shape, styles)
    return letters


def _bodies(shape: Shape) -> Iterator[tuple[Element, list[Element], Box]]:
    """The shape's text or each cell's, with its settings and its box."""
    for body in shape.element.iterfind("{*}txBody"):
        settings = [found for each in (shape.element, *shape.inherited) for found in each.iter("{*}bodyPr")]
        yield body, settings, (0, 0, *shape.size)
    rows = list(shape.element.iter("{*}tr"))
    lefts = [0, *accumulate(int(each.get("w", 0)) for each in shape.element.iter("{*}gridCol"))]
    tops = [0, *accumulate(int(row.get("h", 0)) for row in rows)]
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.findall("{*}tc")[: len(lefts)]):
            right = lefts[min(across + int(cell.get("gridSpan", 1)), len(lefts) - 1)]
            bottom = tops[min(down + int(cell.get("rowSpan", 1)), len(rows))]
            yield cell, cell.findall("{*}tcPr"), (lefts[across], tops[down], right, bottom)


def _laid_out(
    body: Element, settings: list[Element], box: Box, shape: Shape, styles: list[Element]
) -> Letters:
    left, top = box[0] + number(settings, "@lIns", 91_440), box[1] + number(settings, "@tIns", 45_720)
    right, bottom = box[2] - number(settings, "@rIns", 91_440), box[3] - number(settings, "@bIns", 45_720)
    shrunk = number(settings[:1], "a:normAutofit/@fontScale", WHOLE) / WHOLE
    squeezed = number(settings[:1], "a:normAutofit/@lnSpcReduction", 0)
    letters: Letters = {}
    for paragraph in body.iter("{*}p"):
        formats = shape.formats(paragraph, styles)
        size = number([paragraph, *formats], ".//@sz", 1800) * _HUNDREDTH * shrunk
        step = size * _LINE * (number(formats, "a:lnSpc/a:spcPct/@val", WHOLE) - squeezed) / WHOLE
        step = number(formats, "a:lnSpc/a:spcPts/@val", 0) * _HUNDREDTH or step
        if letters:
            top += _space(formats, "spcBef", size)
        start, width = left + number(formats, "@marL", 0), max(size * _LETTER, 1)
        room = _ENDLESS if stated(settings, "@wrap") == "none" else int((right - start) / width)
        letters[paragraph] = []
        for line in _lines(paragraph, max(room, 1)):
            x = start + (right - start - len(line) * width) * _SHARE_BEFORE.get(stated(formats, "@algn"), 0)
            places = (place + 0.5 for place, letter in enumerate(line) if not letter.isspace())
            letters[paragraph] += [(x + place * width, top + step / 2) for place in places]
            top += step
        top += _space(formats, "spcAft", size)
    down = (bottom - top) * _SHARE_BEFORE.get(stated(settings, "@anchor"), 0)
    return {
        paragraph: [shape.share_of(x, y + down) for x, y in points] for paragraph, points in letters.items()
    }


def _space(formats: list[Element], side: str, size: float) -> float:
    spaces = [found for each in formats for found in each.iterfind(f"{{*}}{side}")][:1]
    return number(spaces, "a:spcPts/@val", 0) * _HUNDREDTH + number(spaces, "a:spcPct/@val", 0) / WHOLE * size


def _lines(paragraph: Element, room: int) -> list[str]:
    """A wide letter, such as a kanji, is written twice."""
    parts = plain_text(paragraph).expandtabs().split("\n")
    parts = ["".join(letter * cell_len(letter) for letter in part) for part in parts]
    return [line for part in parts for line in textwrap.wrap(part, room) or [""]]
