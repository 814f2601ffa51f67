from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from delivery.desk import roles
from delivery.desk.admin.base import badge
from delivery.models import Account


@admin.register(Account)
class AccountAdmin(admin.ModelAdmin):
    """Options and the base URL can hold credentials, so `account add` sets them and no page shows them."""

    list_display = ["name", "channel", "handle", "sending", "mode", "daily_cap", "error"]
    readonly_fields = ["name", "channel", "handle", "audience", "error"]
    fields = [
        "name",
        "channel",
        "handle",
        "audience",
        "is_stopped",
        "mode",
        "purpose",
        "greeting",
        "greeting_ja",
        "daily_cap",
        "error",
    ]
    actions = ["stop", "resume"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_stop_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(roles.APPROVE)

    def save_model(self, request: HttpRequest, obj: Account, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data)  # a poll may be writing the other columns

    @admin.display(description=_("sending"))
    def sending(self, account: Account) -> str:
        return badge("bad", _("Stopped")) if account.is_stopped else badge("good", _("On"))

    @admin.display(description=_("last error"))
    def error(self, account: Account) -> str:
        return account.without_secrets(account.last_error) if account.last_error else ""

    @admin.action(description=_("Stop sending"), permissions=["stop"])
    def stop(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        self._switch(request, accounts, True, gettext_noop("Stopped sending."))

    @admin.action(description=_("Resume sending"), permissions=["change"])
    def resume(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        self._switch(request, accounts, False, gettext_noop("Resumed sending."))

    @transaction.atomic
    def _switch(self, request: HttpRequest, accounts: QuerySet[Account], stopped: bool, logged: str) -> None:
        for account in accounts:
            self.log_change(request, account, logged)
        accounts.update(is_stopped=stopped)
        self.message_user(request, gettext(logged))
