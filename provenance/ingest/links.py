"""Trying a sample of citation links. A file's address is worked out, and only its site can confirm it."""

import random

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.fetching import Visitor
from provenance.models import Source

SAMPLE = 10
SECONDS = 20


def check_links(sources: QuerySet[Source]) -> tuple[bool, list[str]]:
    """Whether every link that was tried opens, and a report, line by line."""
    cited = sources.filter(role=Source.Role.DOCUMENT, withdrawn_at=None, erased_at=None).exclude(url="")
    urls = sorted(set(cited.values_list("url", flat=True)))
    if not urls:
        return False, [_("There is no link to test. Files get one from a base URL.")]
    sample = sorted(random.sample(urls, min(SAMPLE, len(urls))))
    visitor = Visitor(SECONDS)
    faults = [f"{url}: {fault}" for url in sample if (fault := _fault(visitor, url))]
    counts = {"open": len(sample) - len(faults), "tried": len(sample)}
    return not faults, [*faults, _("Citation links that open: %(open)d of %(tried)d tried.") % counts]


def _fault(visitor: Visitor, url: str) -> str:
    try:
        page = visitor.fetch(url, lambda step: {})  # as a customer would, with no login
    except Refused as refusal:
        return _("It could not be checked. %s") % refusal
    return "" if page.status == 200 else _("The server answered HTTP %d.") % page.status
