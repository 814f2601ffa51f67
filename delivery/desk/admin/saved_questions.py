from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from delivery.desk.models import SavedQuestion
from delivery.desk.receipt_panels import linked_receipt
from delivery.desk.screens.playground import initial_from
from delivery.desk.trials.question_set import MOST_QUESTIONS, cited_by
from receipts.models import Purpose, Receipt


class SavedQuestionForm(forms.ModelForm):
    class Meta:
        widgets = {"question": forms.Textarea({"rows": 3, "cols": 80})}

    def clean(self) -> Any:
        values, others = self.cleaned_data, SavedQuestion.objects.exclude(pk=self.instance.pk)
        if self.errors:
            return values
        if (values["pages"] or values["faq"]) and values["needs_a_person"]:
            raise forms.ValidationError(
                _("Either name what answers it, or say that it should go to a person.")
            )
        same = ("question", "purpose", "audience", "product", "version")
        if others.filter(**{name: values[name] for name in same}).exists():
            raise forms.ValidationError(_("This question is in the test set already."))
        if others.count() >= MOST_QUESTIONS:
            raise forms.ValidationError(
                _("The test set holds at most %(limit)s questions.") % {"limit": MOST_QUESTIONS}
            )
        return values


@admin.register(SavedQuestion)
class SavedQuestionAdmin(admin.ModelAdmin):
    form = SavedQuestionForm
    fields = ["question", "pages", "faq", "needs_a_person", "purpose", "audience", "product", "version"]
    autocomplete_fields = ["pages", "faq"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("admin:test_set")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        receipt = linked_receipt(request)
        if receipt is None:
            return {"purpose": Purpose.objects.filter(is_active=True).first()}
        pages, faq = cited_by(receipt)
        return initial_from(receipt) | {
            "purpose": Purpose.objects.filter(code=receipt.purpose).first(),
            "pages": pages,
            "faq": faq,
        }

    def save_model(self, request: HttpRequest, obj: SavedQuestion, form: Any, change: bool) -> None:
        receipt = None if change else linked_receipt(request)
        # A customer's question is linked to its receipt, so that erasing that erases this too.
        if receipt and (receipt.via != Receipt.Via.TRIAL or receipt.context.exists()):
            obj.origin = receipt
        obj.save()
