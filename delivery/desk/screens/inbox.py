from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from delivery.desk import inbox
from delivery.desk.alerts import recent_failure
from delivery.desk.first_steps import first_steps
from delivery.desk.screens.base import Screen
from receipts.pipeline.models_in_use import failed_trials

_PLACE = "inbox_place"


class InboxScreen(Screen):
    template = "desk/inbox.html"
    live_template = "desk/inbox_live.html"

    def page(self, status: int = 200) -> HttpResponse:
        self.request.session.pop(_PLACE, None)
        return super().page(status)

    def context(self) -> dict[str, Any]:
        return self.live_context() | {"first_steps": first_steps(self.user), "failed_trials": failed_trials()}

    def live_context(self) -> dict[str, Any]:
        show = self.request.GET.get("show", "")
        counts = inbox.counts(self.user)
        total = sum(counts.values()) - counts["staff"]
        items = inbox.items(self.user, show)
        return {
            "title": _("Inbox"),
            "show": show,
            "total": total,
            "tabs": [
                (kind, inbox.LABELS[kind], count) for kind, count in counts.items() if count or kind == show
            ],
            "items": items,
            "more": counts.get(show, 0 if show else total) > len(items),
            "failed_alert": recent_failure(),
            "has_role": bool(self.user.get_all_permissions()),
        }


class NextScreen(Screen):
    """Goes round the inbox in order, past what colleagues own and past what was skipped."""

    def get(self, request: HttpRequest, **route: Any) -> HttpResponse:
        here, items = request.GET.get("after"), inbox.to_work_on(self.user)
        # Once an item is dealt with it has left the list, so the session remembers where it stood.
        remembered = tuple(request.session.get(_PLACE, ())) if here else ()
        place = next((item.place for item in items if item.url == here), remembered)
        free = [item for item in items if item.url != here]
        if not free:
            return redirect("admin:index")
        chosen = next((item for item in free if item.place > place), free[0])
        request.session[_PLACE] = chosen.place
        return redirect(chosen.url)
