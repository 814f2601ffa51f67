from typing import Any

from django.utils.translation import gettext as _

from delivery.desk.insight.charts import bars, daily_bars, not_answered, share_bars
from delivery.desk.insight.statistics import figures
from delivery.desk.reason_labels import purpose_labels, why
from delivery.desk.screens.lessons import TeachesAnswers

PERIODS = (7, 30, 90)


class InsightScreen(TeachesAnswers):
    permission_required = "receipts.view_receipt"
    template = "desk/insight/dashboard.html"

    def context(self) -> dict[str, Any]:
        days = next((period for period in PERIODS if str(period) == self.request.GET.get("days")), 30)
        report = figures(days)
        labels = purpose_labels()
        wait = report["time_to_person"]["median_seconds"]
        purposes = [
            (labels.get(row["purpose"], row["purpose"]), row["answered"], not_answered(row))
            for row in report["by_purpose"]
        ]
        return {
            "title": _("Insight"),
            "periods": PERIODS,
            "report": report,
            "median_minutes": None if wait is None else wait / 60,
            "resolved": share_bars(report["resolution"]["by_day"], "resolved", days),
            "helped": share_bars(report["helpfulness"]["by_day"], "helped", days),
            "daily": daily_bars(report["by_day"], days),
            "purposes": bars(purposes),
            "reasons": bars([(why(row["reason"]), 0, row["count"]) for row in report["by_reason"]]),
        }
