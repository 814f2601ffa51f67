from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from delivery.desk.trials.replays import start_replay


class Replayable(admin.ModelAdmin):
    """Adds "Replay before saving" to a policy's form: it shows which recent decisions would change."""

    change_form_template = "desk/trials/replayable_form.html"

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
                fields = [
                    each for each in request.POST.items() if each[0] not in ("_replay", "csrfmiddlewaretoken")
                ]
                started = start_replay(
                    form.save(commit=False),
                    by=cast(User, request.user),
                    form_url=request.path,
                    form_fields=fields,
                )
                return redirect("admin:replay", started.pk)
        return super().changeform_view(request, object_id, form_url, extra_context)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form: Any = super().get_form(request, obj, change=change, **options)

        class RuleForm(form):
            def clean(self) -> Any:
                """Refuses a duplicate, which saving on the replay's page and again on the form would make."""
                values = super().clean() or self.cleaned_data
                if obj is None and not self.errors and self._meta.model.objects.filter(**values).exists():
                    raise ValidationError(_("This rule is saved already."))
                return values

            def is_valid(self) -> bool:
                """Going back from a replay counts as invalid, so that the form is shown again as posted."""
                return "_revise" not in request.POST and super().is_valid()

        return RuleForm
