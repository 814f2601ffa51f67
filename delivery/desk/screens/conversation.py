"""Review on one screen: the conversation, why it stopped, the evidence and the draft."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.chat import handoff, outbox, questions, staff
from delivery.chat.waiting import open_handoff, waits
from delivery.desk import attaching, audit, roles
from delivery.desk.earlier_conversations import earlier_conversations
from delivery.desk.models import SavedReply
from delivery.desk.receipt_panels import receipt_panel, under_review
from delivery.desk.screens.base import RefusedForm, action
from delivery.desk.screens.review_actions import DecidesOnDrafts, RulesOnConflicts
from delivery.desk.timeline import timeline
from delivery.desk.worklist import Listing
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken
from delivery.models import Attempt, Conversation, Message, Note
from delivery.models.attempts import State
from provenance.errors import Refused
from receipts.validation import MAX_DRAFT, checked_text

HANDED_BACK = gettext_noop("Handed the conversation back to the AI.")
QUEUE_LENGTH = 15


class ConversationScreen(DecidesOnDrafts, RulesOnConflicts):
    permission_required = "delivery.view_conversation"
    template = "desk/conversation.html"
    live_template = "desk/conversation_live.html"

    @property
    def conversation(self) -> Conversation:
        return self.subject

    def attempts(self) -> QuerySet[Attempt]:
        return self.conversation.attempts.all()

    def get(self, request: HttpRequest, **route: Any) -> HttpResponse:
        if "find" in request.GET:
            found = attaching.search(self.conversation, request.GET["find"])
            context = {"conversation": self.conversation, "found": found, "searched": True}
            return render(request, "desk/parts/found.html", context)
        return super().get(request, **route)

    def live_context(self) -> dict[str, Any]:
        conversation = self.conversation
        # Read before the timeline, so that the forms never claim that staff saw a message which they did not.
        last_seen, turns_seen = self._last_question(), staff.staff_turns(conversation)
        conversation.refresh_from_db()
        current = open_handoff(conversation)
        draft, question, receipt = under_review(conversation)
        waiting = self._waiting(last_seen)
        return {
            "conversation": conversation,
            "queues": {
                show: Listing(self.user, show).page(size=QUEUE_LENGTH) for show in ("mine", "unowned")
            },
            "handoff": current,
            "colleague": current.owner if current and current.owner != self.user else None,
            "assignable": handoff.assignable(),
            "timeline": timeline(conversation),
            "waiting": waiting,
            "only_question": questions.only_question(waiting),
            "only_called": staff.only_called_a_person(conversation),
            "perhaps_answered": questions.perhaps_answered(conversation),
            "ticked": self._ticked(),
            "draft": draft,
            "basis": receipt_panel(receipt) if receipt else None,
            "basis_question": question,
            "turns_seen": turns_seen,
            "last_seen": last_seen,
            "can_attach": self.user.has_perm(roles.CONVERSE),
            "typed": RefusedForm(self.request.POST),
        }

    def context(self) -> dict[str, Any]:
        return self.live_context() | {
            "title": _("Conversation with %(asker)s") % {"asker": self.conversation},
            "found": attaching.still_valid(self.conversation, self.request.POST.getlist("source")),
            "saved_replies": SavedReply.objects.all(),
            "earlier": earlier_conversations(self.conversation),
        }

    def sent(self, attempt: Attempt) -> None:
        super().sent(attempt)
        if self.outcome or "finish" not in self.request.POST:
            return
        self.require(roles.CONVERSE)
        if self.number("last_seen") != self._last_question():
            self.warn(_("Sent, but not handed back: the asker has written again."))
        else:
            self.do_hand_back()
            audit.record(self.request, self.conversation, HANDED_BACK)

    @action(roles.CONVERSE, gettext_noop("Claimed the conversation."))
    def do_claim(self) -> None:
        handoff.take(self.conversation, by=self.user, exclusively=True)

    @action(roles.CONVERSE, gettext_noop("Took over the conversation."))
    def do_take_over(self) -> None:
        self._require_no_colleague(other_than=self.field("owner"))
        handoff.take(self.conversation, by=self.user)

    @action(roles.CONVERSE, gettext_noop("Assigned the conversation."))
    def do_assign(self) -> None:
        if not self.field("to"):
            raise Refused(_("Choose a colleague."))
        colleague = get_object_or_404(User, pk=self.number("to"))
        handoff.assign(self.conversation, to=colleague, by=self.user, owner_seen=self.field("owner"))

    @action(roles.CONVERSE, gettext_noop("Replied."))
    def do_reply(self) -> Attempt:
        """Closes the ticked questions. With only one open, the "Answer" buttons close it without a tick."""
        turns_seen, closes = self.number("turns_seen"), self._ticked()
        if not closes and self.request.POST.keys() & {"answer", "finish"}:
            waiting = self._waiting(self.number("last_seen"))
            closes = staff.meant_by_an_answer(waiting)
            if not closes and not all(map(questions.asks_nothing, waiting)):
                raise Refused(_("Several questions are open. Tick those that your reply answers."))
        attempt = self._reply(closes, turns_seen=turns_seen)
        if not (self.outcome or closes) and waits(self.conversation):
            self.tell(_("Sent. It closed nothing, so the asker is still waiting."))
        return attempt

    @action(roles.APPROVE, gettext_noop("Edited and approved the draft."))
    def do_edit(self) -> Attempt:
        """With sources attached, the edit goes out as a staff reply whose receipt also keeps the draft's."""
        if "source" not in self.request.POST:
            return super().do_edit()
        self.conversation.lock()
        draft = self._draft()
        if draft.state != State.HELD:
            raise Overtaken(_("This draft has changed, or someone else has already acted on it."))
        attempt = self._reply([each.pk for each in draft.questions.all()], draft=draft)
        # A reply cancels only the AI's drafts for the questions that it closes, so this one may remain.
        replaced = self.attempts().filter(pk=draft.pk, state=State.HELD)
        outbox.cancel(replaced, Reason.STAFF_REPLIED, actor=self.user.get_username())
        return attempt

    def _reply(
        self, closes: list[int], *, turns_seen: int | None = None, draft: Attempt | None = None
    ) -> Attempt:
        # If a colleague has replied meanwhile, `staff.reply` refuses with that, which is the better reason.
        if turns_seen in (None, staff.staff_turns(self.conversation.lock())):
            self._require_no_colleague()
        sources = self.request.POST.getlist("source")
        attempt = staff.reply(
            self.conversation,
            self.field("text"),
            by=self.user,
            turns_seen=turns_seen,
            closes=closes,
            receipt=attaching.receipt_for(
                self.conversation, sources, beside=draft.receipt if draft else None
            ),
        )
        self.sent(attempt)
        if not self.outcome and self.number("last_seen") != self._last_question():
            self.warn(_("Sent. The asker has written again, and is still waiting."))
        return attempt

    @action(roles.CONVERSE, gettext_noop("Dismissed the open questions."))
    def do_dismiss(self) -> None:
        self._require_no_colleague()
        staff.dismiss(
            self.conversation, by=self.user, last_seen=self.number("last_seen"), closes=self._ticked()
        )

    @action(roles.CONVERSE, gettext_noop("Marked the question as answered."))
    def do_mark_answered(self) -> None:
        self._require_no_colleague()
        staff.mark_answered(self.conversation, self.number("question"), by=self.user)

    @action(roles.CONVERSE, gettext_noop("Added a private note."))
    def do_note(self) -> None:
        text = checked_text(self.field("text").strip(), name="note", limit=MAX_DRAFT)
        Note.objects.create(conversation=self.conversation, author=self.user, text=text)

    @action(roles.CONVERSE, HANDED_BACK)
    def do_hand_back(self) -> None:
        self._require_no_colleague()
        handoff.hand_back(self.conversation, by=self.user)
        if self._questions().filter(status=Message.Status.LEFT).exists():
            self.warn(_("Handed back. What is still open stays in the inbox."))
        self.next_url = reverse("admin:next", query={"after": self.request.path})

    def _require_no_colleague(self, other_than: str = "") -> None:
        handoff.require_no_colleague(self.conversation, self.user, other_than)

    def _ticked(self) -> list[int]:
        ticked = self.request.POST.getlist("closes")
        asked = self._questions().values_list("pk", flat=True) if ticked else ()
        return [pk for pk in (*asked, staff.THE_REQUEST) if str(pk) in ticked]

    def _waiting(self, last_seen: int) -> list[Message]:
        waiting = questions.unanswered(self.conversation).filter(pk__lte=last_seen)
        return list(waiting.select_related("capture"))

    def _last_question(self) -> int:
        return self._questions().values_list("pk", flat=True).last() or 0

    def _questions(self) -> QuerySet[Message]:
        return self.conversation.messages.filter(kind=Message.Kind.USER)
