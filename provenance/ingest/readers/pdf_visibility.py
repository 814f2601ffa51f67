"""Which of a PDF's words a reader sees. The page is drawn to find that out."""

import ctypes
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import groupby
from statistics import median
from typing import Any

import numpy
import pypdfium2
from pypdfium2 import raw

from provenance.ingest.readers.colours import LEAST_CONTRAST
from provenance.ingest.readers.pdf_words import Box, Ink, Word, bounds_of, inset, is_within, touches, words_on

_SMALLEST = 2  # points
_ASIDE = 4096  # points
_MOST_PIXELS = 2000  # along the longer side
_MOST_LAYERS = 16  # of text on text; each costs a drawing
_FAINT = 100  # a contrast, out of 255, below which large text may be a stamp
_MOST_MISFIT = 0.01  # of the area of a word's letters
_LEAST_MARK = 20  # the contrast of faint print in a scan that is drawn small
_ODD_PAPER = (255, 0, 255, 255)


class _Drawing:
    def __init__(
        self,
        page: pypdfium2.PdfPage,
        without: Collection[Any] = (),
        scale: int = 1,
        *,
        smooth: bool = False,
        **options: Any,
    ) -> None:
        """Unless letters are smoothed, a thin stroke keeps its colour."""
        page.set_rotation(0)
        self._left, _bottom, _right, self._top = page.get_bbox()
        self._scale = min(scale, _MOST_PIXELS / max(page.get_size()))
        for each in without:
            raw.FPDFPageObj_SetIsActive(each, False)
        bitmap = page.render(
            self._scale, rev_byteorder=True, may_draw_forms=False, no_smoothtext=not smooth, **options
        )
        for each in without:
            raw.FPDFPageObj_SetIsActive(each, True)
        self.pixels = bitmap.to_numpy()[..., :3]

    def place(self, box: Box) -> tuple[slice, slice]:
        left, bottom, right, top = box
        rows = _span(self._top - top, self._top - bottom, self._scale, self.pixels.shape[0])
        return rows, _span(left - self._left, right - self._left, self._scale, self.pixels.shape[1])

    def within(self, box: Box) -> numpy.ndarray:
        """A row for each pixel. Stored by colour, they are much faster to sort and compare."""
        return self.pixels[self.place(box)].reshape(-1, 3).astype(numpy.int16, order="F")


def seen_and_unseen(page: pypdfium2.PdfPage) -> tuple[list[Word], list[Word]]:
    """Returns the visible words, and those that are hidden, slanted or marked as a watermark."""
    words = words_on(page)
    seen = _seen(words, page)
    shown = set(seen)
    unseen = [word for word in words if word not in shown]
    # PDFium drops a letter drawn over the same letter, taking it for fake bold. So hidden text or a shadow
    # can remove letters from the visible text over it, and the page is read again with it switched off.
    if not (doubtful := {word.ink for word in unseen if not word.ink.is_slanted}):
        return seen, unseen
    switched_off = [word for word in seen if word.ink in doubtful]
    seen = _seen_after_switching(doubtful, page, on=False)
    if lost := _without_copies(switched_off, seen):  # no shadow, but a line that is partly hidden
        seen = _seen_after_switching({word.ink for word in lost}, page, on=True)
    return seen, _without_copies(unseen, seen)


def stamps_among(words: list[Word], pdf: pypdfium2.PdfDocument, number: int) -> list[Word]:
    """A stamp is large, and lies across smaller text. A pale one may instead head nothing, or be repeated."""
    usual = median([word.height for word in words for _letter in word.text] or [0])
    small = [word for word in words if word.height <= 2 * usual]
    large = [word for word in words if word.height > 2 * usual and word.strength]
    beside = [other for other in (number - 1, number + 1) if 0 <= other < len(pdf)]
    stamps: list[Word] = []
    for size, group in groupby(large, lambda word: round(word.height)):
        line = list(group)
        middles = [inset(word.box, size / 4, size / 4) for word in line]
        crosses = any(touches(middle, other.box) for middle in middles for other in small)
        heads = any(0 < word.upright[1] - other.upright[1] < 3 * size for word in line for other in small)
        is_pale = median(word.strength for word in line) < _FAINT
        if crosses or (is_pale and (not heads or any(_is_repeated(line, pdf[other]) for other in beside))):
            stamps += line
    return stamps


