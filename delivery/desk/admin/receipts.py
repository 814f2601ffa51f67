"""Receipts and conflicts: their pages reach into the ledger, so they are registered from here."""

import uuid
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from delivery.desk.admin.base import ScreenAdmin, badge
from delivery.desk.admin.exporting import Exportable
from delivery.desk.reason_labels import purpose_labels, why
from delivery.desk.screens.trace_and_conflict import ConflictScreen, TraceScreen
from receipts.blockers import Code
from receipts.models import ConflictRecord, Receipt, Ruling


class OutcomeFilter(admin.SimpleListFilter):
    """Its choices are fixed, because Django would read the whole table to list those of a plain column."""

    title = _("outcome")
    parameter_name = "outcome"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("passed", _("Passed")), ("recalled", _("Recalled")), *Code.choices]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        chosen = self.value()
        if chosen == "recalled":
            return queryset.exclude(recalled_at=None)
        if chosen in ("passed", *Code.values):
            return queryset.filter(stop_reason="" if chosen == "passed" else chosen)
        return queryset


class PurposeFilter(admin.SimpleListFilter):
    title = _("purpose")
    parameter_name = "for"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(purpose_labels().items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return (
            queryset.filter(purpose=self.value()) if self.value() in dict(self.lookup_choices) else queryset
        )


@admin.register(Receipt)
class ReceiptAdmin(Exportable, ScreenAdmin):
    screen = TraceScreen
    list_display = ["asked", "outcome", "topic", "via", "created_at"]
    list_filter = [PurposeFilter, "via", OutcomeFilter]
    ordering = ["-created_at"]
    sortable_by = ["created_at"]
    search_fields = ["question"]
    search_help_text = _("Words of the question, or a receipt's id.")

    export_name = "receipts"
    export_logged = gettext_noop("Exported receipts.")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        labels = purpose_labels()
        for receipt in changelist.result_list:
            receipt.purpose_label = labels.get(receipt.purpose, receipt.purpose)
        return changelist

    @admin.display(description=_("purpose"))
    def topic(self, receipt: Any) -> str:
        return receipt.purpose_label

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        with suppress(ValueError):
            return queryset.filter(pk=uuid.UUID(search_term.strip())), False
        return super().get_search_results(request, queryset, search_term)

    @admin.display(description=_("question"))
    def asked(self, receipt: Receipt) -> str:
        return Truncator(receipt.question or str(receipt.pk)).chars(90)

    @admin.display(description=_("outcome"))
    def outcome(self, receipt: Receipt) -> str:
        if receipt.recalled_at:
            return badge("bad", _("Recalled"))
        return why(receipt.stop_reason) if receipt.stop_reason else badge("good", _("Passed"))


@admin.register(ConflictRecord)
class ConflictAdmin(ScreenAdmin):
    screen = ConflictScreen
    list_display = ["asked", "claims", "status", "seen"]
    list_select_related = ["receipt"]
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        is_ruled = Exists(Ruling.objects.filter(key=OuterRef("key")))
        return super().get_queryset(request).annotate(is_ruled=is_ruled)

    @admin.display(description=_("question"))
    def asked(self, conflict: ConflictRecord) -> str:
        return str(conflict.receipt)

    @admin.display(description=_("created"), ordering="receipt__created_at")
    def seen(self, conflict: ConflictRecord) -> datetime:
        return conflict.receipt.created_at

    @admin.display(description=_("claims"))
    def claims(self, conflict: ConflictRecord) -> str:
        return " / ".join(claim.get("value", "") for claim in (conflict.first_claim, conflict.second_claim))

    @admin.display(description=_("ruling"))
    def status(self, conflict: Any) -> str:
        return badge("good", _("Ruled on")) if conflict.is_ruled else badge("warn", _("No ruling"))
