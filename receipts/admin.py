from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from provenance.errors import Refused
from receipts.api.keys import MAX_NAME, issue_key, revoke_keys
from receipts.models import ApiKey


class NewKeyForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME, help_text=_("What uses this key."))
    audience = ApiKey._meta.get_field("audience").formfield()


@admin.register(ApiKey)
class ApiKeyAdmin(admin.ModelAdmin):
    list_display = fields = readonly_fields = (
        "name",
        "prefix",
        "audience",
        "created_at",
        "last_used_at",
        "revoked_at",
    )
    list_display_links = None
    actions = ["revoke"]

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False  # a revoked key stays on record

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """The key goes into this one response. A message would have stored it in a cookie or the session."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        form, secret = NewKeyForm(request.POST or None), ""
        if form.is_valid():
            try:
                key, secret = issue_key(form.cleaned_data["name"], form.cleaned_data["audience"])
                self.log_addition(request, key, [{"added": {}}])
            except Refused as refusal:
                form.add_error("name", str(refusal))
        context = {**self.admin_site.each_context(request), "title": _("New API key"), "opts": self.opts}
        return TemplateResponse(
            request, "admin/receipts/apikey/new.html", context | {"form": form, "secret": secret}
        )

    @admin.action(description=_("Revoke the selected keys"), permissions=["change"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        working = list(keys.filter(revoked_at=None))
        if not working:
            self.message_user(request, _("Those keys were revoked already."), messages.WARNING)
            return
        for key in working:
            self.log_change(request, key, gettext_noop("Revoked"))
        revoke_keys(keys)
        self.message_user(request, _("The selected keys no longer work."))
