"""Review on one screen: the conversation, why it stopped, the evidence and the draft."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.chat import handoff, outbox, questions, staff
from delivery.desk import attaching, audit, roles
from delivery.desk.receipt_panels import receipt_panel
from delivery.desk.screens.base import action
from delivery.desk.screens.review_actions import DecidesOnDrafts, RulesOnConflicts
from delivery.desk.timeline import timeline
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken
from delivery.models import Attempt, Conversation, Message, Note
from delivery.models.attempts import State
from receipts.requests import MAX_DRAFT, checked_text


class ConversationScreen(DecidesOnDrafts, RulesOnConflicts):
    permission = "delivery.view_conversation"
    template = "desk/conversation.html"
    live_template = "desk/conversation_live.html"

    @property
    def conversation(self) -> Conversation:
        return self.kwargs["subject"]

    def attempts(self) -> QuerySet[Attempt]:
        return self.conversation.attempts.all()

    def get(self, request: HttpRequest, **route: Any) -> HttpResponse:
        if "find" in request.GET:
            found = attaching.search(self.conversation, request.GET["find"])
            return render(
                request,
                "desk/parts/found.html",
                {"conversation": self.conversation, "found": found, "searched": True},
            )
        return super().get(request, **route)

    def live_context(self) -> dict[str, Any]:
        self.conversation.refresh_from_db()
        current = handoff.open_handoff(self.conversation)
        return {
            "conversation": self.conversation,
            "handoff": current,
            "colleague": current.owner if current and current.owner != self.user else None,
            "timeline": timeline(self.conversation),
            "has_open_questions": questions.unanswered(self.conversation).exists(),
        }

    def context(self) -> dict[str, Any]:
        last_seen = self._last_question()  # before the timeline, so that it names nothing unseen
        context, conversation = self.live_context(), self.conversation
        draft = self.attempts().filter(state=State.HELD).exclude(kind=Attempt.Kind.SYSTEM).last()
        question = self._questions().exclude(receipt=None).last()
        receipt = (draft and draft.receipt) or (question and question.receipt)
        return context | {
            "title": _("Conversation with %(asker)s") % {"asker": conversation},
            "draft": draft,
            "basis": receipt_panel(receipt) if receipt else None,
            "turns_seen": staff.staff_turns(conversation),
            "last_seen": last_seen,
            "can_attach": self.user.has_perm(roles.CONVERSE),
            "found": attaching.still_valid(conversation, self.request.POST.getlist("source")),
        }

    def sent(self, attempt: Attempt) -> None:
        super().sent(attempt)
        if self.outcome or "finish" not in self.request.POST:
            return
        self.require(roles.CONVERSE)
        if self.number("last_seen") != self._last_question():
            self.outcome = (messages.WARNING, _("Sent, but not handed back: the asker has written again."))
        else:
            audit.record(self.request, self.do_hand_back(), self.do_hand_back.action.logged)  # type: ignore[attr-defined]

    @action(roles.CONVERSE, gettext_noop("Claimed the conversation."))
    def do_claim(self) -> Conversation:
        handoff.take(self.conversation, by=self.user, exclusively=True)
        return self.conversation

    @action(roles.CONVERSE, gettext_noop("Took over the conversation."))
    def do_take_over(self) -> Conversation:
        self._require_no_colleague(other_than=self.field("owner"))
        handoff.take(self.conversation, by=self.user)
        return self.conversation

    @action(roles.CONVERSE, gettext_noop("Replied."))
    def do_reply(self) -> Attempt:
        return self._reply(turns_seen=self.number("turns_seen"))

    @action(roles.APPROVE, gettext_noop("Edited and approved the draft."))
    def do_edit(self) -> Attempt:
        """With sources attached it needs a receipt of its own, which also lists those of the draft."""
        if "source" not in self.request.POST:
            return super().do_edit()
        self.conversation.lock()
        draft = self._draft()
        if draft.state != State.HELD:
            raise Overtaken(_("This draft has changed, or someone else has already acted on it."))
        attempt = self._reply(draft=draft)
        # Replying drops only the AI's drafts, and this may be a staff reply that was held.
        replaced = self.attempts().filter(pk=draft.pk, state=State.HELD)
        outbox.cancel(replaced, Reason.STAFF_REPLIED, actor=self.user.get_username())
        return attempt

    def _reply(self, *, turns_seen: int | None = None, draft: Attempt | None = None) -> Attempt:
        if turns_seen in (None, staff.staff_turns(self.conversation.lock())):  # else their reply is the news
            self._require_no_colleague()
        sources = self.request.POST.getlist("source")
        attempt = staff.reply(
            self.conversation,
            self.field("text"),
            by=self.user,
            turns_seen=turns_seen,
            last_seen=self.number("last_seen"),
            receipt=attaching.receipt_for(
                self.conversation, sources, beside=draft.receipt if draft else None
            ),
        )
        self.sent(attempt)
        if not self.outcome and self.number("last_seen") != self._last_question():
            self.outcome = (messages.WARNING, _("Sent. The asker has written again, and is still waiting."))
        return attempt

    @action(roles.CONVERSE, gettext_noop("Dismissed the open questions."))
    def do_dismiss(self) -> Conversation:
        self._require_no_colleague()
        staff.dismiss(self.conversation, by=self.user, last_seen=self.number("last_seen"))
        return self.conversation

    @action(roles.CONVERSE, gettext_noop("Added a private note."))
    def do_note(self) -> Conversation:
        text = checked_text(self.field("text").strip(), name="note", limit=MAX_DRAFT)
        Note.objects.create(conversation=self.conversation, author=self.user, text=text)
        return self.conversation

    @action(roles.CONVERSE, gettext_noop("Handed the conversation back to the AI."))
    def do_hand_back(self) -> Conversation:
        self._require_no_colleague()
        handoff.hand_back(self.conversation, by=self.user)
        self.next_url = reverse("admin:next", query={"after": self.request.path})
        return self.conversation

    def _require_no_colleague(self, other_than: str = "") -> None:
        """A colleague's conversation changes hands only by "Take over", on a page that named them."""
        current = handoff.open_handoff(self.conversation.lock())
        if current and current.owner not in (None, self.user) and str(current.owner_id) != other_than:
            told = _("%(name)s has this conversation. Choose “Take over” if you mean to step in.")
            raise Overtaken(told % {"name": current.owner})

    def _last_question(self) -> int:
        return self._questions().values_list("pk", flat=True).last() or 0

    def _questions(self) -> QuerySet[Message]:
        return self.conversation.messages.filter(kind=Message.Kind.USER)
