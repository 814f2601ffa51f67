from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from delivery.desk import audit
from delivery.desk.admin.base import ReadOnlyAdmin
from delivery.desk.admin.exporting import Exportable
from delivery.desk.signin.signin_log import SIGN_IN_EVENTS

# The log names these kinds of record, whose models have no translated name.
UNNAMED_KINDS = (gettext_noop("message"), gettext_noop("place"), gettext_noop("ticket"))


class EventFilter(admin.SimpleListFilter):
    title = _("action")
    parameter_name = "events"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("sign-ins", _("Sign-ins")), ("work", _("Everything else"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "work":
            return queryset.exclude(change_message__in=SIGN_IN_EVENTS)
        return queryset.filter(change_message__in=SIGN_IN_EVENTS) if self.value() else queryset


@admin.register(LogEntry)
class AuditAdmin(Exportable, ReadOnlyAdmin):
    list_display = ["action_time", "user", "action", "subject", "values"]
    list_display_links = None
    list_filter = [EventFilter, "user", "action_time"]
    list_select_related = ["user", "content_type"]
    ordering = ["-id"]
    search_fields = ["object_repr", "user__username"]

    export_name = "audit-log"
    export_logged = gettext_noop("Exported the audit log.")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        words = search_term.replace('"', " ").split()
        return audit.search(queryset, words) if words else queryset, False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        response = super().changelist_view(request, {"title": _("Audit log")})
        if changelist := getattr(response, "context_data", {}).get("cl"):
            names = audit.names_today(
                (each.content_type_id, each.object_id) for each in changelist.result_list
            )
            for entry in changelist.result_list:
                entry.name = names.get((entry.content_type_id, entry.object_id), entry.object_repr)
        return response

    @admin.display(description=_("action"))
    def action(self, entry: LogEntry) -> str:
        return audit.action_of(entry)

    @admin.display(description=_("record"))
    def subject(self, entry: Any) -> str:
        url = None if entry.is_deletion() else entry.get_admin_url()
        name = Truncator(entry.name).chars(60)
        return format_html(
            '<span class="muted">{}</span><br>{}',
            capfirst(gettext(entry.content_type.name)) if entry.content_type else "",
            format_html('<a href="{}">{}</a>', url, name) if url else name,
        )

    @admin.display(description=_("from, to"))
    def values(self, entry: LogEntry) -> str:
        changes = (change.translated() for change in audit.changes_in(entry))
        if entry.is_addition():
            return format_html_join("", '<div><span class="muted">{0}</span> {2}</div>', changes)
        return format_html_join("", '<div><span class="muted">{}</span> {} → <b>{}</b></div>', changes)
