from typing import Any

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from provenance.admin.captures import rendered
from provenance.admin.records import RecordAdmin
from provenance.copies import internal_ids, public_copies_notes
from provenance.ingest.declarations import set_kind
from provenance.ingest.includes import withdraw_includers
from provenance.ingest.links import check_links
from provenance.ingest.pages import schedule
from provenance.ingest.refresh import refresh_soon
from provenance.ingest.restoring import accept_correction, restore
from provenance.ingest.withdrawal import withdraw
from provenance.kinds import Kind
from provenance.models import Source
from provenance.search.embeddings import notice
from provenance.tombstones import TOMBSTONE
from provenance.trust import reclassify, widening_note

_STATES = {
    "live": (_("In use"), Q(withdrawn_at=None, erased_at=None)),
    "failing": (_("Failing"), Q(failing_since__isnull=False)),
    "withdrawn": (_("Withdrawn"), Q(withdrawn_at__isnull=False, erased_at=None)),
    "corrected": (
        _("Correction to read"),
        Q(awaits_correction=True, current__erased_at=None, current__isnull=False),
    ),
    "erased": (_("Erased"), Q(erased_at__isnull=False)),
}


class StateFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(name, label) for name, (label, _rows) in _STATES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Source]) -> QuerySet[Source]:
        chosen = _STATES.get(self.value() or "")
        return queryset.filter(chosen[1]) if chosen else queryset


class RoleFilter(admin.SimpleListFilter):
    """Shows documents unless told otherwise, as every chat message is a source too."""

    title = _("role")
    parameter_name = "role"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Source.Role.choices

    def value(self) -> str:
        return super().value() or Source.Role.DOCUMENT

    def choices(self, changelist: Any) -> Any:
        return list(super().choices(changelist))[1:]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Source]) -> QuerySet[Source]:
        return queryset.filter(role=self.value())


