from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from provenance.ingest.includes import withdraw_includers
from provenance.kinds import Kind
from provenance.models import TrustRule
from provenance.runtime.errors import Refused
from provenance.trust import Pattern, reclassify, widening_note


class TrustRuleForm(forms.ModelForm):
    def clean_pattern(self) -> str:
        try:
            return str(Pattern.parse(self.cleaned_data["pattern"]))
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


@admin.register(TrustRule)
class TrustRuleAdmin(admin.ModelAdmin):
    form = TrustRuleForm
    list_display = ["pattern", "kind", "first_hand", "product", "version"]
    list_filter = ["kind"]
    search_fields = ["pattern"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"kind": Kind.OFFICIAL, "first_hand": True, **super().get_changeform_initial_data(request)}

    def save_model(self, request: HttpRequest, obj: TrustRule, form: Any, change: bool) -> None:
        obj.save()
        self._report(request, reclassify())

    def delete_model(self, request: HttpRequest, obj: TrustRule) -> None:
        self.delete_queryset(request, TrustRule.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[TrustRule]) -> None:
        queryset.delete()
        self._report(request, reclassify())

    def _report(self, request: HttpRequest, widened: int) -> None:
        for note in filter(None, [widening_note(widened), *withdraw_includers()]):
            self.message_user(request, note, messages.WARNING)
