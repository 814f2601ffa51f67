"""Finding more sources with SearXNG. A hit counts only once its page is fetched and captured."""

import logging
import re
from contextlib import suppress

from django.conf import settings

from provenance import outbound
from provenance.addresses import canonical_url
from provenance.errors import Refused
from provenance.ingest.fetching import Visitor
from provenance.ingest.pages import PageReader
from provenance.ingest.summary import Summary
from provenance.models import Source
from provenance.text.characters import language_of

logger = logging.getLogger(__name__)

MAX_HITS = 3
MAX_QUERY_CHARACTERS = 300
SEARCH_SECONDS = 5
FETCH_SECONDS = 10


def discover(question: str) -> int:
    """Captures the first few pages that a web search finds, and returns how many were new. Never raises."""
    if not settings.COUNTERFOIL_SEARXNG_URL:
        return 0
    summary = Summary()
    try:
        hits = [url for url in _search(question) if _is_unknown(url)]
        reader = PageReader(Visitor(FETCH_SECONDS), summary)
        for url in hits[:MAX_HITS]:
            with suppress(Refused):
                reader.visit(url, accepts=_is_unknown)
    except (Refused, outbound.NoReply) as error:
        logger.warning("Web search failed: %s", error)
    except Exception:  # the asker still gets an answer or a person
        logger.exception("Web search failed")
    return summary.new


def _is_unknown(url: str) -> bool:
    return not Source.objects.filter(key=url).exists()


def _search(question: str) -> list[str]:
    # SearXNG obeys words that start with these, and "!!" sends the query to an outside site.
    query = " ".join(re.sub(r"(?<!\S)[!:<]+", "", question).split())[:MAX_QUERY_CHARACTERS]
    if not query:
        return []
    reply = outbound.call(
        "GET",
        settings.COUNTERFOIL_SEARXNG_URL.rstrip("/").removesuffix("/search") + "/search",
        params={"q": query, "format": "json", "language": language_of(query)},
        timeout=SEARCH_SECONDS,
    )
    if reply.status == 403:
        raise Refused("SearXNG answered HTTP 403. Add json to search.formats in its settings.")
    if reply.status == 429:
        raise Refused("SearXNG answered HTTP 429. Add this server to pass_ip in its limiter.toml.")
    found = reply.json() if reply.status == 200 else None
    if not isinstance(found, dict) or not isinstance(found.get("results"), list):
        raise Refused(f"SearXNG answered HTTP {reply.status} with no list of results.")
    if not found["results"] and found.get("unresponsive_engines"):
        raise Refused(f"SearXNG's engines did not answer: {str(found['unresponsive_engines'])[:300]}")
    urls = []
    for result in found["results"][:20]:
        if isinstance(result, dict) and isinstance(result.get("url"), str):
            with suppress(Refused):
                urls.append(canonical_url(result["url"]))
    return list(dict.fromkeys(urls))
