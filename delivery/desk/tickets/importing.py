"""Storing a file's tickets, with personal details masked. The file itself is not kept."""

from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.desk.tickets.boilerplate import remove_boilerplate
from delivery.desk.tickets.learning import learn_from_tickets
from delivery.desk.tickets.mailboxes import tickets_in_mailbox
from delivery.desk.tickets.tables import tickets_in_table
from delivery.desk.tickets.wording import PastTicket
from delivery.erasure.tickets import requester_digest, requesters_under_another_key
from delivery.models import ErasedRequester, Ticket, TicketImport
from provenance.credentials import keyed_hash
from provenance.errors import Refused
from provenance.ingest.readers import suffix_of
from provenance.text.characters import storable
from provenance.tombstones import ErasedUnderAnotherKey
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import purpose_named
from receipts.validation import MAX_QUESTION

MOST_TICKETS = 50_000
LARGEST_TABLE = 200_000_000  # bytes. It is read whole, which a mailbox is not.
LONGEST_SUBJECT = 200


def import_tickets(name: str, path: Path, *, purpose: str, may_use_models: bool = False) -> TicketImport:
    """Tickets that were imported before are only asked again, and an erased person's are left out."""
    purpose_named(purpose)
    if requesters_under_another_key().exists():
        raise ErasedUnderAnotherKey
    read = _read(name, path)
    moderator = Moderator()
    erased = set(ErasedRequester.objects.values_list("digest", flat=True))
    masked = (_masked(each, moderator) for each in read if each)
    tickets = [ticket for ticket in masked if ticket and requester_digest(ticket.requester) not in erased]
    if faults := moderator.fault_blockers():
        raise Refused(faults[0].staff_note)
    if not tickets:
        raise Refused(_("It holds no customer's question."))
    remove_boilerplate(tickets)
    digest = keyed_hash("".join(sorted(map(repr, read))))
    choices = {"purpose": purpose, "may_use_models": may_use_models}
    with transaction.atomic():
        details = {"name": storable(name)[-200:], "left_out": len(read) - len(tickets), **choices}
        stored, is_new = TicketImport.objects.get_or_create(digest=digest, defaults=details)
        if is_new:
            for ticket in tickets:
                ticket.ticket_import = stored
            Ticket.objects.bulk_create(tickets, batch_size=500)
        is_unfinished = stored.stage != TicketImport.Stage.DONE
        is_same = (stored.purpose, stored.may_use_models) == (purpose, may_use_models)
        if is_new or not (is_unfinished and is_same):
            ask_again(stored, purpose=purpose, may_use_models=may_use_models)
    return stored


def _read(name: str, path: Path) -> list[PastTicket | None]:
    with path.open("rb") as stream:
        is_mailbox = stream.read(5) == b"From "
    if is_mailbox:
        read = list(tickets_in_mailbox(path))
    elif suffix_of(name) not in (".csv", ".tsv", ".txt", ".xlsx", ""):
        raise Refused(_("Export the tickets as CSV, Excel (.xlsx) or mbox."))
    elif path.stat().st_size > LARGEST_TABLE:
        raise Refused(_("It is larger than %d MB.") % (LARGEST_TABLE // 1_000_000))
    else:
        read = list(tickets_in_table(path.read_bytes(), is_workbook=suffix_of(name) == ".xlsx"))
    if len(read) > MOST_TICKETS:
        raise Refused(_("It has more than %d tickets. Export a shorter period.") % MOST_TICKETS)
    return read


def _masked(read: PastTicket, moderator: Moderator) -> Ticket | None:
    def kept(text: str, length: int) -> str:
        return moderator.mask(read.without_people(text[: 2 * length]))[:length]

    subject, text = kept(read.subject, LONGEST_SUBJECT), kept(read.text, MAX_QUESTION - LONGEST_SUBJECT - 1)
    if not any(map(str.isalpha, subject + text)):
        return None
    # The first reply often only asks for details, and the last only says goodbye.
    reply = max((kept(each, MAX_QUESTION) for each in read.replies), key=len, default="")
    return Ticket(requester=read.requester[:254], subject=subject, text=text, reply=reply)


@transaction.atomic
def ask_again(stored: TicketImport, *, purpose: str, may_use_models: bool) -> None:
    """Groups that staff have approved or dismissed stay as they are. A running job loses its lease."""
    standing = TicketImport.objects.filter(pk=stored.pk).exclude(stage=TicketImport.Stage.DELETING)
    start = {"stage": TicketImport.Stage.ASKING, "due_at": timezone.now()}
    if standing.update(purpose=purpose, may_use_models=may_use_models, **start):
        stored.tickets.update(outcome="")
        learn_from_tickets.enqueue(stored.pk)
