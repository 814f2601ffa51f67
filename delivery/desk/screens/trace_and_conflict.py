"""Pages about one record: the trace of an answer, and a conflict."""

from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.utils.translation import gettext as _

from delivery.desk import roles
from delivery.desk.receipt_panels import conflict_view, receipt_panel
from delivery.desk.screens.lessons import TeachesAnswers
from delivery.desk.screens.review_actions import RulesOnConflicts
from delivery.desk.teachable import candidates_for
from delivery.models import Attempt
from receipts.models import ConflictRecord, Receipt


class TraceScreen(RulesOnConflicts, TeachesAnswers):
    permission_required = "receipts.view_receipt"
    template = "desk/trace.html"

    def context(self) -> dict[str, Any]:
        receipt: Receipt = self.subject
        attempts = list(
            receipt.attempts.exclude(kind=Attempt.Kind.SYSTEM)
            .select_related("account", "approved_by", "written_by")
            .prefetch_related("history")
            .order_by("id")
        )
        question = receipt.questions.last()
        may_teach = bool(receipt.question) and self.user.has_perm(roles.TEACH)
        return {
            "title": _("Trace of an answer"),
            "receipt": receipt,
            "basis": receipt_panel(receipt),
            "policy": receipt.policy,
            "may_teach": may_teach,
            "teachable": candidates_for(receipt, self.request.GET.get("words", "")) if may_teach else [],
            "taught": receipt.lessons.exclude(accepted_by=None).first(),
            "captures": receipt.context.order_by("id"),
            "attempts": attempts,
            "approved": [attempt for attempt in attempts if attempt.approved_by],
            "conversation_id": next((each.conversation_id for each in [question, *attempts] if each), None),
            "staff_actions": LogEntry.objects.filter(
                content_type=ContentType.objects.get_for_model(Attempt),
                object_id__in=[str(attempt.pk) for attempt in attempts],
            )
            .select_related("user")
            .order_by("id"),
        }


class ConflictScreen(RulesOnConflicts):
    permission_required = "receipts.view_conflictrecord"
    template = "desk/conflict.html"

    def context(self) -> dict[str, Any]:
        conflict: ConflictRecord = self.subject
        return {
            "title": _("Conflict between sources"),
            "conflict": conflict_view(conflict),
            "times_seen": ConflictRecord.objects.filter(key=conflict.key, ruling=None)
            .exclude(receipt__via=Receipt.Via.TRIAL)
            .count(),
        }