def _is_repeated(words: list[Word], page: pypdfium2.PdfPage) -> bool:
    def line_of(word: Word) -> tuple[int, int]:
        return round(word.upright[1]), round(word.height)

    lines = set(map(line_of, words))
    with closing(page):
        return [each.text for each in words_on(page) if line_of(each) in lines] == [
            each.text for each in words
        ]


def _seen_after_switching(inks: set[Ink], page: pypdfium2.PdfPage, *, on: bool) -> list[Word]:
    """Text that is off is also moved aside, because PDFium would still drop a copy of it in its place."""
    shift = -_ASIDE if on else _ASIDE
    for ink in inks:
        raw.FPDFPageObj_SetIsActive(ink.text_object, on)
        raw.FPDFPageObj_Transform(ink.text_object, 1, 0, 0, 1, shift, shift)
    return _seen(words_on(page), page)


def _without_copies(words: list[Word], seen: list[Word]) -> list[Word]:
    """Leaves out each word that is also seen in its place, as a shadow's words are."""
    boxes = defaultdict(list)
    for word in seen:
        boxes[word.text].append(word.box)
    return [word for word in words if not any(is_within(word, box) for box in boxes[word.text])]


def _seen(words: list[Word], page: pypdfium2.PdfPage) -> list[Word]:
    left, bottom, right, top = edges = page.get_bbox()
    middle = left, bottom + (top - bottom) / 6, right, top - (top - bottom) / 6
    level = [
        word
        for word in words
        if touches(word.box, edges)
        and not word.ink.is_slanted
        and not (word.ink.is_on_every_page and is_within(word, middle))
    ]
    legible = [word for word in level if max(word.height, word.pitch) >= _SMALLEST]
    texts = list(filter(_is_on, page.get_objects([raw.FPDF_PAGEOBJ_TEXT])))
    for scale in (1, 3):  # a dot or a thin stroke of small print may fall between the pixels
        if unmeasured := [word for word in legible if word.ink.colours and not word.strength]:
            _measure_painted(unmeasured, texts, page, scale)
    if clear := [word for word in legible if word.ink.is_clear]:
        _measure_clear(clear, texts, page)
    seen = [word for word in legible if word.strength >= LEAST_CONTRAST]
    if 2 * len(seen) < len(level):
        shown = {*seen, *_scanned([word for word in level if not word.ink.colours], page)}
        seen = [word for word in level if word in shown]
    # Text at a right angle to most of the page is a stamp in the margin.
    turns = Counter(word.ink.turns for word in seen).most_common(1)
    return [word for word in seen if word.ink.turns == turns[0][0]]


def _measure_painted(words: list[Word], texts: list[Any], page: pypdfium2.PdfPage, scale: int) -> None:
    """A word is as strong as the change that it makes to the page, whatever its paint or its cover."""
    drawn, bare, under = _Drawing(page, (), scale), _Drawing(page, texts, scale), _drawn_over(words, page)
    for layer in _layers(words, drawn):
        alone = _Drawing(page, _others(texts, layer), scale)
        shapes = _shapes(layer, page, scale) if under.intersection(layer) else None
        for word in layer:
            box = word.core if len(word.text) > 1 else word.box  # an O has no middle
            behind = _background(drawn.within(inset(word.box, -word.height / 4, -1)))
            change = _contrasts(alone.within(box), bare.within(box))
            # Its letters must also stand out from other text, and from a busy picture.
            word.strength = numpy.minimum(change, _contrasts(drawn.within(box), behind)).max()
            if shapes and word in under:  # a bar may hide only a part of it
                letters = _contrasts(shapes.within(box), numpy.array(_ODD_PAPER[:3])) > _FAINT
                word.strength *= (change[letters] < _LEAST_MARK).sum() <= _MOST_MISFIT * letters.sum()
            elif not (word.strength or word.can_be_drawn):
                *colour, opacity = word.ink.colours[0]
                word.strength = _contrasts(numpy.array(colour), behind).item() * opacity / 255


def _layers(words: list[Word], drawn: _Drawing) -> list[list[Word]]:
    """Texts that overlap are drawn apart, or a hidden one would pass with the letters of another."""
    layers: defaultdict[int, list[Word]] = defaultdict(list)
    taken = numpy.zeros((_MOST_LAYERS, *drawn.pixels.shape[:2]), bool)
    for _ink, group in groupby(words, lambda word: word.ink):
        line = list(group)
        lefts, bottoms, rights, tops = zip(*(word.box for word in line), strict=True)
        place = drawn.place((min(lefts), min(bottoms), max(rights), max(tops)))
        for number, layer in enumerate(taken):
            if not layer[place].any():
                layer[place] = True
                layers[number] += line
                break
    return list(layers.values())


