"""Where one can see through a deck's pictures."""

import io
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
_CHANNELS = {3: 1, 4: 2, 6: 4}  # by a PNG's colour type: a palette, grey with alpha, or colour with alpha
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
    if mark != b"\x89PNG" or depth != 8 or is_interlaced or not 0 < width * height * channels < _MOST_BYTES:
        raise ValueError
    chunks: dict[bytes, bytearray] = defaultdict(bytearray)
    place = 8
    for _chunk in range(_MOST_CHUNKS):
        size, kind = struct.unpack_from(">I4s", png, place)
        if kind == b"IEND":
            break
        chunks[kind] += png[place + 8 : place + 8 + size]
        place += size + 12
    rows = zlib.decompressobj().decompress(chunks[b"IDAT"], (1 + width * channels) * height)
    # A PDF's pictures are packed as a PNG's are, so PDFium can unpack them.
    file = _PDF % (width, height, channels, width, zlib.compress(rows, 0))
    with PDFIUM, closing(pypdfium2.PdfDocument(file)) as pdf:
        values = bytes(next(pdf[0].get_objects()).get_data(decode_simple=True))
    if colour_type == 3:
        values = values.translate(chunks[b"tRNS"].ljust(256, b"\xff"))
    return numpy.frombuffer(values, numpy.uint8).reshape(height, width, channels)[:, :, -1]
