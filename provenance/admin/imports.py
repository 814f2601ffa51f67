from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from provenance.addresses import canonical_url
from provenance.admin.records import RecordAdmin
from provenance.ingest.files import SUFFIXES
from provenance.ingest.readers import MAX_DOCUMENT_BYTES
from provenance.ingest.runs import queue_upload, queue_url, stop
from provenance.ingest.summary import Summary
from provenance.kinds import ASSIGNABLE_KINDS, Kind
from provenance.models import Import
from provenance.runtime.errors import Refused

MAX_NAME_BYTES = 255


class AddContentForm(forms.Form):
    url = forms.CharField(
        label=_("URL"),
        required=False,
        max_length=2000,
        widget=forms.URLInput(attrs={"class": "vTextField"}),
        help_text=_("A page, a sitemap, or a site. A URL that ends in / is crawled."),
    )
    scope = forms.ChoiceField(label=_("What to read"), choices=Import.Scope.choices[:3], required=False)
    file = forms.FileField(
        label=_("Or a file"),
        required=False,
        help_text=_(
            "Markdown, HTML, text, PDF, JSON Lines, or an FAQ table as CSV or Excel. "
            "It replaces an earlier file of the same name."
        ),
    )
    base_url = forms.CharField(
        label=_("File is published under"),
        required=False,
        max_length=1000,
        widget=forms.URLInput(attrs={"class": "vTextField"}),
    )
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices=[("", _("As the trust rules say")), *((kind.value, kind.label) for kind in ASSIGNABLE_KINDS)],
    )

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file and not file.name.lower().endswith(SUFFIXES):
            raise forms.ValidationError(gettext("Choose a file of type %s.") % ", ".join(SUFFIXES))
        if file and file.size > MAX_DOCUMENT_BYTES:
            raise forms.ValidationError(
                gettext("It is larger than %d MB.") % (MAX_DOCUMENT_BYTES // 1_000_000)
            )
        if file and len(file.name.encode()) > MAX_NAME_BYTES:
            raise forms.ValidationError(gettext("Its name is too long."))
        return file

    def clean(self) -> None:
        values = self.cleaned_data
        for name in ("url", "base_url"):
            try:
                values[name] = values.get(name) and canonical_url(values[name])
            except Refused as refusal:
                self.add_error(name, str(refusal))
        if not self.errors and bool(values["url"]) == bool(values["file"]):
            raise forms.ValidationError(gettext("Give either a URL or a file."))
        if values.get("url") and values.get("kind") == Kind.OFFICIAL:
            self.add_error("kind", gettext("Only a trust rule makes a web page official."))

    def queue(self) -> Import:
        values = self.cleaned_data
        if file := values["file"]:
            return queue_upload(file.name, file.read(), base_url=values["base_url"], kind=values["kind"])
        return queue_url(values["url"], values["scope"] or Import.Scope.AUTO, values["kind"])


@admin.register(Import)
class ImportAdmin(RecordAdmin):
    list_display = ["target", "scope", "state", "counts", "started_at", "due_at"]
    list_filter = ["state"]
    search_fields = ["target"]
    ordering = ["-started_at"]
    actions = ["run_again", "stop_imports"]
    fields = readonly_fields = ("target", "state", "outcome", "scope", "kind", "started_at", "finished_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Import]:
        return super().get_queryset(request).defer("upload")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("provenance.add_import")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = AddContentForm(request.POST, request.FILES) if request.method == "POST" else AddContentForm()
        if form.is_valid():
            try:
                run = form.queue()
            except Refused as refusal:
                form.add_error(None, str(refusal))
            else:
                self.log_addition(request, run, gettext("Content added."))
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
        context = {"run": run, "summary": run.summary, "counts": self.counts(run)}
        return render_to_string("admin/provenance/import/outcome.html", context)

    @admin.action(description=_("Import again"), permissions=["add"])
    def run_again(self, request: HttpRequest, runs: QuerySet[Import]) -> None:
        again = [
            queue_url(run.target, run.scope, run.kind) for run in runs.exclude(scope=Import.Scope.UPLOAD)
        ]
        self.record(request, again, gettext("URLs queued for import."))

    @admin.action(description=_("Stop, and look for no new pages"), permissions=["change"])
    def stop_imports(self, request: HttpRequest, runs: QuerySet[Import]) -> None:
        chosen = list(runs)
        stop(runs)
        self.record(request, chosen, gettext("Imports stopped."))
