"""Where one can see through a deck's pictures."""

import io
import math
import struct
import zipfile
import zlib
from collections import defaultdict
from contextlib import closing, suppress
from functools import cache

import numpy
import pypdfium2

from provenance.ingest.readers.pdf import PDFIUM

OPAQUE = 0.9  # the opacity from which text cannot be read through something
_MOST_BYTES = 50_000_000  # of a picture, packed or unpacked
_MOST_PICTURES = 100  # so that a small file cannot keep the reader unpacking
_MOST_PIXELS = 1000  # that are kept, along the longer side
_MOST_CHUNKS = 10_000
_GREY, _COLOUR, _PALETTE, _GREY_ALPHA, _COLOUR_ALPHA = 0, 2, 3, 4, 6  # a PNG's colour types
_CHANNELS = {_GREY: 1, _COLOUR: 3, _PALETTE: 1, _GREY_ALPHA: 2, _COLOUR_ALPHA: 4}
_DEPTHS = (1, 2, 4, 8, 16)
# Each pass over an interlaced picture has a first row and column, and steps down and across.
_PASSES = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))
_ONE_PASS = ((0, 0, 1, 1),)
_SOLID = numpy.ones((1, 1), bool)
_PDF = b"""%%PDF-1.4
1 0 obj <</Pages <</Count 1 /Kids
[<</Type /Page /Contents 2 0 R /Resources <</XObject <</P 3 0 R>>>>>>]>>>> endobj
2 0 obj <</Length 5>> stream
/P Do
endstream endobj
3 0 obj <</Subtype /Image /Width %d /Height %d /Filter /FlateDecode
/DecodeParms <</Predictor 15 /Colors %d /Columns %d>>>> stream
%b
endstream endobj
trailer <</Root 1 0 R>>"""


class Pictures:
    def __init__(self, deck: bytes) -> None:
        self._package = zipfile.ZipFile(io.BytesIO(deck))
        self.opaque_pixels = cache(self._opaque_pixels)

    def _opaque_pixels(self, name: str) -> numpy.ndarray:
        """A picture is taken to be solid unless it is a PNG that says otherwise."""
        with suppress(KeyError, ValueError, zipfile.BadZipFile, zlib.error, struct.error):
            is_plain = self._package.getinfo(name).compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if is_plain and self.opaque_pixels.cache_info().currsize < _MOST_PICTURES:
                alphas = _alphas(self._package.open(name).read(_MOST_BYTES))
                step = 1 + max(alphas.shape) // _MOST_PIXELS
                return alphas[::step, ::step] >= OPAQUE * 255
        return _SOLID


def _alphas(png: bytes) -> numpy.ndarray:
    mark, width, height, depth, colour_type, is_interlaced = struct.unpack_from(">4s12xIIBBxxB", png)
    channels = _CHANNELS[colour_type]
    size = width * height * channels * math.ceil(depth / 8)
    if mark != b"\x89PNG" or depth not in _DEPTHS or not 0 < size < _MOST_BYTES:
        raise ValueError
    chunks = _chunks(png)
    if colour_type not in (_GREY_ALPHA, _COLOUR_ALPHA) and not chunks[b"tRNS"]:
        raise ValueError
    # Each row of each pass starts with a byte that names its filter.
    stream = io.BytesIO(zlib.decompressobj().decompress(chunks[b"IDAT"], size + len(_PASSES) * height))
    alphas = numpy.empty((height, width), numpy.uint8)
    for top, left, down, across in _PASSES if is_interlaced else _ONE_PASS:
        part = alphas[top::down, left::across]
        if part.size:
            samples = _samples(stream, part.shape, channels, depth)
            part[:] = _opacity(samples, colour_type, bytes(chunks[b"tRNS"]))
    return alphas


def _chunks(png: bytes) -> dict[bytes, bytearray]:
    chunks: dict[bytes, bytearray] = defaultdict(bytearray)
    place = 8
    for _chunk in range(_MOST_CHUNKS):
        size, kind = struct.unpack_from(">I4s", png, place)
        if kind == b"IEND":
            break
        chunks[kind] += png[place + 8 : place + 8 + size]
        place += size + 12
    return chunks


def _samples(stream: io.BytesIO, shape: tuple[int, ...], channels: int, depth: int) -> numpy.ndarray:
    """The next pass's values, by row, column and channel."""
    height, width = shape
    pixel_bytes, row_bytes = math.ceil(channels * depth / 8), math.ceil(width * channels * depth / 8)
    rows = stream.read((1 + row_bytes) * height)
    # A PDF's pictures are packed as a PNG's are, so PDFium can unpack them.
    file = _PDF % (width, height, pixel_bytes, row_bytes // pixel_bytes, zlib.compress(rows, 0))
    with PDFIUM, closing(pypdfium2.PdfDocument(file)) as pdf:
        data = bytes(next(pdf[0].get_objects()).get_data(decode_simple=True))
    values = numpy.frombuffer(data, ">u2" if depth == 16 else "u1")
    if depth < 8:  # a byte holds several pixels, and a row's last byte may have room to spare
        shifts = numpy.arange(8 - depth, -1, -depth, dtype=numpy.uint8)
        values = (values[:, None] >> shifts) & (2**depth - 1)
        values = values.reshape(height, -1)[:, :width]
    return values.reshape(height, width, channels)


def _opacity(samples: numpy.ndarray, colour_type: int, transparency: bytes) -> numpy.ndarray:
    """From 0 to 255. `transparency` has the palette's alphas, or else the one colour that is clear."""
    if colour_type == _PALETTE:
        palette = numpy.frombuffer(transparency.ljust(256**samples.itemsize, b"\xff"), numpy.uint8)
        return palette[samples[:, :, 0]]
    if colour_type in (_GREY, _COLOUR):
        is_painted = (samples != numpy.frombuffer(transparency, ">u2", count=samples.shape[2])).any(axis=2)
        return is_painted * numpy.uint8(255)
    return samples[:, :, -1] >> 8 * (samples.itemsize - 1)
