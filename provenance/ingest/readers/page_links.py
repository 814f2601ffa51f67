"""The links of a page. A canonical link is ignored, so that no page can claim another address."""

import re
from contextlib import suppress

from provenance.addresses import canonical_url
from provenance.errors import Refused
from provenance.ingest.readers.html import parse_html

_TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|fbclid|gclid)=[^&]*&?")


def links_in(html: str, url: str) -> list[str]:
    try:
        page = parse_html(html)
    except Refused:
        return []
    for base in page.xpath("//base/@href")[:1]:
        with suppress(Refused):
            url = canonical_url(base, url)
    targets = page.xpath("//a/@href | //area/@href | //frame/@src")
    for refresh in page.xpath("//meta[@http-equiv='refresh' or @http-equiv='Refresh']/@content"):
        targets.append(refresh.partition("=")[2].strip("'\" "))
    links = []
    for target in dict.fromkeys(target.partition("#")[0] for target in targets):
        with suppress(Refused):
            links.append(_TRACKING.sub("", canonical_url(target, url)).rstrip("?&"))
    return list(dict.fromkeys(links))
