"""Adding, checking and repairing a channel account."""

from typing import Any

from django.conf import settings
from django.contrib.admin.models import ADDITION, CHANGE, DELETION
from django.db import transaction
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery import accounts
from delivery.desk import audit, roles
from delivery.desk.account_form import AccountForm, values_of
from delivery.desk.audited_admin import is_stale, stale_message
from delivery.desk.origin import own_origin
from delivery.desk.screens.base import Screen, action
from delivery.desk.screens.guide import guide_url
from delivery.ledger.states import Overtaken
from delivery.models import Account
from provenance.errors import Refused


class AccountScreen(Screen):
    permission_required = "delivery.view_account"
    template = "desk/account.html"

    @cached_property
    def account(self) -> Account:
        """The stored account, or an unsaved one, which has no channel until one is chosen."""
        channel = self.request.GET.get("channel", "")
        return self.subject or Account(channel=channel if channel in accounts.channel_traits() else "")

    @cached_property
    def form(self) -> AccountForm:
        return AccountForm(self.account, self.request.POST if self.field("do") == "save" else None)

    def dispatch(self, request: HttpRequest, *args: Any, **route: Any) -> Any:
        is_choosing = not self.account.channel and request.method == "GET"
        if not is_choosing and self.account.channel not in settings.COUNTERFOIL_CHANNELS:
            raise Http404
        if not self.account.pk:
            self.require("delivery.add_account")
        return super().dispatch(request, *args, **route)

    def context(self) -> dict[str, Any]:
        account = self.account
        if not account.channel:
            return {"title": _("Connect a channel"), "channels": accounts.channel_traits()}
        context = {"title": str(account) or _("Connect a channel"), "account": account, "form": self.form}
        context["guide_url"] = guide_url(account.traits.guide)
        if not account.pk:
            return context
        account.refresh_from_db()
        hook = accounts.webhook_path(account)
        return context | {
            "state": accounts.state_of(account),
            "warnings": accounts.warnings_about(account),
            "webhook_url": hook and own_origin(self.request) + hook,
            "has_heard_nothing": hook and not (account.conversations.exists() or account.events.exists()),
            "is_in_the_records": accounts.is_in_the_records(account),
            "version": audit.version_of(values_of(account)),
        }

    @action(roles.CONFIGURE_ACCOUNT, gettext_noop("Saved the account."), atomic=False)
    def do_save(self) -> None:
        if not self.form.is_valid():
            raise Refused(_("Not saved. Correct what is marked below."))
        account = self._store()
        self.next_url = reverse("admin:delivery_account_change", args=[account.pk])
        if not account.traits.local:
            self._check(account, _("Saved, but the check failed."))

    @transaction.atomic
    def _store(self) -> Account:
        account, form = self.account, self.form
        if account.pk:
            account.refresh_from_db(from_queryset=Account.objects.select_for_update(no_key=True))
            before = values_of(account)
            if is_stale(self.request, before):
                raise Overtaken(stale_message(account))
            accounts.change_account(account, options=form.options, **form.choices)
        else:
            before = {}
            account = accounts.add_account(
                form.cleaned_data["name"], account.channel, options=form.options, **form.choices
            )
        self.log(account, audit.change_message(before, values_of(account)), CHANGE if before else ADDITION)
        return account

    @action(roles.APPROVE, gettext_noop("Checked the account."), atomic=False)
    def do_check_account(self) -> None:
        if not self.account.pk:
            raise Http404
        self._check(self.account, _("The check failed."))

    @action(roles.APPROVE, gettext_noop("Stopped sending."))
    def do_stop(self) -> None:
        self._switch(is_stopped=True)

    @action(roles.CONFIGURE_ACCOUNT, gettext_noop("Resumed sending."))
    def do_resume(self) -> None:
        self._switch(is_stopped=False)

    @action("delivery.delete_account", gettext_noop("Deleted the account."))
    def do_delete_account(self) -> None:
        account = self._removable()
        if accounts.is_in_the_records(account):
            raise Overtaken(_("The account has been used since you opened the page, so it was not deleted."))
        self.log(account, audit.change_message(values_of(account), {}), DELETION)
        self.next_url = reverse("admin:delivery_account_changelist")
        account.delete()

    @action("delivery.delete_account", gettext_noop("Stopped the account and deleted its credentials."))
    def do_disconnect_account(self) -> None:
        accounts.disconnect_account(self._removable())

    def _removable(self) -> Account:
        if not self.account.pk or self.account.traits.local:
            raise Http404
        return get_object_or_404(Account.objects.select_for_update(), pk=self.account.pk)

    def _switch(self, *, is_stopped: bool) -> None:
        if not Account.objects.filter(pk=self.account.pk, is_stopped=not is_stopped).update(
            is_stopped=is_stopped
        ):
            raise Overtaken(_("Someone else has already done that."))

    def _check(self, account: Account, on_failure: str) -> None:
        identity, problems = accounts.check_account(account)
        if problems or identity is None:
            self.warn(on_failure)
        elif not account.traits.manual:  # a manual channel has no credentials to check
            passed = _("The check passed for %(name)s.") % {"name": identity.handle or identity.id}
            doubts = accounts.doubts_about(account)
            (self.warn if doubts else self.tell)(" ".join([passed, *doubts]))
