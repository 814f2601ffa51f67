"""Web addresses, read the way a browser reads them."""

from ada_url import URL

from provenance.errors import Refused


def parse_url(text: str, base: str | None = None) -> URL:
    try:
        url = URL(text, base=base)
    except ValueError:
        raise Refused(f"{text[:200]!r} is not a valid URL.") from None
    if url.protocol not in ("http:", "https:"):
        raise Refused(f"{text[:200]!r} is not a valid URL: only http and https are allowed.")
    return url


def host_of(url: URL) -> str:
    return url.hostname.removesuffix(".")


def canonical_url(text: str, base: str | None = None) -> str:
    """One spelling for one page: no credentials, fragment or trailing dot."""
    url = parse_url(text, base)
    port = f":{url.port}" if url.port else ""
    return f"{url.protocol}//{host_of(url)}{port}{url.pathname}{url.search}"
