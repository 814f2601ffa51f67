from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from delivery.desk.admin.base import ReadOnlyAdmin


@admin.register(LogEntry)
class AuditAdmin(ReadOnlyAdmin):
    list_display = ["action_time", "user", "action", "subject"]
    list_display_links = None
    list_filter = ["user", "action_time"]
    list_select_related = ["user", "content_type"]
    ordering = ["-id"]
    search_fields = ["object_repr", "user__username"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"title": _("Audit log")})

    @admin.display(description=_("action"))
    def action(self, entry: LogEntry) -> str:
        message = entry.get_change_message()
        return gettext(message) if message else entry.get_action_flag_display()

    @admin.display(description=_("record"))
    def subject(self, entry: LogEntry) -> str:
        url = None if entry.is_deletion() else entry.get_admin_url()
        return format_html('<a href="{}">{}</a>', url, entry.object_repr) if url else entry.object_repr