def _measure_clear(words: list[Word], texts: list[Any], page: pypdfium2.PdfPage) -> None:
    """A gradient is painted apart from its clear text. That text counts if the page shows its very shape."""
    bare = _Drawing(page, without=texts, scale=3, smooth=True)
    for word in words:
        raw.FPDFTextObj_SetTextRenderMode(word.ink.text_object, raw.FPDF_TEXTRENDERMODE_FILL)
        raw.FPDFPageObj_SetFillColor(word.ink.text_object, 0, 0, 0, 255)
    shapes = _shapes(words, page, scale=3, smooth=True)
    for word in words:
        raw.FPDFPageObj_SetFillColor(word.ink.text_object, 0, 0, 0, 0)
        patch, shape = bare.within(word.box), shapes.within(word.box)[:, 0]  # red, as the paper is
        marks = _contrasts(patch, _background(patch))
        misfit = numpy.where(marks < LEAST_CONTRAST, shape == 0, shape == 255)  # edges count for neither
        word.strength = marks.max() if misfit.sum() < _MOST_MISFIT * (shape == 0).sum() else 0


def _shapes(words: list[Word], page: pypdfium2.PdfPage, scale: int, *, smooth: bool = False) -> _Drawing:
    """The words' letters on odd paper, with nothing under or over them."""
    painted = [each for each in page.get_objects() if each.type != raw.FPDF_PAGEOBJ_FORM and _is_on(each)]
    return _Drawing(
        page, _others(painted, words), scale, smooth=smooth, draw_annots=False, fill_color=_ODD_PAPER
    )


def _others(objects: list[Any], words: list[Word]) -> list[Any]:
    own = {bytes(word.ink.text_object) for word in words}
    return [each for each in objects if bytes(each.raw) not in own]


def _is_on(each: pypdfium2.PdfObject) -> bool:
    is_on = ctypes.c_int()
    raw.FPDFPageObj_GetIsActive(each, is_on)
    return bool(is_on.value)


def _drawn_over(words: list[Word], page: pypdfium2.PdfPage) -> set[Word]:
    """The words that a picture, a filled shape or an annotation is drawn over."""
    boxes: list[Box] = []
    earlier: dict[bytes, int] = {}  # by text object, how many of the boxes are drawn before it
    for each in page.get_objects():
        if each.type == raw.FPDF_PAGEOBJ_TEXT:
            earlier[bytes(each.raw)] = len(boxes)
        elif each.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING) or _is_filled(each):
            boxes.append(bounds_of(each))
    sides = numpy.reshape([*boxes, *_annotations(page)], (-1, 4)).T
    return {
        word
        for word in words
        if sides.size and is_within(word, sides[:, earlier.get(bytes(word.ink.text_object), 0) :]).any()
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
    pictures = {each: bounds_of(each) for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])}
    # The scan is the lowest picture. Any other may have been pasted over it.
    scans = [next((each for each, box in pictures.items() if is_within(word, box)), None) for word in words]
    if not any(scans):
        return []
    # On odd paper, only what lies over the scan looks the same.
    drawn, bare = _Drawing(page), _Drawing(page, set(filter(None, scans)), fill_color=_ODD_PAPER)

    def shows(word: Word) -> bool:
        patch = drawn.within(word.core)
        return (patch != bare.within(word.core)).any() and numpy.ptp(patch, axis=0).max() >= _LEAST_MARK

    return [word for word, scan in zip(words, scans, strict=True) if scan and shows(word)]


def _span(start: float, end: float, scale: float, size: int) -> slice:
    """At least one pixel, even at the edge of the page."""
    first = min(max(0, int(start * scale)), size - 1)
    return slice(first, max(first + 1, math.ceil(end * scale)))


def _background(pixels: numpy.ndarray) -> numpy.ndarray:
    """Letters cover less than half of their box, so its median colour is the background."""
    return numpy.sort(pixels, axis=0)[len(pixels) // 2]


def _contrasts(pixels: numpy.ndarray, others: numpy.ndarray) -> numpy.ndarray:
    return abs(pixels - others).max(axis=-1)


def _is_filled(path: pypdfium2.PdfObject) -> bool:
    fill = ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, ctypes.c_int())
    return bool(fill.value)
