"""People who want no replies from us."""

import re

from django.db.models.functions import Lower

from delivery.channels.protocol import Identity
from delivery.channels.public import Record
from delivery.models import Account, OptOut
from provenance.text.characters import fold
from receipts.validation import checked_text

_HANDLE = re.compile(r"@[a-z0-9_-]+")
# The whole message, so that "how do I stop a sync?" is still a question.
_ASKS_TO_STOP = re.compile(
    r"\W*(?:please )?(?:stop(?: (?:replying|responding)(?: to me)?| it)?|unsubscribe(?: me)?|opt[ -]?out"
    r"|(?:do not|don['’]?t) (?:reply|respond)(?: to me)?(?: again| any ?more)?|no more replies|leave me alone"
    r"|(?:今後|もう)?(?:は|、)?(?:配信|返信|リプ(?:ライ)?|コメント)?[はを]?(?:停止(?:して)?|不要(?:です)?|しないで|やめて)(?:ください)?"
    r"|ストップ)(?:,? please)?\W*"
)


def opt_out(channel: str, author: str, *, actor: str) -> None:
    OptOut.objects.get_or_create(channel=channel, author=_spelling(author), defaults={"recorded_by": actor})


def opt_in(channel: str, author: str) -> bool:
    return OptOut.objects.filter(channel=channel, author__iexact=_spelling(author)).delete()[0] > 0


def has_opted_out(channel: str, author: Identity) -> bool:
    # A handle counts with or without its @: one reply too few is the lesser harm.
    names = {name.lower() for name in (author.id, author.handle, f"@{author.handle}")}
    listed = OptOut.objects.filter(channel=channel).annotate(name=Lower("author"))
    return listed.filter(name__in=names).exists()


def note_request_to_stop(account: Account, record: Record) -> None:
    text = fold(record.readable or record.text)
    is_to_us = f"@{account.handle.lower()}" in _HANDLE.findall(text)
    if is_to_us and not record.is_ours and _ASKS_TO_STOP.fullmatch(_HANDLE.sub("", text).strip()):
        opt_out(account.channel, record.author.id, actor=record.url[:200])


def _spelling(author: str) -> str:
    return checked_text(author, name="author", limit=200).strip().lower()