@admin.register(Source)
class SourceAdmin(RecordAdmin):
    list_display = ["__str__", "url", "kind", "state", "last_seen", "last_error"]
    list_filter = [StateFilter, "kind", RoleFilter]
    search_fields = ["title", "key"]
    actions = [
        "refresh_now",
        "withdraw_sources",
        "restore",
        "accept_corrections",
        "make_official",
        "make_internal",
        "make_community",
        "test_links",
    ]
    readonly_fields = [
        *("title", "url", "location", "kind", "first_hand", "product", "version", "state", "last_error"),
        *("failing_since", "last_seen", "history", "due_at", "omissions", "as_read"),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.method == "GET" and (warning := notice()):
            messages.warning(request, warning)
        return super().changelist_view(request, extra_context)

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        were_internal = internal_ids()
        response = super().response_action(request, *args, **kwargs)
        for note in withdraw_includers() + public_copies_notes(were_internal):
            self.message_user(request, note, messages.WARNING)
        return response

    def get_queryset(self, request: HttpRequest) -> QuerySet[Source]:
        sources = super().get_queryset(request)
        return sources.select_related("current").defer("current__text", "current__extracted")

    def get_fields(self, request: HttpRequest, obj: Source | None = None) -> list[Any]:
        scope = ["declared_product", "declared_version"] if obj and obj.role == Source.Role.DOCUMENT else []
        return [*self.readonly_fields, *scope, *(["refresh_hours"] if obj and obj.is_fetched else [])]

    def save_model(self, request: HttpRequest, obj: Source, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data)
        schedule(obj)
        reclassify(Source.objects.filter(pk=obj.pk))

    @admin.display(description=_("state"))
    def state(self, source: Source) -> str:
        signs = {
            "erased": source.erased_at,
            "corrected": source.awaits_correction and source.current and not source.current.erased_at,
            "withdrawn": source.withdrawn_at,
            "failing": source.failing_since,
        }
        return str(_STATES[next((name for name, sign in signs.items() if sign), "live")][0])

    @admin.display(description=_("last seen"), ordering="current__last_seen_at")
    def last_seen(self, source: Source) -> str | None:
        if source.current is None:
            return None
        return date_format(localtime(source.current.last_seen_at), "DATETIME_FORMAT")

    @admin.display(description=_("captures"))
    def history(self, source: Source) -> str | None:
        if source.current is None:
            return None
        return format_html(
            '<a href="{}">{}</a> · <a href="{}?source__id__exact={}">{}</a>',
            reverse("admin:provenance_capture_change", args=[source.current_id]),
            gettext("Current capture (#%d)") % source.current.number,
            reverse("admin:provenance_capture_changelist"),
            source.pk,
            gettext("All captures"),
        )

    @admin.display(description=_("left out"))
    def omissions(self, source: Source) -> str:
        return format_html_join("", "<div><code>{}</code></div>", zip(source.left_out.splitlines())) or "-"

    @admin.display(description=_("as we read it"))
    def as_read(self, source: Source) -> str | None:
        return rendered(source.current) if source.current else None

    @admin.action(description=_("Refresh now"), permissions=["change"])
    def refresh_now(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        self.record(request, refresh_soon(sources), gettext("Web pages queued for a refresh."))

    @admin.action(description=_("Withdraw from search"), permissions=["change"])
    def withdraw_sources(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        documents = list(sources.filter(role=Source.Role.DOCUMENT, erased_at=None))
        for source in documents:
            withdraw(source)
        self.record(request, documents, gettext("Documents withdrawn."))

    @admin.action(description=_("Restore"), permissions=["change"])
    def restore(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        withdrawn = list(sources.filter(role=Source.Role.DOCUMENT, excluded=True, erased_at=None))
        for source in withdrawn:
            restore(source)
        self.record(request, withdrawn, gettext("Documents restored."))
        if still_out := sum(
            not each.is_live for each in Source.objects.filter(pk__in=[one.pk for one in withdrawn])
        ):
            reason = gettext("Still out of use until an import finds a text that may be used: %d.")
            self.message_user(request, reason % still_out, messages.WARNING)

    @admin.action(description=_("Accept a corrected text in place of the erased one"), permissions=["change"])
    def accept_corrections(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        documents = sources.filter(role=Source.Role.DOCUMENT).exclude(key__startswith=TOMBSTONE)
        erased = list(documents.exclude(erased_at=None))
        for source in erased:
            accept_correction(source)
        self.record(
            request, erased, gettext("Erased documents whose next import may bring a text for you to read.")
        )

    @admin.action(description=_("Make official: ours, for customers"), permissions=["change"])
    def make_official(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        self._set_kind(request, sources, Kind.OFFICIAL)

    @admin.action(description=_("Make internal: ours, for staff only"), permissions=["change"])
    def make_internal(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        self._set_kind(request, sources, Kind.INTERNAL)

    @admin.action(description=_("Make community: someone else's"), permissions=["change"])
    def make_community(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        self._set_kind(request, sources, Kind.COMMUNITY)

    def _set_kind(self, request: HttpRequest, sources: QuerySet[Source], kind: Kind) -> None:
        documents = list(sources.filter(role=Source.Role.DOCUMENT, erased_at=None))
        widened = sum(set_kind(source, kind) for source in documents)
        self.record(request, documents, gettext("Kind set to: %s.") % kind.label)
        if note := widening_note(widened):
            self.message_user(request, note, messages.WARNING)
        if others := Source.objects.filter(pk__in=[each.pk for each in documents]).exclude(kind=kind).count():
            reason = gettext("Of another kind, as the trust rules decide for their address: %d.")
            self.message_user(request, reason % others, messages.WARNING)

    @admin.action(description=_("Test a sample of citation links"), permissions=["change"])
    def test_links(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        all_open, lines = check_links(sources)
        for line in lines:
            self.message_user(request, line, messages.SUCCESS if all_open else messages.WARNING)
