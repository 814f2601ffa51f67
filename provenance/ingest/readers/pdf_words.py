"""The words on a PDF's page, with their places and their paint."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any

import numpy
import pypdfium2
from pypdfium2 import raw

Box = tuple[float, float, float, float]  # left, bottom, right, top

_MOST_SLANT = 8  # degrees; a scan is seldom straight


@dataclass(slots=True, eq=False)
class Ink:
    """How one of the page's text objects is painted."""

    text_object: Any  # PDFium's handle
    colours: list[tuple[int, ...]]  # as RGBA: its fill, its outline, both or neither
    size: float  # of its font, in points
    angle: int  # clockwise, in degrees
    is_on_every_page: bool  # marked as a header, a footer or a watermark; PDFium does not say which
    has_own_font: bool
    is_clear: bool  # transparent or only a clip, which OCR's invisible text is not

    @property
    def turns(self) -> int:
        return round(self.angle / 90) % 4

    @property
    def is_slanted(self) -> bool:
        return abs((self.angle + 45) % 90 - 45) > _MOST_SLANT


@dataclass(slots=True, eq=False)
class Word:
    text: str
    box: Box
    origin: tuple[float, float]  # where its baseline starts
    ink: Ink
    follows_space: bool
    pitch: float  # the width of its letters, if they all have the same
    strength: float = 0  # its contrast on the drawn page, out of 255

    @property
    def upright(self) -> tuple[float, float, float]:
        """Its left, baseline and right, with the page turned so that it can be read."""
        (left, bottom, right, top), (x, y) = self.box, self.origin
        return ((left, y, right), (-top, x, -bottom), (-right, -y, -left), (bottom, -x, top))[self.ink.turns]

    @property
    def height(self) -> float:
        """Taken from the font size, as boxes differ between fonts. Bitmap fonts state no real size."""
        left, bottom, right, top = self.box
        measured = right - left if self.ink.turns % 2 else top - bottom
        return 1.15 * self.ink.size if measured < 3 * self.ink.size else measured

    @property
    def core(self) -> Box:
        """The middle of its box, because a cover that fits the letters leaves the edges bare."""
        left, bottom, right, top = self.box
        is_marks = not any(map(str.isalnum, self.text))  # punctuation may miss the middle
        return self.box if is_marks else inset(self.box, (right - left) / 4, (top - bottom) / 4)

    @property
    def can_be_drawn(self) -> bool:
        """A font that the file does not carry may have no stand-in here, and then nothing is drawn."""
        return self.ink.has_own_font or self.text.isascii()


def words_on(page: pypdfium2.PdfPage) -> list[Word]:
    text = page.get_textpage()
    words: list[Word] = []
    handle, box, follows_space = text.raw, raw.FS_RECTF(), False
    ink: Ink | None = None
    x, y = ctypes.c_double(), ctypes.c_double()
    for place in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(handle, place)).replace("\x02", "-")
        if character.isspace() or character == "\x00":
            follows_space = True
            continue
        text_object = raw.FPDFText_GetTextObject(handle, place)
        if ink is None or bytes(text_object) != bytes(ink.text_object):
            ink = _ink(handle, place, text_object)
        raw.FPDFText_GetLooseCharBox(handle, place, box)
        left, bottom, right, top = box.left, box.bottom, box.right, box.top
        last = words[-1] if words and words[-1].ink is ink and not follows_space else None
        if last and left - last.box[2] < max(top - bottom, ink.size) / 2:
            was = last.box
            last.text += character
            last.box = min(left, was[0]), min(bottom, was[1]), max(right, was[2]), max(top, was[3])
            last.pitch = last.pitch if abs(right - left - last.pitch) < 0.06 * (top - bottom) else 0
        else:
            raw.FPDFText_GetCharOrigin(handle, place, x, y)
            origin = x.value, y.value
            words.append(
                Word(character, (left, bottom, right, top), origin, ink, follows_space, right - left)
            )
        follows_space = False
    # Inside a form, PDFium leaves text that has a stated reading, such as a ligature, in the form's units.
    nested = {bytes(each.raw): each for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]) if each.container}
    for word in words:
        if (each := nested.get(bytes(word.ink.text_object))) and not touches(word.box, bounds_of(each)):
            word.box, word.origin = bounds_of(each, word.box), bounds_of(each, word.origin * 2)[:2]
    return words


def _ink(text: Any, place: int, text_object: Any) -> Ink:
    mode, colours = raw.FPDFTextObj_GetTextRenderMode(text_object), []
    # The modes count fill, outline and both, and then the same again with clipping.
    for get_colour, modes in ((raw.FPDFText_GetFillColor, (0, 2)), (raw.FPDFText_GetStrokeColor, (1, 2))):
        parts = [ctypes.c_uint() for _part in "RGBA"]
        if mode % 4 in modes and get_colour(text, place, *parts) and parts[3].value:
            colours.append(tuple(part.value for part in parts))
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, place, matrix)
    angle = round(-math.degrees(math.atan2(matrix.b, matrix.a)))  # of the baseline, which italics leave alone
    marks = (raw.FPDFPageObj_GetMark(text_object, n) for n in range(raw.FPDFPageObj_CountMarks(text_object)))
    is_on_every_page = any(raw.FPDFPageObjMark_GetParamValueType(mark, b"Subtype") for mark in marks)
    has_own_font = raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text_object)) == 1
    size = abs(raw.FPDFText_GetFontSize(text, place)) * math.hypot(matrix.c, matrix.d)
    is_clear = not colours and mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return Ink(text_object, colours, size, angle, is_on_every_page, has_own_font, is_clear)


def bounds_of(each: pypdfium2.PdfObject, part: Box | None = None) -> Box:
    """On the page. An object inside a form is measured in that form's units."""
    box = part or each.get_bounds()
    while each := each.container:
        box = each.get_matrix().on_rect(*box)
    return box


def inset(box: Box, x: float, y: float) -> Box:
    return box[0] + x, box[1] + y, box[2] - x, box[3] - y


def touches(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def is_within(word: Word, box: Box | numpy.ndarray) -> Any:
    """Given an array of the sides of many boxes, it answers for each."""
    left, bottom, right, top = word.box
    x, y = (left + right) / 2, (bottom + top) / 2
    return (box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3])
