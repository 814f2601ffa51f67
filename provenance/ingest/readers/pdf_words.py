"""The words on a PDF's page, and which of them a reader sees. The page is drawn to find that out."""

import ctypes
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy
import pypdfium2
from pypdfium2 import raw

from provenance.ingest.readers.colours import LEAST_CONTRAST, contrast

Box = tuple[float, float, float, float]  # left, bottom, right, top

_SMALLEST = 2  # points
_ASIDE = 4096  # points
_MOST_PIXELS = 2000  # along the longer side
_MOST_COVERS = 100
_MOST_SLANT = 8  # degrees; a scan is seldom straight
_FAINT = 100  # a contrast, out of 255, below which large text is a stamp
_LEAST_MARK = 20  # the contrast of faint print in a scan that is drawn small
_WHITE_PAPER, _ODD_PAPER = (255, 255, 255, 255), (255, 0, 255, 255)


@dataclass(slots=True, eq=False)
class Ink:
    """How one of the page's text objects is painted."""

    text_object: Any  # PDFium's handle
    colours: list[tuple[int, ...]]  # as RGBA: its fill, its outline, both or neither
    size: float  # of its font, in points
    angle: int  # clockwise, in degrees
    is_on_every_page: bool  # marked as a header, a footer or a watermark; PDFium does not say which
    has_own_font: bool

    @property
    def turns(self) -> int:
        return round(self.angle / 90) % 4

    @property
    def is_slanted(self) -> bool:
        return abs((self.angle + 45) % 90 - 45) > _MOST_SLANT


@dataclass(slots=True)
class Word:
    text: str
    box: Box
    origin: tuple[float, float]  # where its baseline starts
    ink: Ink
    follows_space: bool
    pitch: float  # the width of its letters, if they all have the same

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
    def can_be_drawn(self) -> bool:
        """A font that the file does not carry may have no stand-in here, and then nothing is drawn."""
        return self.ink.has_own_font or self.text.isascii()


