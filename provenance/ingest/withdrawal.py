"""Taking a source out of use. Its captures stay, so old receipts still show what was read."""

from django.db import transaction
from django.utils import timezone

from provenance.models import Source
from provenance.search.index import remove_passages
from provenance.signals import source_changed


@transaction.atomic
def withdraw(source: Source, *, until_seen: bool = False) -> bool:
    """Returns whether it was in use. It stays out, unless `until_seen`: a missing page may come back."""
    source.refresh_from_db(from_queryset=Source.objects.select_for_update())
    was_in_use = not source.withdrawn_at
    source.withdrawn_at = source.withdrawn_at or timezone.now()
    source.failing_since = None
    if not until_seen:
        source.excluded, source.due_at = True, None
    source.save(update_fields=["withdrawn_at", "failing_since", "excluded", "due_at"])
    if was_in_use:
        remove_passages([source.pk])
        source_changed.send(Source, source=source)
    return was_in_use
