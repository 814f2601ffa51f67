"""Recording what was observed. A change is a new capture; no change only notes that it was seen again."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from provenance.models import Capture, Source
from provenance.runtime.sql_writes import insert, save
from provenance.signals import source_changed
from provenance.text.characters import sha256, storable


@transaction.atomic
def observe(source: Source, text: str, **details: Any) -> Capture:
    """Returns the source's current capture after seeing `text`. `details` are fields of a new `Capture`.

    An erased source stays erased: its tombstone is returned and nothing is stored.
    """
    source.refresh_from_db(from_queryset=Source.objects.select_for_update())
    previous = source.current
    digest = sha256(text)
    if previous and source.erased_at:
        return previous
    if previous and previous.sha256 == digest:
        previous.last_seen_at = timezone.now()
        Capture.objects.filter(pk=previous.pk).update(last_seen_at=previous.last_seen_at)
        return previous
    capture = Capture.objects.create(
        source=source, number=previous.number + 1 if previous else 1, text=text, sha256=digest, **details
    )
    source.current = capture
    source.save(update_fields=["current"])
    if previous:
        source_changed.send(Source, source=source)
    return capture


def observe_message(
    *,
    channel: str,
    account: str,
    native_id: str,
    text: str,
    parent_native_id: str = "",
    is_new: bool = False,
    **details: Any,
) -> Capture:
    """Captures a chat message, post, comment or article. It is context: it gets no passages.

    `is_new` spares the lookups, for a caller who holds a transaction and knows that the id was never seen.
    """
    details = {name: storable(value) if isinstance(value, str) else value for name, value in details.items()}
    key, text = message_key(channel, account, native_id), storable(text)
    described = {
        "role": Source.Role.CONVERSATION,
        "channel": channel,
        "account": account,
        "native_id": native_id,
        "parent_native_id": parent_native_id,
        "url": details.get("origin", ""),
    }
    if not is_new:
        return observe(Source.objects.get_or_create(key=key, defaults=described)[0], text, **details)
    source = insert(Source(key=key, **described))
    source.current = insert(Capture(source=source, number=1, text=text, sha256=sha256(text), **details))
    save(source, "current_id")
    return source.current


def message_key(channel: str, account: str, native_id: str) -> str:
    return f"{channel}:{account}:{native_id}"
