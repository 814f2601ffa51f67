"""Withdrawing what an earlier import found in a place, and this one did not."""

import os

from django.utils.translation import gettext as _

from provenance.ingest.declarations import at_or_above, sources_under
from provenance.ingest.store import Store
from provenance.ingest.withdrawal import withdraw
from provenance.models import Source


def withdraw_missing(root: str, store: Store, *, is_confirmed: bool) -> None:
    """A failed build or mount looks like a removal, so the loss of most of it has to be confirmed."""
    summary, in_use = store.summary, sources_under(root).filter(withdrawn_at=None)
    unseen = in_use.filter(checked_at__lt=store.started).values_list(
        "pk", "key", "location", "current__sha256"
    )
    # The date alone is not enough: an overlapping import that began earlier may have set it back.
    missing = [
        (pk, location, digest)
        for pk, key, location, digest in unseen
        if key not in store.found
        and store.unread.isdisjoint(at_or_above(location))
        and not _is_imported_apart(location, store)
    ]
    if not missing:
        return
    renamed = set(in_use.filter(checked_at__gte=store.started).values_list("current__sha256", flat=True))
    lost = {
        pk
        for pk, location, digest in missing
        if digest not in renamed and store.passed_over.isdisjoint(at_or_above(location))
    }
    held = in_use.count() - summary.new + summary.gone
    if not is_confirmed and 2 * len(lost) > held and (len(lost) > 1 or not summary.stored):
        summary.stopped = _(
            "%(lost)d of the %(held)d documents from %(place)s are missing or empty, and were not withdrawn. "
            "If that is intended, import again with --withdraw-missing, or tick Withdraw what is missing."
        ) % {"lost": len(lost), "held": held, "place": root}
    for pk, _location, _digest in missing:
        if not (summary.stopped and pk in lost):
            summary.gone += withdraw(Source(pk=pk), until_seen=True)


def _is_imported_apart(location: str, store: Store) -> bool:
    """Whether it was imported for staff from inside a folder that this import did not open."""
    folders = [f"{os.path.dirname(place)}/" for place in store.declaration.internal_around(location)]
    return any(store.passed_over.intersection(at_or_above(folder)) for folder in folders)
