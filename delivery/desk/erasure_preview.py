"""What an erasure would take with it. It follows the same copies as the erasers, and only reads."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from delivery.desk.models import SavedQuestion
from delivery.erasure import copies
from delivery.erasure.erasers import erase_attempts, erase_conversations
from delivery.erasure.mentions import Mention, erase_mentions, faqs_showing
from delivery.erasure.requests import ErasureTargets, address_in
from delivery.erasure.tickets import delete_tickets, erase_tickets
from delivery.models import Attempt, Note, Ticket
from provenance.batches import in_batches
from provenance.erasure import erase_holders, erase_sources, withdraw_copies
from provenance.models import Capture, Source
from provenance.text.characters import sha256
from receipts.models import EvidenceRecord, Faq, Lesson, Receipt
from receipts.policy.moderation import Moderator
from receipts.records.erasure import (
    drafted_after,
    erase_faq_captures,
    erase_receipts,
    excerpts_of,
    faqs_resting_on,
    lessons_from,
)

IDS_PER_QUERY = 500


@dataclass(frozen=True)
class Preview:
    """Each list holds ids, in order."""

    conversations: list[UUID]  # They lose their asker's name, id and email address.
    sources: list[int]  # messages, posts and pages
    replies: list[int]  # sent or not
    notes: list[int]  # deleted, or with the quotation taken out
    faqs: list[int]  # deleted, or with one wording taken out
    test_questions: list[int]
    lessons: list[int]  # taught or proposed
    tickets: list[int]  # past ones
    receipts: list[UUID]
    faqs_to_read: list[int]  # They stay, and repeat a staff reply that goes.
    faqs_showing: list[int]  # They stay, and show the author's address.
    holders: list[int]  # pages that lose the captures which include its text
    edited_copies: list[int]  # withdrawn
    mentions: list[Mention]  # of their address, outside their own conversations
    is_of_pages: bool

    def __bool__(self) -> bool:
        records = (self.conversations, self.sources, self.replies, self.receipts, self.tickets)
        return any(records) or bool(self.mentions)

    @property
    def naming_conversations(self) -> list[UUID]:
        """They stay, but for the mention. Only a person can tell whether the asker gave their own address."""
        return sorted({each.conversation for each in self.mentions if each.conversation})

    @property
    def digest(self) -> str:
        """Changes when the preview does, so that a confirmation of an outdated one is refused.

        A page's answers are left out, or the erasure of a much-cited page could never be confirmed.
        """
        replies = [] if self.is_of_pages else [self.replies, self.lessons]
        others = [self.notes, self.faqs, self.test_questions, self.tickets, list(map(str, self.mentions))]
        return sha256(str([self.conversations, self.sources, replies, *others]))


@dataclass
class _Affected:
    """The rows found so far. Adding one also adds the rows that its erasure would lead to."""

    sources: dict[int, Source] = field(default_factory=dict)
    receipts: set[UUID] = field(default_factory=set)
    replies: set[int] = field(default_factory=set)
    notes: set[int] = field(default_factory=set)
    reworded_faqs: set[int] = field(default_factory=set)
    lessons: set[int] = field(default_factory=set)

    def add_sources(self, ids: Iterable[int]) -> None:
        for batch in in_batches(set(ids) - self.sources.keys(), IDS_PER_QUERY):
            sources = list(Source.objects.filter(pk__in=batch, erased_at=None))
            self.sources |= {source.pk: source for source in sources}
            quoted = copies.quotations_of(sources)
            self.lessons |= lessons_from(sources)
            self.notes |= quoted.notes.keys()
            self.reworded_faqs |= quoted.faq_questions.keys()
            self.add_receipts(drafted_after(sources) | set(excerpts_of(sources).values()))
            self.add_replies(copies.replies_to(sources) | quoted.replies)
            self.add_sources([*faqs_resting_on(sources), *quoted.faq_records])

    def add_receipts(self, ids: Iterable[UUID]) -> None:
        for batch in in_batches(set(ids) - self.receipts, IDS_PER_QUERY):
            self.receipts.update(batch)
            self.add_replies(copies.answers_on(batch))

    def add_replies(self, ids: Iterable[int]) -> None:
        for batch in in_batches(set(ids) - self.replies, IDS_PER_QUERY):
            self.replies.update(batch)
            self.add_sources(copies.echoes_of(batch))


def preview(named: ErasureTargets, author: str = "") -> Preview:
    affected, conversations = _Affected(), named.get(erase_conversations, [])
    for batch in in_batches(conversations, IDS_PER_QUERY):
        sources, replies = copies.said_in(batch)
        affected.add_sources(sources)
        affected.add_replies(replies)
    affected.add_sources(named.get(erase_sources, []))
    affected.add_receipts(named.get(erase_receipts, []))
    affected.add_replies(named.get(erase_attempts, []))
    holders = named.get(erase_holders, [])
    captures = holders + named.get(erase_faq_captures, [])
    affected.add_receipts(_values_for(EvidenceRecord.objects.all(), captures, by="capture", column="receipt"))

    roles = {source.role for source in affected.sources.values()}
    with_text = Attempt.objects.exclude(text="")
    by_staff = _values_for(with_text.filter(kind=Attempt.Kind.STAFF), affected.replies, column="text")
    said = copies.pattern_of(by_staff, Moderator())
    deleted_faqs = _values_for(Faq.objects.all(), affected.sources, by="record")
    changed_faqs = affected.reworded_faqs | deleted_faqs
    repeating = (
        [pk for pk, answer in Faq.objects.values_list("pk", "answer") if said.search(answer)] if said else []
    )
    tickets = sorted({*named.get(erase_tickets, []), *named.get(delete_tickets, [])})
    repeating += _values_for(Ticket.objects.exclude(group__faq=None), tickets, column="group__faq")
    return Preview(
        conversations=conversations,
        sources=sorted(pk for pk, source in affected.sources.items() if source.role != Source.Role.FAQ),
        replies=sorted(_values_for(with_text, affected.replies)),
        notes=sorted(affected.notes | _values_for(Note.objects.all(), conversations, by="conversation")),
        faqs=sorted(changed_faqs),
        test_questions=sorted(
            _values_for(SavedQuestion.objects.all(), affected.sources, by="origin__context__source")
            | _values_for(SavedQuestion.objects.all(), named.get(erase_receipts, []), by="origin")
        ),
        lessons=sorted(
            affected.lessons | _values_for(Lesson.objects.all(), named.get(erase_receipts, []), by="receipt")
        ),
        tickets=tickets,
        receipts=sorted(_values_for(Receipt.objects.filter(erased_at=None), affected.receipts)),
        faqs_to_read=sorted(set(repeating) - deleted_faqs),
        faqs_showing=sorted(faqs_showing(address_in(author)) - changed_faqs),
        holders=sorted(_values_for(Capture.objects.all(), holders, column="source")),
        edited_copies=named.get(withdraw_copies, []),
        mentions=named.get(erase_mentions, []),
        is_of_pages=Source.Role.DOCUMENT in roles and not conversations,
    )


def _values_for(rows: QuerySet[Any], ids: Collection[Any], *, by: str = "pk", column: str = "pk") -> set[Any]:
    return {
        value
        for batch in in_batches(ids, IDS_PER_QUERY)
        for value in rows.filter(**{f"{by}__in": batch}).values_list(column, flat=True)
    }
