"""What every model's admin does: log values before and after, and refuse a form that has gone stale."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.models import ADDITION, DELETION, LogEntry
from django.contrib.admin.utils import flatten_fieldsets, unquote
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from delivery.desk import audit

VERSION_FIELD = "_version"


def is_stale(request: HttpRequest, stored: audit.Snapshot) -> bool:
    current = audit.version_of(stored)
    return request.POST.get(VERSION_FIELD, current) != current


def stale_message(subject: Model) -> str:
    sentences = [_("Not saved: this was changed after you opened the page.")]
    if latest := audit.history_of(subject).last():
        what = "; ".join("{}: {} → {}".format(*change.translated()) for change in audit.changes_in(latest))
        last = {"name": latest.user, "what": what or audit.action_of(latest)}
        sentences.append(_("The last change in the log is by %(name)s (%(what)s).") % last)
    return " ".join([*sentences, _("Reload to start from it, or save again to replace it with this form.")])


class Audited(admin.ModelAdmin):
    """The site mixes this into every model's admin, so no screen can forget it."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        subject = self.get_object(request, unquote(object_id)) if object_id else None
        if subject is None or not self.has_change_permission(request, subject):
            return super().changeform_view(request, object_id, form_url, extra_context)
        with transaction.atomic() if request.method == "POST" else nullcontext():
            if request.method == "POST":  # locked, so that the version that is compared is the one replaced
                subject = self.model._default_manager.select_for_update(no_key=True).get(pk=subject.pk)
            before = vars(request)["before_edit"] = self._snapshot(request, subject)
            context = {**(extra_context or {}), "version": audit.version_of(before)}
            return super().changeform_view(request, object_id, form_url, context)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form: Any = super().get_form(request, obj, change=change, **options)
        if "before_edit" not in vars(request) or not is_stale(request, vars(request)["before_edit"]):
            return form

        class StaleForm(form):
            def clean(self) -> Any:
                raise forms.ValidationError(stale_message(obj))

        return StaleForm

    def construct_change_message(self, request: Any, form: Any, formsets: Any, add: bool = False) -> Any:
        if not isinstance(form, forms.ModelForm):  # the form that sets a password
            return super().construct_change_message(request, form, formsets, add)
        after = self._snapshot(request, self.model._default_manager.get(pk=form.instance.pk))
        return audit.change_message(vars(request).get("before_edit", {}), after)

    def _snapshot(self, request: HttpRequest, subject: Model) -> audit.Snapshot:
        on_form = set(flatten_fieldsets(self.get_fieldsets(request, subject)))
        editable = on_form - set(self.get_readonly_fields(request, subject))
        return audit.snapshot(subject, [*editable, *getattr(self, "also_changed_by_saving", ())])

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Lists only records that have a page in the desk. Link tables would mean nothing to staff."""
        listed, counts, lacking, protected = super().get_deleted_objects(objs, request)
        known = {str(model._meta.verbose_name_plural) for model in self.admin_site._registry}
        chosen = [each for each in listed if isinstance(each, str)]  # dependent records are nested lists
        counts = {name: count for name, count in counts.items() if str(name) in known}
        return chosen, counts, lacking, protected

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> LogEntry:
        return audit.record(request, obj, message, ADDITION)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> LogEntry:
        return audit.record(request, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> list[LogEntry]:
        lost = [(obj, audit.change_message(self._snapshot(request, obj), {})) for obj in queryset]
        return [audit.record(request, obj, values, DELETION) for obj, values in lost]
