from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.chat import handoff, staff
from delivery.desk import inbox, roles, worklist
from delivery.desk.alerts import recent_failure
from delivery.desk.first_steps import first_steps
from delivery.desk.screens.base import Screen, action
from delivery.models import Conversation
from provenance.errors import Refused
from receipts.pipeline.models_in_use import failed_trials

_PLACE = "inbox_place"


@dataclass(frozen=True)
class Ticked:
    conversation: Conversation
    last_seen: int
    owner: str

    @classmethod
    def read(cls, tick: str) -> "Ticked":
        try:
            pk, last_seen, owner = tick.split(":")
            return cls(Conversation.objects.get(pk=pk), int(last_seen), owner)
        except (ValueError, ValidationError, Conversation.DoesNotExist):
            raise BadRequest("No such row.") from None


class InboxScreen(Screen):
    template = "desk/inbox.html"
    live_template = "desk/inbox_live.html"

    def page(self, status: int = 200) -> HttpResponse:
        self.request.session.pop(_PLACE, None)
        return super().page(status)

    def context(self) -> dict[str, Any]:
        return self.live_context() | {
            "first_steps": first_steps(self.user),
            "failed_trials": failed_trials(),
            "colleagues": handoff.assignable(),
        }

    def live_context(self) -> dict[str, Any]:
        asked = self.request.GET
        show, search, newest_first = asked.get("show", ""), asked.get("q", ""), asked.get("sort") == "newest"
        listing = worklist.Listing(self.user, show, search, newest_first)
        page, counts = listing.page(asked.get("page")), listing.counts()
        return {
            "title": _("Inbox"),
            "show": show,
            "search": search,
            "newest_first": newest_first,
            "total": sum(counts.values()) - counts["staff"],
            "tabs": [
                (kind, inbox.LABELS[kind], count) for kind, count in counts.items() if count or kind == show
            ],
            "page": page,
            "failed_alert": recent_failure(),
            "has_role": bool(self.user.get_all_permissions()),
        }

    @action(roles.CONVERSE, gettext_noop("Assigned the conversation."), atomic=False)
    def do_assign(self) -> None:
        colleague = handoff.assignable().filter(pk=self.number("to")).first() if self.field("to") else None
        if colleague is None:
            raise Refused(_("Choose a colleague."))
        self._on_each_ticked(
            lambda row: handoff.assign(row.conversation, to=colleague, by=self.user, owner_seen=row.owner),
            _("Conversations assigned: %(count)d"),
        )

    @action(roles.CONVERSE, gettext_noop("Dismissed the open questions."), atomic=False)
    def do_dismiss(self) -> None:
        def dismiss(row: Ticked) -> None:
            handoff.require_no_colleague(row.conversation, self.user)
            staff.dismiss(row.conversation, by=self.user, last_seen=row.last_seen)

        self._on_each_ticked(dismiss, _("Conversations that need no reply: %(count)d"))

    @action(roles.CONVERSE, gettext_noop("Handed the conversation back to the AI."), atomic=False)
    def do_hand_back(self) -> None:
        def hand_back(row: Ticked) -> None:
            handoff.require_no_colleague(row.conversation, self.user)
            handoff.hand_back(row.conversation, by=self.user)

        done = _("Conversations handed back: %(count)d. What is still open in them stays in the inbox.")
        self._on_each_ticked(hand_back, done)

    def _on_each_ticked(self, act: Callable[[Ticked], object], done: str) -> None:
        """Each row has its own transaction and audit entry, so one that is refused does not stop the rest."""
        rows = [Ticked.read(tick) for tick in dict.fromkeys(self.request.POST.getlist("row"))]
        if not rows:
            raise Refused(_("Tick the conversations first."))
        refusals: Counter[str] = Counter()
        for row in rows:
            try:
                with transaction.atomic():
                    act(row)
                    self.log(row.conversation)
            except Refused as refusal:
                refusals[str(refusal)] += 1
        skipped = " ".join(
            _("Skipped %(count)d: %(why)s") % {"count": n, "why": why} for why, n in refusals.items()
        )
        if refusals.total() == len(rows):
            raise Refused(skipped)
        if skipped:
            messages.warning(self.request, skipped)
        self.tell(done % {"count": len(rows) - refusals.total()})
        self.next_url = self.request.get_full_path()


class NextScreen(Screen):
    """Goes round the inbox in order, past what colleagues own and past what was skipped."""

    def get(self, request: HttpRequest, **route: Any) -> HttpResponse:
        here, items = request.GET.get("after"), worklist.to_work_on(self.user)
        # Once an item is dealt with it has left the list, so the session remembers where it stood.
        remembered = tuple(request.session.get(_PLACE, ())) if here else ()
        place = next((item.place for item in items if item.url == here), remembered)
        if place:  # `to_work_on` gives only the oldest, and the next item may come after those
            items += worklist.to_work_on(self.user, Q(since__gte=datetime.fromtimestamp(place[0], UTC)))
        free = sorted((item for item in items if item.url != here), key=lambda item: item.place)
        if not free:
            return redirect("admin:index")
        chosen = next((item for item in free if item.place > place), free[0])
        request.session[_PLACE] = chosen.place
        return redirect(chosen.url)
