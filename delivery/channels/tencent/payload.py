"""Our message: text that any client shows, and the receipt as data for clients that know it."""

import secrets
import time
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from delivery.channels.plain_text import choices_to_type, with_receipt
from delivery.channels.protocol import DoesNotFit, Outgoing, Post
from delivery.channels.tencent.api import serialised
from delivery.channels.tencent.wire import group_fields

MAX_REQUEST_BYTES = 8000  # the documents give both 8 KB and 12 KB


def compose(message: Outgoing, *, bot: str) -> Post:
    text = with_receipt(message) + choices_to_type(message, "" if "peer" in message.address else f"@{bot} ")
    asker = message.address.get("asker", "")
    if "peer" in message.address:
        envelope: dict[str, Any] = {
            "To_Account": message.address["peer"],
            "SyncOtherMachine": 1,  # keeps it in the bot's own history, where we read it back
            "MsgSeq": time.time_ns() // 1_000_000 % 2**32,  # orders our messages within one second
            "MsgRandom": secrets.randbits(32),
        }
    else:
        envelope = {**group_fields(message.address), "Random": secrets.randbits(32)}
        if asker:
            text = f"@{asker} {text}"
            envelope["GroupAtInfo"] = [{"GroupAtAllFlag": 0, "GroupAt_Account": asker}]
    body = [{"MsgType": "TIMTextElem", "MsgContent": {"Text": text}}]
    for data in _ever_smaller_data(message):
        request = {"From_Account": bot, **envelope, "MsgBody": body, "CloudCustomData": serialised(data)}
        if len(serialised(request).encode()) <= MAX_REQUEST_BYTES:
            return Post(message.key, message.address, text, request)
    raise DoesNotFit(_("The message is over Tencent RTC Chat's limit of 8 KB."))


def _ever_smaller_data(message: Outgoing) -> Iterator[dict[str, Any]]:
    """An excerpt is whole or absent, because a cut one would not match its hash."""
    data = {"delivery": message.key, "kind": message.kind, "choices": message.extras.get("choices", [])}
    if not message.receipt_id:
        yield {**data, "receipt": None}
        return
    receipt = {"id": message.receipt_id, "purpose": message.purpose}
    evidence = [
        {
            "id": source.id,
            "kind": source.kind,
            "title": source.title,
            "url": source.url,
            "excerpt": source.excerpt,
            "excerpt_hash": source.excerpt_hash,
            "retrieved_at": source.retrieved_at.isoformat(),
        }
        for source in message.sources
    ]
    yield {**data, "receipt": {**receipt, "evidence": evidence}}
    for field in ("excerpt", "title", "url"):  # titles and links are in the text as well
        for item in reversed(evidence):
            del item[field]
            yield {**data, "receipt": {**receipt, "evidence": evidence}}
