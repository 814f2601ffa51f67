from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from delivery.desk.models import Replay
from delivery.desk.screens.base import Screen


class ReplayScreen(Screen):
    permission_required = "receipts.view_receipt"
    template = "desk/trials/replay.html"
    live_template = "desk/trials/progress.html"

    def live_context(self) -> dict[str, Any]:
        run = get_object_or_404(Replay, pk=self.kwargs["pk"], started_by=self.user)
        return {"replay": run, "is_running": bool(run.due_at), "done": run.done, "total": len(run.questions)}

    def context(self) -> dict[str, Any]:
        context = self.live_context()
        changes = list(context["replay"].changes.select_related("receipt"))
        changes.sort(key=lambda each: each.before["blockers"] == each.after["blockers"])  # mere wording last
        return context | {"title": _("What this change would do"), "changes": changes}
