from collections.abc import Collection
from typing import Any

from django.contrib import admin, messages
from django.db.models import Model
from django.http import HttpRequest
from django.utils.translation import gettext


class RecordAdmin(admin.ModelAdmin):
    """For rows that importing makes and only erasure removes."""

    class Media:
        css = {"all": ["provenance/sources.css"]}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def record(self, request: HttpRequest, rows: Collection[Model], what: str) -> None:
        for row in rows:
            self.log_change(request, row, what)
        if rows:
            self.message_user(request, f"{what} ({len(rows)})")
        else:
            nothing = gettext("Nothing changed, as this action applies to none of the chosen rows.")
            self.message_user(request, nothing, messages.WARNING)
