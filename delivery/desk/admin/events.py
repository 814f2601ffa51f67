from django.contrib import admin

from delivery.desk.admin.base import ReadOnlyAdmin
from delivery.models import InboundEvent


@admin.register(InboundEvent)
class InboundEventAdmin(ReadOnlyAdmin):
    """Shows whether webhooks arrive, and why one led to nothing. A claim may hold text, so it is left out."""

    fields = ["received_at", "account", "state", "detail"]
    list_display = ["received_at", "account", "state", "detail"]
    list_display_links = None
    list_filter = ["account", "state"]
    list_select_related = ["account"]
    ordering = ["-id"]
