"""Giving up the hashes that were kept under a lost credential key, so that imports run again."""

from delivery.erasure.tickets import requesters_under_another_key
from provenance.batches import in_batches
from provenance.models import Capture
from provenance.tombstones import KEYED, opened


def forget_lost_key(*, dry_run: bool) -> int:
    """Returns how many hashes today's key cannot read."""
    sealed = Capture.objects.filter(sha256__startswith=KEYED).values_list("pk", "sha256", "sketch")
    captures = [pk for pk, digest, sketch in sealed.iterator() if opened(digest, sketch)[0].startswith(KEYED)]
    requesters = requesters_under_another_key()
    count = len(captures) + requesters.count()
    if not dry_run:
        for batch in in_batches(captures, 500):
            Capture.objects.filter(pk__in=batch).update(sha256="", sketch=b"")
        requesters.delete()
    return count