class _Drawing:
    def __init__(self, page: pypdfium2.PdfPage, without: Collection[Any] = ()) -> None:
        """`without` some objects, it is drawn on odd paper. So only what lies over them looks the same."""
        page.set_rotation(0)
        self._left, _bottom, _right, self._top = page.get_bbox()
        self._scale = min(1, _MOST_PIXELS / max(page.get_size()))
        for each in without:
            raw.FPDFPageObj_SetIsActive(each, False)
        paper = _ODD_PAPER if without else _WHITE_PAPER
        bitmap = page.render(self._scale, rev_byteorder=True, may_draw_forms=False, fill_color=paper)
        for each in without:
            raw.FPDFPageObj_SetIsActive(each, True)
        self._pixels = bitmap.to_numpy()

    def around(self, word: Word) -> numpy.ndarray:
        left, bottom, right, top = word.box
        rows = _span(self._top - top, self._top - bottom, word.height, self._scale)
        columns = _span(left - self._left, right - self._left, word.height, self._scale)
        return self._pixels[rows, columns, :3]

    def across(self, word: Word) -> numpy.ndarray:
        """The middle of its box, because a cover that fits the letters leaves the edges bare."""
        patch = self.around(word)
        if not any(map(str.isalnum, word.text)):  # punctuation may miss the middle
            return patch
        rows, columns = (slice(size // 4, size - size // 4) for size in patch.shape[:2])
        return patch[rows, columns]


def words_of(page: pypdfium2.PdfPage) -> tuple[list[Word], list[Word]]:
    """Returns the visible words, and those that are hidden or part of a watermark."""
    words = _words(page.get_textpage())
    seen = _seen(words, page)
    shown = set(map(id, seen))
    unseen = [word for word in words if id(word) not in shown]
    # PDFium drops a letter drawn over the same letter, taking it for fake bold. So hidden text or a shadow
    # can remove letters from the visible text over it, and the page is read again with it switched off.
    if not (doubtful := {word.ink for word in unseen if not word.ink.is_slanted}):
        return seen, unseen
    switched_off = [word for word in seen if word.ink in doubtful]
    seen = _seen_after_switching(doubtful, page, on=False)
    if lost := _without_copies(switched_off, seen):  # no shadow, but a line that is partly hidden
        seen = _seen_after_switching({word.ink for word in lost}, page, on=True)
    return seen, _without_copies(unseen, seen)


def _seen_after_switching(inks: set[Ink], page: pypdfium2.PdfPage, *, on: bool) -> list[Word]:
    """Text that is off is also moved aside, because PDFium would still drop a copy of it in its place."""
    shift = -_ASIDE if on else _ASIDE
    for ink in inks:
        raw.FPDFPageObj_SetIsActive(ink.text_object, on)
        raw.FPDFPageObj_Transform(ink.text_object, 1, 0, 0, 1, shift, shift)
    return _seen(_words(page.get_textpage()), page)


def _without_copies(words: list[Word], seen: list[Word]) -> list[Word]:
    """Leaves out each word that is also seen in its place, as a shadow's words are."""
    boxes = defaultdict(list)
    for word in seen:
        boxes[word.text].append(word.box)
    return [word for word in words if not any(_is_within(word, box) for box in boxes[word.text])]


def _seen(words: list[Word], page: pypdfium2.PdfPage) -> list[Word]:
    left, bottom, right, top = edges = page.get_bbox()
    middle = left, bottom + (top - bottom) / 6, right, top - (top - bottom) / 6
    level = [
        word
        for word in words
        if _touches(word.box, edges)
        and not word.ink.is_slanted
        and not (word.ink.is_on_every_page and _is_within(word, middle))
    ]
    covers = _covers(page)
    painted = [
        word
        for word in level
        if word.ink.colours
        and max(word.height, word.pitch) >= _SMALLEST
        and not any(_is_within(word, box) for box in covers.get(bytes(word.ink.text_object), ()))
    ]
    seen = _standing_out(painted, page) if painted else []
    if 2 * len(seen) < len(level):
        shown = set(map(id, seen + _scanned([word for word in level if not word.ink.colours], page)))
        seen = [word for word in level if id(word) in shown]
    # Text at a right angle to most of the page is a stamp in the margin.
    turns = Counter(word.ink.turns for word in seen).most_common(1)
    return [word for word in seen if word.ink.turns == turns[0][0]]


def _words(text: pypdfium2.PdfTextPage) -> list[Word]:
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
    return Ink(text_object, colours, size, angle, is_on_every_page, has_own_font)


def _standing_out(words: list[Word], page: pypdfium2.PdfPage) -> list[Word]:
    """The words that show on the rendered page: not white on white, painted over or clipped."""
    drawn, usual_height = _Drawing(page), median(word.height for word in words)

    def stands_out(word: Word) -> bool:
        patch = drawn.around(word)
        if not patch.size:
            return True
        if (patch == patch[0, 0]).all() and word.can_be_drawn:
            return False
        return _contrast(word, patch) >= (_FAINT if word.height > 2 * usual_height else LEAST_CONTRAST)

    return _not_covered(list(filter(stands_out, words)), page, drawn)


def _not_covered(words: list[Word], page: pypdfium2.PdfPage, drawn: _Drawing) -> list[Word]:
    """A cover may be transparent, so the page is drawn again without the words under it, and compared."""
    over = _drawn_over(words, page)
    if not over:
        return words
    bare = _Drawing(page, without=[ink.text_object for ink in {words[place].ink for place in over}])
    return [
        word
        for place, word in enumerate(words)
        if place not in over or (drawn.across(word) != bare.across(word)).any()
    ]


def _drawn_over(words: list[Word], page: pypdfium2.PdfPage) -> set[int]:
    """The places in the list of the words that a picture, a filled shape or an annotation is drawn over."""
    boxes: list[Box] = []
    earlier: dict[bytes, int] = {}  # by text object, how many of the boxes are drawn before it
    for each in page.get_objects():
        if each.type == raw.FPDF_PAGEOBJ_TEXT:
            earlier[bytes(each.raw)] = len(boxes)
        elif each.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING) or _is_filled(each):
            boxes.append(_bounds(each))
    sides = numpy.reshape([*boxes, *_annotations(page)], (-1, 4)).T
    return {
        place
        for place, word in enumerate(words)
        if _is_within(word, sides[:, earlier.get(bytes(word.ink.text_object), 0) :]).any()
    }


def _annotations(page: pypdfium2.PdfPage) -> Iterator[Box]:
    """A PDF viewer saves a pasted picture or box as an annotation."""
    for place in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, place), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind != raw.FPDF_ANNOT_LINK:
            yield box.left, box.bottom, box.right, box.top


