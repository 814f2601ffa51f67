from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from provenance.copies import internal_ids, public_copies_notes
from provenance.errors import Refused
from provenance.ingest.includes import withdraw_includers
from provenance.kinds import Kind
from provenance.models import TrustRule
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
        self._reclassify(request)

    def delete_model(self, request: HttpRequest, obj: TrustRule) -> None:
        self.delete_queryset(request, TrustRule.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[TrustRule]) -> None:
        queryset.delete()
        self._reclassify(request)

    def _reclassify(self, request: HttpRequest) -> None:
        before = internal_ids()
        widened = widening_note(reclassify())
        for note in filter(None, [widened, *withdraw_includers(), *public_copies_notes(before)]):
            self.message_user(request, note, messages.WARNING)
