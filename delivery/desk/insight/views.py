"""The dashboard, and the screen that tries a question without sending anything."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from delivery.desk.audit import record
from delivery.desk.insight.charts import bars, daily_bars
from delivery.desk.insight.statistics import figures
from delivery.desk.roles import CONVERSE
from delivery.ledger.reasons import explain
from provenance.kinds import Audience
from receipts.inquiry import Inquiry
from receipts.models import Purpose, Receipt
from receipts.pipeline import decide
from receipts.requests import MAX_QUESTION

PERIODS = (7, 30, 90)


def urls(site: admin.AdminSite) -> list[URLPattern]:
    may_see_receipts = permission_required("receipts.view_receipt", raise_exception=True)
    return [
        path("insight/", site.admin_view(may_see_receipts(dashboard)), name="insight"),
        path("try/", site.admin_view(may_see_receipts(try_question)), name="try_question"),
    ]


def dashboard(request: HttpRequest) -> HttpResponse:
    days = next((period for period in PERIODS if str(period) == request.GET.get("days")), 30)
    report = figures(days)
    labels = {purpose.code: str(purpose) for purpose in Purpose.objects.all()}
    wait = report["time_to_person"]["median_seconds"]
    context = {
        "title": _("Insight"),
        "periods": PERIODS,
        "report": report,
        "median_minutes": None if wait is None else wait / 60,
        "daily": daily_bars(report["by_day"], days),
        "purposes": bars(
            [
                (labels.get(row["purpose"], row["purpose"]), row["answered"], row["handed_off"])
                for row in report["by_purpose"]
            ]
        ),
        "reasons": bars([(explain(row["reason"]), 0, row["count"]) for row in report["by_reason"]]),
    }
    return TemplateResponse(request, "insight/dashboard.html", admin.site.each_context(request) | context)


class TrialForm(forms.Form):
    question = forms.CharField(
        label=_("Question"), max_length=MAX_QUESTION, widget=forms.Textarea({"rows": 2})
    )
    purpose = forms.ModelChoiceField(
        Purpose.objects.filter(is_active=True), label=_("Purpose"), to_field_name="code", empty_label=None
    )
    audience = forms.ChoiceField(label=_("Audience"), choices=Audience.choices)


def try_question(request: HttpRequest) -> HttpResponse:
    form = TrialForm(request.POST or None)
    context: dict[str, Any] = {
        "title": _("Try a question"),
        "form": form,
        "may_try": request.user.has_perm(CONVERSE),
    }
    if request.method == "POST" and not context["may_try"]:
        raise PermissionDenied  # it stores a receipt and may call the model, so it is not read-only
    if form.is_valid():
        asked = form.cleaned_data
        decision = decide(
            Inquiry(
                asked["question"], asked["purpose"].code, audience=asked["audience"], via=Receipt.Via.TRIAL
            )
        )
        receipt = decision.receipt
        record(request, receipt, "Tried a question")
        context |= {
            "receipt": receipt,
            "draft": decision.draft,
            "community_use": Purpose(
                community_use=receipt.policy["community_use"]
            ).get_community_use_display(),
            "hits": decision.trace.hits,
        }
    return TemplateResponse(request, "insight/trial.html", admin.site.each_context(request) | context)
