"""Whether anything can be seen through one of a deck's pictures."""

import io
import struct
import zipfile
import zlib
from contextlib import suppress
from functools import cache

_MOST_BYTES = 50_000_000  # of a picture, packed or unpacked
_MOST_PICTURES = 100  # so that a small file cannot keep the reader unpacking
_MOST_CHUNKS = _MOST_ROWS = 10_000
_JPEG, _PNG = b"\xff\xd8\xff", b"\x89PNG"
_CHANNELS_WITH_ALPHA = {4: 2, 6: 4}  # by a PNG's colour type


class Pictures:
    def __init__(self, deck: bytes) -> None:
        self._package = zipfile.ZipFile(io.BytesIO(deck))
        self.is_opaque = cache(self._is_opaque)

    def _is_opaque(self, name: str) -> bool:
        """False if that is not known, because a clear frame or stamp often lies over a slide's text."""
        with suppress(KeyError, IndexError, zipfile.BadZipFile, zlib.error, struct.error):
            is_plain = self._package.getinfo(name).compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if is_plain and self.is_opaque.cache_info().currsize < _MOST_PICTURES:
                data = self._package.open(name).read(_MOST_BYTES)
                return data.startswith(_JPEG) or (data.startswith(_PNG) and _is_opaque_png(data))
        return False


def _is_opaque_png(data: bytes) -> bool:
    width, height, depth, colour_type, is_interlaced = struct.unpack_from(">IIBBxxB", data, 16)
    packed, place = [], 8
    for _chunk in range(_MOST_CHUNKS):
        size, kind = struct.unpack_from(">I4s", data, place)
        if kind in (b"tRNS", b"IEND"):  # the first names colours that are transparent
            break
        if kind == b"IDAT":
            packed.append(data[place + 8 : place + 8 + size])
        place += size + 12
    if kind != b"IEND":
        return False
    if not (step := _CHANNELS_WITH_ALPHA.get(colour_type)):
        return True
    # A screenshot has an alpha channel too, in which every value is 255.
    length = 1 + width * step
    if depth != 8 or is_interlaced or height > _MOST_ROWS or length * height > _MOST_BYTES:
        return False
    rows = zlib.decompressobj().decompress(b"".join(packed), _MOST_BYTES)
    return all(
        _is_opaque_row(rows[n * length : (n + 1) * length], step, 255 * bool(n)) for n in range(height)
    )


def _is_opaque_row(row: bytes, step: int, above: int) -> bool:
    """Each value is stored as its difference from a guess, and the row's first byte says which guess."""
    first, others = (
        255 - (0, left, above, (left + above) // 2, max(left, above))[row[0]] for left in (0, 255)
    )
    return row[step] == first and set(row[2 * step :: step]) <= {others}
