"""Measuring a git pack before dulwich indexes it, which unpacks each of its objects whole."""

import io
import zlib
from typing import IO

from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest import archives

MAX_OBJECT_BYTES = 110_000_000  # GitHub takes no file over 100 MiB
_OFFSET_DELTA, _REFERENCE_DELTA = 6, 7
_CHUNK = 8192


def require_within_limits(pack: IO[bytes]) -> None:
    pack.seek(8)
    count, budget = int.from_bytes(pack.read(4)), archives.UnpackBudget()
    budget.take(count // 2, 0)  # each file may have a folder of its own
    for _object in range(count):
        first, *rest = _number(pack)
        kind, size = first >> 4 & 7, first & 15 | _little_endian(rest) << 4
        if kind == _OFFSET_DELTA:
            _number(pack)
        elif kind == _REFERENCE_DELTA:
            pack.read(20)
        _take(size, budget)
        start = _skip_compressed(pack, size)
        # A delta starts with the sizes of its base and of its result.
        if kind in (_OFFSET_DELTA, _REFERENCE_DELTA):
            _number(start)
            _take(_little_endian(_number(start)), budget)
    pack.seek(0, io.SEEK_END)


def _take(size: int, budget: archives.UnpackBudget) -> None:
    if size > MAX_OBJECT_BYTES:
        raise Refused(_("It holds a file larger than %d MB.") % (MAX_OBJECT_BYTES // 1_000_000))
    budget.take(0, size)


def _number(stream: IO[bytes]) -> list[int]:
    """Seven bits from each byte. The eighth says that another follows."""
    parts: list[int] = []
    while len(parts) < 10 and (byte := stream.read(1)):
        parts.append(byte[0] & 127)
        if byte[0] < 128:
            return parts
    raise zlib.error


def _little_endian(parts: list[int]) -> int:
    return sum(part << 7 * place for place, part in enumerate(parts))


def _skip_compressed(pack: IO[bytes], size: int) -> IO[bytes]:
    """Returns the first bytes of what it held."""
    inflater, start = zlib.decompressobj(), b""
    while not inflater.eof:
        data = inflater.decompress(chunk := pack.read(_CHUNK))
        start, size = start + data[: 20 - len(start)], size - len(data)
        if size < 0 or not chunk:
            raise zlib.error
    pack.seek(-len(inflater.unused_data), io.SEEK_CUR)
    return io.BytesIO(start)
