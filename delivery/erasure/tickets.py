"""Deleting past tickets: one person's, or a whole import."""

import math
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from delivery.models import ErasedRequester, Ticket, TicketGroup, TicketImport
from provenance.credentials import key_mark, keyed_hash
from provenance.erasure_queue import erase, eraser
from provenance.retention import ACTOR, cutoff
from provenance.runtime.jobs import Queue, chore

Stage = TicketImport.Stage


def requester_digest(address: str) -> str:
    return key_mark() + keyed_hash(address)[:56]


def requesters_under_another_key() -> QuerySet[ErasedRequester]:
    return ErasedRequester.objects.exclude(digest__startswith=key_mark())


@eraser(size=500)
def erase_tickets(ids: list[int], actor: str) -> None:
    """Their requesters' tickets stay out of later imports too."""
    tickets = Ticket.objects.filter(pk__in=ids)
    of_people = tickets.exclude(ticket_import__stage=Stage.DELETING).exclude(requester="")
    digests = map(requester_digest, of_people.values_list("requester", flat=True))
    ErasedRequester.objects.bulk_create(map(ErasedRequester, digests), ignore_conflicts=True)
    delete_tickets.run(ids, actor)


@eraser(size=500)
def delete_tickets(ids: list[int], actor: str) -> None:
    """A proposal may repeat any ticket of its group, so it is made again from those that are left."""
    tickets = Ticket.objects.filter(pk__in=ids)
    imports = TicketImport.objects.filter(pk__in=set(tickets.values_list("ticket_import", flat=True)))
    list(imports.order_by("pk").select_for_update(no_key=True))  # the job writes under this lock
    groups = TicketGroup.objects.filter(pk__in=set(tickets.values_list("group", flat=True)))
    tickets.delete()
    groups.filter(tickets=None).delete()
    if groups.update(wordings=[], answer="", is_proposed=False):
        imports.filter(stage=Stage.DONE).update(stage=Stage.PROPOSING, due_at=timezone.now())


@eraser(size=1)
def erase_ticket_imports(ids: list[int], actor: str) -> None:
    for pk in ids:  # Its work stops, and its file may be imported anew.
        TicketImport.objects.filter(pk=pk).update(stage=Stage.DELETING, due_at=None, digest=str(pk))
    if tickets := list(Ticket.objects.filter(ticket_import__in=ids).values_list("pk", flat=True)):
        erase({erase_tickets: tickets, erase_ticket_imports: ids}, actor=actor)
    else:
        TicketImport.objects.filter(pk__in=ids).delete()


def delete_import(doomed: TicketImport, *, actor: str, seconds: float = math.inf) -> bool:
    """Returns whether it finished within `seconds`. The FAQs that were approved from it stay."""
    return erase({erase_ticket_imports: [doomed.pk]}, actor=actor, seconds=seconds)


@chore(Queue.FETCH, every=timedelta(hours=1))
def expire_tickets() -> None:
    if before := cutoff(settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS):
        for old in TicketImport.objects.filter(created_at__lt=before):
            delete_import(old, actor=ACTOR)
