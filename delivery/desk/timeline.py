"""A conversation as staff see it: what was published, their own notes, and what has not arrived."""

from dataclasses import dataclass
from datetime import datetime

from delivery.ledger.outgoing import author_label
from delivery.ledger.reasons import Reason
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import TICKETS, State
from receipts.records.suggested import suggested
from receipts.values import Suggestion

MAX_ENTRIES = 200


@dataclass(frozen=True)
class TimelineEntry:
    at: datetime
    kind: str  # a message's kind, or "note"
    text: str
    author: str = ""
    label: str = ""
    message: Message | None = None
    attempt: Attempt | None = None

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.message.pk if self.message else self.at.timestamp()}"

    @property
    def suggestions(self) -> list[Suggestion]:
        """Staff read each whole, also where the asker got only its title."""
        notice = self.attempt if self.kind == Message.Kind.SYSTEM else None
        return suggested(notice.receipt) if notice and notice.receipt else []


def timeline(conversation: Conversation) -> list[TimelineEntry]:
    published = conversation.messages.select_related(
        "capture", "attempt__written_by", "attempt__approved_by", "attempt__receipt"
    ).prefetch_related("attempt__notifications")
    on_their_way = conversation.attempts.filter(state__in=[State.RESERVED, State.UNKNOWN, State.FAILED])
    dropped = conversation.attempts.filter(
        state=State.CANCELLED, reason__in=[Reason.REJECTED, Reason.FORWARDED]
    )
    tickets = conversation.attempts.filter(TICKETS, state=State.VERIFIED)
    entries = [
        *(_published(message) for message in published.order_by("-id")[:MAX_ENTRIES]),
        *(
            _outgoing(attempt, attempt.created_at)
            for attempt in (on_their_way | dropped | tickets).select_related("written_by", "approved_by")
        ),
        *(
            TimelineEntry(note.created_at, "note", note.text, note.author.get_username())
            for note in conversation.notes.select_related("author")
        ),
    ]
    return sorted(entries, key=lambda entry: entry.at)[-MAX_ENTRIES:]


def _published(message: Message) -> TimelineEntry:
    if message.attempt:
        return _outgoing(message.attempt, message.created_at, message)
    return TimelineEntry(
        message.created_at, message.kind, message.text, label=message.get_kind_display(), message=message
    )


def _outgoing(attempt: Attempt, at: datetime, message: Message | None = None) -> TimelineEntry:
    person = attempt.written_by or attempt.approved_by
    return TimelineEntry(
        at, attempt.kind, attempt.text, str(person or ""), author_label(attempt, None), message, attempt
    )
