"""A mail's headers and body as text. Mail is often malformed, so nothing here refuses any."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message

import lxml.html
from lxml.etree import ParserError
from w3lib.encoding import resolve_encoding

from provenance.errors import Refused
from provenance.ingest.readers.decoding import decode
from provenance.text.characters import storable

_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
_JIS_RUN = re.compile(rb"\x1b(\$[@B]|\([BIJ])([^\x1b]*)")
_UNREAD = "//head | //style | //script | //*[@data-smartmail='gmail_signature' or @class='moz-signature']"
_BLOCKS = ("p", "div", "li", "tr", "pre", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6")


def raw_headers(message: Message, name: str) -> list[str]:
    """Unfolded, with encoded words left as they are, so that a name cannot pass for an address."""
    values = (str(value) for key, value in message.raw_items() if key.lower() == name.lower())
    return [" ".join(_text(value.encode("utf-8", "surrogateescape"), None).split()) for value in values]


def header(message: Message, name: str) -> str:
    """The header's decoded value on one line, or nothing if it is missing."""
    typed = _ENCODED_WORDS.sub(_decoded_words, next(iter(raw_headers(message, name)), ""))
    return " ".join(typed.split())


def text_of(part: Message) -> str:
    """The text of a plain or HTML part. Lines that the HTML marks as quoted start with ">"."""
    data = part.get_payload(decode=True)
    text = _text(data if isinstance(data, bytes) else b"", part.get_content_charset()).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        return without_markup(text)
    if str(part.get_param("format")).lower() == "flowed":  # RFC 3676
        gap = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        return re.sub(r"(?m)^(?!>|-- $)(.*) \n(?=[^>\n])", rf"\1{gap}", text)
    return text


def _decoded_words(found: re.Match[str]) -> str:
    with suppress(HeaderParseError):
        return "".join(
            _text(data, charset) if isinstance(data, bytes) else data
            for data, charset in decode_header(found[0])
        )
    return found[0]


def _text(data: bytes, charset: str | None) -> str:
    if _JIS_RUN.search(data):
        data, charset = _JIS_RUN.sub(_as_utf8, data), "utf-8"
    known = resolve_encoding(charset) if charset and charset != "us-ascii" else None
    for declared in (known or "utf-8", None):
        with suppress(Refused, LookupError, ValueError):
            return storable(decode(data, declared))
    return storable(data.decode("utf-8", "replace"))


def _as_utf8(run: re.Match[bytes]) -> bytes:
    """Windows puts ① and half-width kana into ISO-2022-JP, and none of Python's codecs for it reads both."""
    codec = {b"$@": "euc_jis_2004", b"$B": "euc_jis_2004", b"(I": "cp932"}.get(run[1])
    if codec is None:
        return run[2]
    return bytes(byte | 0x80 if byte > 0x20 else byte for byte in run[2]).decode(codec, "replace").encode()


def without_markup(html: str) -> str:
    html = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", html)  # lxml refuses to store them
    try:
        page = lxml.html.document_fromstring(html.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    except ParserError:
        return ""
    for unread in page.xpath(_UNREAD):
        unread.drop_tree()
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?<![ \0])[ \0]*\0[ \0]*", "\n", _flattened(page))).strip()


def _flattened(element: lxml.html.HtmlElement, *, is_preformatted: bool = False) -> str:
    """NUL marks the edge of a block, and several in a row make one line break."""
    is_preformatted = is_preformatted or element.tag == "pre"

    def spaced(text: str | None) -> str:
        return (text or "") if is_preformatted else re.sub(r"[ \t\n\xa0]+", " ", text or "")

    if not isinstance(element.tag, str):  # a comment
        return ""
    inner = (_flattened(child, is_preformatted=is_preformatted) + spaced(child.tail) for child in element)
    text = spaced(element.text) + "".join(inner)
    if element.tag == "blockquote" and (element.get("type") == "cite" or "gmail_quote" in element.classes):
        text = "\n".join(f"> {line}" for line in re.split(r"[\0\n]+", text.strip("\0\n ")))
    if element.tag in _BLOCKS:
        return f"\0{text.removesuffix(chr(10))}\0"
    return text + {"br": "\n", "td": " ", "th": " "}.get(element.tag, "")
