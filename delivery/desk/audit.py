"""The log of what staff did. It names records and never quotes them, so erasure has nothing to find in it."""

import json
from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.http import HttpRequest

from provenance.models import AppendOnly

# Configuration that staff wrote themselves. Any other record's name may be someone's words.
_SAFE_TO_NAME = {"account", "apikey", "group", "moderationrule", "purpose", "trustrule", "user"}


def record(request: HttpRequest, subject: Model, action: Any, flag: int = CHANGE) -> LogEntry:
    """`action` is a fixed phrase, or the admin's list of changed fields. Never pass what someone typed."""
    name = subject._meta.model_name
    return LogEntry.objects.create(
        user_id=request.user.pk,  # type: ignore[misc]
        content_type=ContentType.objects.get_for_model(subject, for_concrete_model=False),
        object_id=str(subject.pk),
        object_repr=str(subject)[:200] if name in _SAFE_TO_NAME else f"{name} {subject.pk}",
        action_flag=flag,
        change_message=json.dumps(action) if isinstance(action, list) else str(action),
    )


class Audited(admin.ModelAdmin):
    """The site mixes this into every model's admin, so no screen can forget it."""

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> LogEntry:
        return record(request, obj, message, ADDITION)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> LogEntry:
        return record(request, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> list[LogEntry]:
        return [record(request, obj, "", DELETION) for obj in queryset]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return not self._is_history and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return not self._is_history and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return not self._is_history and super().has_delete_permission(request, obj)

    @property
    def _is_history(self) -> bool:
        return issubclass(self.model, AppendOnly | LogEntry)