def _scanned(words: list[Word], page: pypdfium2.PdfPage) -> list[Word]:
    """OCR writes unpainted words on a picture. Each counts if that picture shows there, with marks in it."""
    pictures = {each: _bounds(each) for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])}
    # The scan is the lowest picture. Any other may have been pasted over it.
    scans = [next((each for each, box in pictures.items() if _is_within(word, box)), None) for word in words]
    if not any(scans):
        return []
    drawn, bare = _Drawing(page), _Drawing(page, set(filter(None, scans)))

    def shows(word: Word) -> bool:
        patch = drawn.across(word)
        return (patch != bare.across(word)).any() and numpy.ptp(patch, axis=(0, 1)).max() >= _LEAST_MARK

    return [word for word, scan in zip(words, scans, strict=True) if scan and shows(word)]


def _span(start: float, end: float, least: float, scale: float) -> slice:
    """The box of a dash or a full stop may hold nothing but ink, so it is widened."""
    margin = max(0, max(least, 8) - (end - start)) / 2
    return slice(max(0, int((start - margin) * scale)), math.ceil((end + margin) * scale))


def _contrast(word: Word, patch: numpy.ndarray) -> float:
    """Letters cover less than half of their box, so its median colour is the background."""
    colours = numpy.sort(patch.reshape(-1, 3), axis=0)
    behind = colours[len(colours) // 2].tolist()
    return max(contrast(colour[:3], behind) * colour[3] / 255 for colour in word.ink.colours)


def _covers(page: pypdfium2.PdfPage) -> dict[bytes, list[Box]]:
    """The opaque rectangles drawn after each text object. New wording is often typed over a white one."""
    covers: dict[bytes, list[Box]] = {}
    later: list[Box] = []
    for each in reversed(list(page.get_objects(max_depth=1))):
        if each.type == raw.FPDF_PAGEOBJ_TEXT and later:
            bounds = each.get_bounds()
            covers[bytes(each.raw)] = [box for box in later if _touches(box, bounds)]
        elif each.type == raw.FPDF_PAGEOBJ_PATH and len(later) < _MOST_COVERS and _is_opaque_rectangle(each):
            later.append(each.get_bounds())
    return covers


def _is_filled(path: pypdfium2.PdfObject) -> bool:
    fill = ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, ctypes.c_int())
    return bool(fill.value)


def _is_opaque_rectangle(path: pypdfium2.PdfObject) -> bool:
    is_clipped = raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(path)) > 0
    is_plain = not (is_clipped or raw.FPDFPageObj_HasTransparency(path) or raw.FPDFPageObj_CountMarks(path))
    return _is_filled(path) and is_plain and raw.FPDFPath_CountSegments(path) == 5


def _bounds(picture: pypdfium2.PdfObject) -> Box:
    """On the page. A picture inside a form is measured in that form's units."""
    box = picture.get_bounds()
    while picture := picture.container:
        box = picture.get_matrix().on_rect(*box)
    return box


def _touches(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _is_within(word: Word, box: Box | numpy.ndarray) -> Any:
    """Given an array of the sides of many boxes, it answers for each."""
    left, bottom, right, top = word.box
    x, y = (left + right) / 2, (bottom + top) / 2
    return (box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3])
