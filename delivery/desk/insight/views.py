"""The dashboard, and the screen that tries a question without sending anything."""

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from delivery.desk.insight.charts import bars, daily_bars
from delivery.desk.insight.statistics import figures
from delivery.ledger.reasons import explain
from receipts.models import Purpose

PERIODS = (7, 30, 90)


def urls(site: admin.AdminSite) -> list[URLPattern]:
    may_see_receipts = permission_required("receipts.view_receipt", raise_exception=True)
    return [
        path("insight/", site.admin_view(may_see_receipts(dashboard)), name="insight"),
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
