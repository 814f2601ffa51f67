from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from provenance.admin.add_content import AddContentForm
from provenance.admin.records import RecordAdmin
from provenance.errors import Refused
from provenance.ingest.runs import ImportChoices, queue_url, stop
from provenance.ingest.summary import Summary
from provenance.kinds import Kind
from provenance.models import Import


@admin.register(Import)
class ImportAdmin(RecordAdmin):
    list_display = ["target", "scope", "state", "counts", "started_at", "due_at"]
    list_filter = ["state"]
    search_fields = ["target"]
    ordering = ["-started_at"]
    actions = ["run_again", "stop_imports"]
    fields = readonly_fields = (
        *("target", "state", "outcome", "scope", "product", "version"),
        *("started_at", "finished_at"),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Import]:
        return super().get_queryset(request).defer("upload")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("provenance.add_import")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        sent = (request.POST, request.FILES) if request.method == "POST" else ()
        form = AddContentForm(*sent, may_add_rules=request.user.has_perm("provenance.add_trustrule"))
        if form.is_valid():
            try:
                run = form.queue()
            except Refused as refusal:
                form.add_error(None, str(refusal))
            else:
                self.log_addition(request, run, gettext("Content added."))
                if form.rule:
                    note = gettext("A new trust rule makes %s official.") % form.rule
                    self.log_addition(request, form.rule, note)
                    self.message_user(request, note)
                return redirect("admin:provenance_import_change", run.pk)
        context = {"title": _("Add content"), "form": form, "opts": self.opts}
        return TemplateResponse(
            request, "admin/provenance/import/add.html", self.admin_site.each_context(request) | context
        )

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        response = super().render_change_form(request, context, *args, **kwargs)
        if context["original"].state in (Import.State.WAITING, Import.State.RUNNING):
            response["Refresh"] = "3"
        return response

    @admin.display(description=_("result"))
    def counts(self, run: Import) -> str:
        words = gettext(
            "%(new)d new, %(changed)d changed, %(unchanged)d unchanged, %(gone)d gone, "
            "%(failed)d failed, %(skipped)d skipped"
        )
        return words % vars(Summary(**run.summary))

    @admin.display(description=_("result"))
    def outcome(self, run: Import) -> str:
        kinds = [(Kind(kind).label, count) for kind, count in run.summary.get("kinds", {}).items()]
        summary = Summary(**run.summary)
        context = {"run": run, "summary": summary, "counts": self.counts(run), "kinds": kinds}
        context["is_all_community"] = list(summary.kinds) == [Kind.COMMUNITY]
        return render_to_string("admin/provenance/import/outcome.html", context)

    @admin.action(description=_("Import again"), permissions=["add"])
    def run_again(self, request: HttpRequest, runs: QuerySet[Import]) -> None:
        again = [
            queue_url(run.target, run.scope, ImportChoices())
            for run in runs.exclude(scope=Import.Coverage.UPLOAD)
        ]
        self.record(request, again, gettext("URLs queued for import."))

    @admin.action(description=_("Stop, and look for no new pages"), permissions=["change"])
    def stop_imports(self, request: HttpRequest, runs: QuerySet[Import]) -> None:
        chosen = list(runs)
        stop(runs)
        self.record(request, chosen, gettext("Imports stopped."))
