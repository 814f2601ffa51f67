"""Word, Excel and PowerPoint files are zip archives of XML, which is measured before it is parsed."""

import io
import posixpath
import zipfile
from collections.abc import Mapping
from datetime import datetime
from typing import TypeAlias

import lxml.etree
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.document import stated_time
from provenance.ingest.readers.inline import one_line

MAX_XML_BYTES = 40_000_000
MAX_ELEMENTS = 500_000
MAX_TEXT = 25_000_000  # characters, counting each use of a part that is stored once
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"

Element: TypeAlias = lxml.etree._Element
Parts = dict[str, bytes]


def parts_of(data: bytes, most_bytes: int = MAX_XML_BYTES, most_elements: int = MAX_ELEMENTS) -> Parts:
    """The archive's XML parts by name, within the size limits. Pictures are never unpacked."""
    if not data:
        raise Refused(_("It is empty."))
    if data.startswith(_COMPOUND_FILE):
        raise Refused(_("It is protected by a password, or is in the format of Office 97-2003."))
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        members = [each for each in package.infolist() if each.filename.endswith((".xml", ".rels"))]
        if sum(each.file_size for each in members) > most_bytes:
            raise too_large(most_bytes)
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members):
            raise zipfile.BadZipFile  # Office uses no other, and zipfile unpacks the others without a limit
        # Reading to the end would unpack all that a member holds, whatever size it states.
        parts = {each.filename: package.open(each).read(each.file_size) for each in members}
    if sum(part.count(b"<") - part.count(b"</") for part in parts.values()) > most_elements:
        raise Refused(_("It holds more than %d XML elements. Split it.") % most_elements)
    return parts


def too_large(most_bytes: int) -> Refused:
    return Refused(_("Unpacked, it is larger than %d MB.") % (most_bytes // 1_000_000))


def packed(parts: Parts) -> io.BytesIO:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        for name, part in parts.items():
            package.writestr(name, part)
    return file


def xml_of(parts: Parts, name: str) -> Element:
    """A part that is missing reads as an empty one."""
    root = lxml.etree.fromstring(parts.get(name) or b"<none/>", lxml.etree.XMLParser(resolve_entities=False))
    if root.getroottree().docinfo.doctype:
        raise ValueError("Office writes no DTD, and its entities could hold more than was measured.")
    return root


def links_of(parts: Parts, name: str) -> Mapping[str, str]:
    """The parts and addresses that a part refers to, by id and by type."""
    folder, file = posixpath.split(name)
    links = {}
    for link in xml_of(parts, posixpath.join(folder, "_rels", f"{file}.rels")).iterfind("*"):
        target = link.get("Target", "")
        if link.get("TargetMode") != "External":
            target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
        links[link.get("Id", "")] = links[link.get("Type", "").rpartition("/")[2]] = target
    return links


def properties_of(parts: Parts) -> tuple[str, str, datetime | None]:
    """Its title, its author and when it was saved."""
    core = xml_of(parts, "docProps/core.xml")
    title, author, modified = (core.findtext(f"{{*}}{name}", "") for name in ("title", "creator", "modified"))
    return one_line(title), one_line(author), stated_time(modified)
