"""Unpacking a zip file, within limits that are checked before anything is written."""

import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.decoding import decode

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_FILES = 50_000
MAX_DEPTH = 2  # Notion's export is a zip file of zip files
MAX_FOLDERS_DEEP = 50
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


@dataclass
class UnpackBudget:
    """What one archive, with those inside it, has unpacked so far."""

    files: int = 0
    size: int = 0

    def take(self, files: int, size: int) -> None:
        self.files, self.size = self.files + files, self.size + size
        if self.files > MAX_FILES:
            raise Refused(_("It holds more than %d files.") % MAX_FILES)
        if self.size > MAX_UNPACKED_BYTES:
            raise Refused(_("Unpacked, it is larger than %d MB.") % (MAX_UNPACKED_BYTES // 1_000_000))


def place_in(folder: Path, name: str) -> Path:
    parts = PurePosixPath(name).parts
    if (
        not parts
        or parts[0].startswith("/")
        or ".." in parts
        or "\x00" in name
        or len(parts) > MAX_FOLDERS_DEEP
    ):
        raise Refused(_("It holds a path that leads outside it, or is too deep: %s") % name[:200])
    folder.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
    return folder.joinpath(*parts)


def unpack(file: Path, folder: Path, budget: UnpackBudget, depth: int) -> Path:
    """Returns the top of what it holds, which may be one folder down."""
    if depth > MAX_DEPTH:
        raise Refused(_("Zip files are opened %d deep, and no deeper.") % MAX_DEPTH)
    try:
        with zipfile.ZipFile(file) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            budget.take(len(members), sum(each.file_size for each in members))
            if any(each.flag_bits & _ENCRYPTED for each in members):
                raise Refused(_("It is protected by a password."))
            for member, name in zip(members, _names(members), strict=True):
                with archive.open(member) as packed, open(place_in(folder, name), "wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise Refused(_("It is a damaged zip file, or packed in a way that is not read.")) from None
    tops = [each for each in folder.iterdir() if each.name != "__MACOSX"]
    return tops[0] if len(tops) == 1 and tops[0].is_dir() else folder


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows and macOS write names in their own encoding, and do not say which."""
    unmarked = [each.orig_filename.encode("cp437") for each in members if not each.flag_bits & _UTF8_NAME]
    try:
        decoded = iter(decode(b"\n".join(name.replace(b"\n", b" ") for name in unmarked)).split("\n"))
    except Refused:
        raise Refused(
            _("The encoding of its files' names cannot be told for sure. Import it unzipped.")
        ) from None
    return [
        (each.filename if each.flag_bits & _UTF8_NAME else next(decoded)).replace("\\", "/")
        for each in members
    ]
