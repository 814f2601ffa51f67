"""Sitemaps: XML, text or llms.txt, plain or gzipped, listing pages or further sitemaps."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass

import lxml.etree
from django.utils.translation import gettext as _

from provenance.runtime.errors import Refused

MAX_SITEMAP_BYTES = 52_428_800  # the protocol's own limit
_LISTED = re.compile(r"(?m)^ *[-*] +\[[^\n]{0,500}?\]\(([^\s()]+)\)")
_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")


@dataclass(frozen=True)
class Sitemap:
    urls: list[str]
    is_index: bool = False


def read_sitemap(data: bytes, url: str) -> Sitemap | None:
    """None if it is some other kind of file."""
    if url.partition("?")[0].endswith("/llms.txt") and (
        links := _LISTED.findall(data.decode(errors="replace"))
    ):
        return Sitemap(links)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_SITEMAP_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise Refused(_("It is a damaged gzip file.")) from None
        if len(data) > MAX_SITEMAP_BYTES:
            raise Refused(_("It is larger than %d MB.") % (MAX_SITEMAP_BYTES // 1_000_000))
    data = data.removeprefix(b"\xef\xbb\xbf").strip()
    if data.startswith((b"http://", b"https://")):
        urls = data.decode(errors="replace").split()
        return Sitemap(urls) if all(url.startswith("http") for url in urls) else None
    if not data.startswith(b"<") or not _ROOT.search(data[:4096]) or b"<html" in data[:4096].lower():
        return None
    try:
        root = lxml.etree.fromstring(data, lxml.etree.XMLParser(resolve_entities=False, no_network=True))
    except lxml.etree.XMLSyntaxError as error:
        raise Refused(_("The sitemap is not well-formed XML, at line %d.") % error.lineno) from None
    urls = [each.text.strip() for each in root.iterfind("*/{*}loc") if each.text]
    return Sitemap(urls, is_index=root.tag.endswith("sitemapindex"))
