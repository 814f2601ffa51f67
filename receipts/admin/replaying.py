from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from receipts.policy.replay import replay


class Replayable(admin.ModelAdmin):
    """Adds "Replay before saving" to a policy's form: it shows which recent decisions would change."""

    change_form_template = "admin/receipts/replayable_form.html"

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        if "_replay" in request.POST:
            stored = self.get_object(request, object_id) if object_id else None
            allowed = (
                self.has_change_permission(request, stored) if stored else self.has_add_permission(request)
            )
            if not allowed or not request.user.has_perm("receipts.view_receipt"):
                raise PermissionDenied
            form = self.get_form(request, stored, change=bool(stored))(request.POST, instance=stored)
            if form.is_valid():
                return self._replay_page(request, form.save(commit=False))
        return super().changeform_view(request, object_id, form_url, extra_context)

    def _replay_page(self, request: HttpRequest, proposal: Any) -> HttpResponse:
        replayed, differences = replay(proposal)
        context = {
            **self.admin_site.each_context(request),
            "title": _("What this change would do"),
            "replayed": replayed,
            "differences": differences,
            "fields": [(name, value) for name, value in request.POST.items() if name != "_replay"],
        }
        return TemplateResponse(request, "admin/receipts/replay.html", context)
