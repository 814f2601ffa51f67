"""Sitemaps: XML, text or llms.txt, plain or gzipped, listing pages or further sitemaps."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass

import lxml.etree
from django.utils.translation import gettext as _

from provenance.errors import Refused

MAX_SITEMAP_BYTES = 52_428_800  # the protocol's own limit
_LISTED = re.compile(r"(?m)^ *[-*] +\[[^\n]{0,500}?\]\(([^\s()]+)\)")


@dataclass(frozen=True)
class Sitemap:
    urls: list[str]
    is_index: bool = False


def read_sitemap(data: bytes, url: str) -> Sitemap | None:
    """Returns None if the file is not a sitemap."""
    if data.startswith(b"\x1f\x8b"):
        data = _unzipped(data)
    text = data.decode("utf-8-sig", "replace").strip()  # the protocol allows no other encoding
    if url.partition("?")[0].endswith("/llms.txt") and (links := _LISTED.findall(text)):
        return Sitemap(links)
    if (words := text.split()) and all(word.startswith(("http://", "https://")) for word in words):
        return Sitemap(words)
    return _xml_sitemap(text) if text.startswith("<") else None


def _unzipped(data: bytes) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_SITEMAP_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Refused(_("It is a damaged gzip file.")) from None
    if len(data) > MAX_SITEMAP_BYTES:
        raise Refused(_("It is larger than %d MB.") % (MAX_SITEMAP_BYTES // 1_000_000))
    return data


def _xml_sitemap(text: str) -> Sitemap | None:
    parser = lxml.etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False)
    root = lxml.etree.fromstring(text.encode(), parser)
    if root is None or not root.tag.endswith(("urlset", "sitemapindex")):
        return None
    if errors := parser.error_log.filter_from_errors():
        raise Refused(_("The sitemap is not well-formed XML, at line %d.") % errors[0].line)
    urls = [each.text.strip() for each in root.iterfind("*/{*}loc") if each.text]
    return Sitemap(urls, is_index=root.tag.endswith("sitemapindex"))
