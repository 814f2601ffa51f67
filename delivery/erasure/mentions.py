"""Where an email address was typed. Anyone can name it, so no whole conversation goes for that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import Model, Q, QuerySet

from delivery.erasure.erasers import erase_attempts
from delivery.erasure.matching import address_pattern
from delivery.erasure.tickets import delete_tickets
from delivery.models import Attempt, Note, Ticket
from delivery.models.attempts import NAMES_NOBODY
from provenance.erasure import erase_sources
from provenance.erasure_queue import Eraser, eraser
from provenance.models import Capture, Source
from provenance.text.characters import fold
from receipts.models import EvidenceRecord, Faq, Receipt, Ruling
from receipts.records.erasure import erase_faq_captures, erase_receipts

CONTEXT = 120  # characters on either side, for the preview
# A record of what was said is never rewritten, so it goes whole.
_ERASERS: dict[type[Model], Eraser] = {
    Source: erase_sources,
    Capture: erase_faq_captures,
    Attempt: erase_attempts,
    Receipt: erase_receipts,
    Ticket: delete_tickets,
}
# The others lose only the address, from this column.
_COLUMNS = {"note": "text", "ruling": "note", "savedquestion": "question"}
_AT_SIGNS = ("@", "＠", "%40", r"\uff20")  # the last is how SQLite stores "＠" in JSON


@dataclass(frozen=True)
class Mention:
    record: Model
    conversation: UUID | None
    address: str
    context: str = field(compare=False)

    def __str__(self) -> str:
        """As a batch stores it. That is deleted no later than the text that holds the address."""
        return f"{self.record._meta.label} {self.record.pk} {self.address}"

    @property
    def whole_by(self) -> Eraser | None:
        return _ERASERS.get(type(self.record))


def mentions_of(address: str) -> Iterator[Mention]:
    """It reads every message, so call it outside a transaction."""
    # A page that shows the address is nobody's words, and nor is an answer that quotes the page.
    excerpts = _matches(EvidenceRecord.objects.all(), ["excerpt"], address, "receipt")
    quoting = {receipt for receipt, _context in excerpts.values()}
    said = Source.objects.filter(role=Source.Role.CONVERSATION)
    versions = ["captures__title", "captures__text", "captures__extracted"]
    messages = _search(said, versions, address, "captures__message__conversation")
    yield from (each for each in messages if not _is_our_post(each.record))
    for each in _search(Attempt.objects.exclude(NAMES_NOBODY), ["text"], address, "conversation"):
        if not _rests_on(each.record, quoting):
            yield each
    # Once staff have taken it out of an FAQ, or deleted the FAQ, it was not meant to be public.
    approved = Source.objects.filter(role=Source.Role.FAQ).exclude(faq__in=faqs_showing(address))
    yield from _search(Capture.objects.filter(source__in=approved), ["title", "text"], address)
    yield from _search(Receipt.objects.all(), ["question", "query"], address)
    drafts = _search(Receipt.objects.all(), ["draft__text", "draft__limitations"], address)
    yield from (each for each in drafts if each.record.pk not in quoting)
    yield from _search(Ticket.objects.all(), ["subject", "text", "reply"], address)
    yield from _search(Note.objects.all(), ["text"], address, "conversation")
    yield from _search(Ruling.objects.all(), ["note"], address)
    yield from _search(apps.get_model("desk.SavedQuestion").objects.all(), ["question"], address)


def faqs_showing(address: str) -> set[int]:
    """They stay, since staff approved them and the address may be the team's own. Staff are told of them."""
    return set(_matches(Faq.objects.all(), ["question", "answer"], address, "")) if address else set()


@eraser(size=100)
def erase_mentions(ids: list[str], actor: str) -> None:
    """Takes the address out of the records that stay. Those that go whole are given to their own erasers."""
    for label, pk, address in map(str.split, ids):
        model = apps.get_model(label)
        if column := _COLUMNS.get(model._meta.model_name):
            row = model.objects.filter(pk=pk)
            for text in row.select_for_update(no_key=True).values_list(column, flat=True):
                row.update(**{column: address_pattern(address).sub("[erased]", text)})


def _is_our_post(source: Any) -> bool:
    """A copy that was read back goes or stays with the post itself."""
    # The account is compared here, or SQLite would read all of its attempts.
    alike = Attempt.objects.filter(remote_id=source.native_id, erased_at=None)
    return source.account in alike.values_list("account__name", flat=True)


def _rests_on(attempt: Any, receipts: set[UUID]) -> bool:
    """Staff write their own words, whichever receipt they attach."""
    return attempt.kind != Attempt.Kind.STAFF and attempt.receipt_id in receipts


def _search(rows: QuerySet[Any], columns: list[str], address: str, place: str = "") -> Iterator[Mention]:
    found = _matches(rows, columns, address, place)
    for pk, record in sorted(rows.model.objects.in_bulk(found).items()):
        conversation, context = found[pk]
        yield Mention(record, conversation, address, context.strip())


def _matches(rows: QuerySet[Any], columns: list[str], address: str, place: str) -> dict[Any, tuple[Any, str]]:
    """By each matching row's id, its value of `place` and the text around the address."""
    # The database passes on only the texts with an at sign. It cannot compare in every width and case.
    # On a JSON column, only `icontains` compares text.
    signs = [(f"{column}__icontains", sign) for column in columns for sign in _AT_SIGNS]
    candidates = rows.filter(Q(*signs, _connector=Q.OR)).values("pk", *columns, *filter(None, [place]))
    pattern, words, found = address_pattern(address), re.findall("[a-z0-9]+", fold(address)), {}
    for row in candidates.iterator():
        values = (row[column] for column in columns)
        text = "\n".join("\n".join(each) if isinstance(each, list) else each for each in values)
        folded = fold(text)
        if all(word in folded for word in words) and (match := pattern.search(text)):  # the slower is last
            found[row["pk"]] = row.get(place), text[max(match.start() - CONTEXT, 0) : match.end() + CONTEXT]
    return found
