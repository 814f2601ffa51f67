"""Giving up the hashes that were kept under a lost credential key, so that imports run again."""

from delivery.erasure.tickets import requesters_under_another_key
from provenance.batches import in_batches
from provenance.credentials import key_mark
from provenance.models import Capture
from provenance.tombstones import KEYED, opened
from receipts.models import Ruling
from receipts.policy.rulings import KEPT, rekey


def forget_lost_key(*, dry_run: bool) -> int:
    """Returns how many hashes today's key cannot read."""
    sealed = Capture.objects.filter(sha256__startswith=KEYED).values_list("pk", "sha256", "sketch")
    captures = [pk for pk, digest, sketch in sealed.iterator() if opened(digest, sketch)[0].startswith(KEYED)]
    requesters = requesters_under_another_key()
    rulings = Ruling.objects.filter(key__startswith=KEPT).exclude(key__startswith=KEPT + key_mark())
    count = len(captures) + requesters.count() + rulings.count()
    if not dry_run:
        for batch in in_batches(captures, 500):
            Capture.objects.filter(pk__in=batch).update(sha256="", sketch=b"")
        requesters.delete()
        # Neither may be empty: the key joins a ruling to its receipts, and no side upheld means both were.
        rulings.exclude(upheld="").update(upheld=KEYED)
        for key, pk in dict(rulings.values_list("key", "pk")).items():
            rekey(key, f"{KEYED}{pk}")
    return count
