"""Past tickets: importing a file, and what was learnt from it."""

from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import roles
from delivery.desk.screens.base import Screen, action
from delivery.desk.screens.erasing import SECONDS_ON_SCREEN
from delivery.desk.tickets.findings import figures_of, open_groups, progress_of
from delivery.desk.tickets.importing import ask_again, import_tickets
from delivery.erasure.tickets import delete_import
from delivery.ledger.states import Overtaken
from delivery.models import TicketGroup, TicketImport
from provenance.errors import Refused
from receipts.models import Purpose

GROUPS_PER_PAGE = 20


class _TicketScreen(Screen):
    permission_required = "delivery.view_ticketimport"

    def may_use_models(self) -> bool:
        """Only whoever may connect a model may send tickets to it."""
        if self.field("use_model"):
            self.require(roles.CONNECT_MODEL)
        return bool(self.field("use_model"))


class TicketImportsScreen(_TicketScreen):
    template = "desk/tickets/imports.html"

    def context(self) -> dict[str, Any]:
        return {
            "title": _("Past tickets"),
            "imports": TicketImport.objects.annotate(size=Count("tickets")).order_by("-pk"),
            "purposes": Purpose.objects.filter(is_active=True),
        }

    # Reading a file is too slow for a transaction.
    @action("delivery.add_ticketimport", gettext_noop("Imported past tickets."), atomic=False)
    def do_import_tickets(self) -> TicketImport:
        if (file := self.request.FILES.get("file")) is None:
            raise Refused(_("Choose a file."))
        choices: dict[str, Any] = {"purpose": self.field("purpose"), "may_use_models": self.may_use_models()}
        with NamedTemporaryFile() as copy:
            copy.writelines(file.chunks())
            copy.flush()
            run = import_tickets(file.name or "", Path(copy.name), **choices)
        self.next_url = reverse("admin:ticket_import", args=[run.pk])
        return run


class TicketImportScreen(_TicketScreen):
    template = "desk/tickets/import.html"
    live_template = "desk/tickets/progress.html"

    @cached_property
    def subject(self) -> TicketImport:
        return get_object_or_404(TicketImport, pk=self.kwargs["pk"])

    def live_context(self) -> dict[str, Any]:
        done, total = progress_of(self.subject)
        return {"run": self.subject, "done": done, "total": total}

    def context(self) -> dict[str, Any]:
        return self.live_context() | {
            "title": self.subject.name,
            "figures": figures_of(self.subject),
            "approved": self.subject.groups.exclude(faq=None).count(),
            "page": Paginator(open_groups(self.subject), GROUPS_PER_PAGE).get_page(
                self.request.GET.get("page")
            ),
        }

    @action("delivery.change_ticketimport", gettext_noop("The tickets are being asked again."))
    def do_ask_again(self) -> None:
        ask_again(self.subject, purpose=self.subject.purpose, may_use_models=self.may_use_models())

    @action("delivery.change_ticketimport", gettext_noop("Dismissed the proposal."))
    def do_dismiss_group(self) -> TicketGroup:
        if not (group := open_groups(self.subject).filter(pk=self.number("group")).first()):
            raise Overtaken(_("Someone else has already done that."))
        self.subject.groups.filter(pk=group.pk).update(is_dismissed=True)
        self.next_url = self.request.get_full_path()
        return group

    @action("delivery.delete_ticketimport", gettext_noop("Deleted the import and its tickets."), atomic=False)
    def do_delete_tickets(self) -> None:
        self.log(self.subject)
        self.next_url = reverse("admin:tickets")
        if not delete_import(self.subject, actor=self.user.get_username(), seconds=SECONDS_ON_SCREEN):
            self.tell(_("The erasure has begun, and goes on in the background."))
