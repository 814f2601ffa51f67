"""Word and Excel files are zip archives, which are measured before they are read."""

import io
import zipfile

from django.utils.translation import gettext as _

from provenance.runtime.errors import Refused

MAX_UNPACKED_BYTES = 200_000_000


def open_package(data: bytes) -> zipfile.ZipFile:
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise Refused(_("It is not a .docx or .xlsx file, or it is protected by a password."))
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
        raise Refused(_("It is larger than %d MB.") % (MAX_UNPACKED_BYTES // 1_000_000))
    return package
