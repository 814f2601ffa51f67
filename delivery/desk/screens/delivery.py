"""One attempt: approve it while it is held, and settle it while it is unknown."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.channels.protocol import Presence
from delivery.chat import forwarding
from delivery.desk import roles
from delivery.desk.changed_passages import change_of
from delivery.desk.receipt_panels import receipt_panel
from delivery.desk.screens.base import action
from delivery.desk.screens.review_actions import DecidesOnDrafts, RulesOnConflicts
from delivery.ledger import corrections, review
from delivery.ledger.reasons import Reason, explain
from delivery.ledger.reconciling import read_back
from delivery.ledger.states import Overtaken
from delivery.models import Attempt
from delivery.models.attempts import State
from delivery.public import replies
from provenance.errors import Refused
from receipts.models import Recall
from receipts.validation import checked_text

MAX_LINK = 2_000


class DeliveryScreen(DecidesOnDrafts, RulesOnConflicts):
    permission_required = "delivery.view_attempt"
    template = "desk/delivery.html"
    live_template = "desk/delivery_live.html"

    @property
    def attempt(self) -> Attempt:
        return self.subject

    def attempts(self) -> QuerySet[Attempt]:
        return Attempt.objects.filter(pk=self.attempt.pk)

    def live_context(self) -> dict[str, Any]:
        return {"attempt": self.attempt}

    def context(self) -> dict[str, Any]:
        attempt = self.attempts().select_related("account", "original", "receipt").get()
        thread = {capture.pk: capture for capture in attempt.thread.order_by("id")}
        if attempt.original:
            thread.setdefault(attempt.original.pk, attempt.original)
        recalls = self._recalls().select_related("evidence") if self._needs_correction() else []
        return {
            "changes": [change_of(recall.evidence) for recall in recalls],
            "recall_mark": corrections.recall_mark(attempt) if recalls else "",
            "title": _("Delivery %(number)s") % {"number": attempt.pk},
            "attempt": attempt,
            "in_progress": attempt.state in (State.PREPARING, State.RESERVED)
            or attempt.reason in (Reason.SENDING, Reason.ACCEPTED),
            "is_in_doubt": bool(review.doubt_about_absence(attempt)),
            "manual": attempt.account.traits.manual,
            "text_to_post": replies.text_to_post(attempt),
            "draft": attempt if attempt.state == State.HELD else None,
            "captures": list(thread.values()),
            "basis": receipt_panel(attempt.receipt) if attempt.receipt else None,
        }

    @action(roles.START_REPLY, gettext_noop("Asked for the reply to be prepared again."))
    def do_prepare_again(self) -> None:
        text = self.field("text").strip() or None
        replies.prepare_again(self._draft(), actor=self.user.get_username(), text=text, by=self.user)

    @action(roles.APPROVE, gettext_noop("Took the text to post it by hand."), atomic=False)
    def do_hand_over(self) -> None:
        attempt = replies.hand_over(
            self.attempt,
            by=self.user,
            text_hash=self.field("text_hash"),
            edited_text=self.request.POST.get("text"),
            checked_page="checked_page" in self.request.POST,
        )
        self.sent(attempt)

    @action(roles.CHECK_DELIVERY, gettext_noop("Checked the delivery."), atomic=False)
    def do_check(self) -> None:
        self._read_back("")

    @action(roles.CHECK_DELIVERY, gettext_noop("Pointed to the post."), atomic=False)
    def do_found(self) -> None:
        self._read_back(checked_text(self.field("text").strip(), name="link", limit=MAX_LINK))

    @action(roles.APPROVE, gettext_noop("Confirmed that it was not posted."), atomic=False)
    def do_not_posted(self) -> None:
        """Reads the thread once more first, and takes the person's word only if the post is not found."""
        read_back(self.attempt, actor=self.user.get_username())
        if self.attempt.state == State.VERIFIED:
            raise Overtaken(_("It is on the page after all: a last read found it, so it is verified."))
        doubt = review.doubt_about_absence(self.attempt)
        if doubt and "on_my_word" not in self.request.POST:
            told = _("Not recorded, because Counterfoil cannot confirm it: %(why)s")
            raise Refused(told % {"why": doubt})
        review.confirm_not_posted(self.attempt, by=self.user, what_was_checked=self.field("why"))
        if doubt:
            told = _("Recorded on your word alone. Counterfoil could not confirm it: %(why)s")
            self.warn(told % {"why": doubt})

    @action(roles.CHECK_DELIVERY, gettext_noop("Saw the ticket in the help desk."))
    def do_ticket_arrived(self) -> None:
        forwarding.confirm_arrived(self.attempt, by=self.user)

    @action(roles.APPROVE, gettext_noop("Confirmed that the help desk has no such ticket."))
    def do_ticket_missing(self) -> None:
        forwarding.send_again(self.attempt, by=self.user, what_was_checked=self.field("why"))

    @action(roles.APPROVE, gettext_noop("Sent a correction."))
    def do_correct(self) -> None:
        self.sent(corrections.send_correction(self._recalled(), self.field("text"), by=self.user))

    @action(roles.APPROVE, gettext_noop("Decided that the answer still holds."))
    def do_dismiss(self) -> None:
        corrections.dismiss(self._recalled(), by=self.user)

    def _recalls(self) -> QuerySet[Recall]:
        return Recall.objects.filter(evidence__receipt__attempts=self.attempt).order_by("evidence")

    def _needs_correction(self) -> bool:
        return corrections.needing_correction(self._recalls()).filter(pk=self.attempt.pk).exists()

    def _recalled(self) -> Attempt:
        if not self._needs_correction():
            raise Overtaken(_("Someone else has already dealt with this recall."))
        if self.field("seen") != corrections.recall_mark(self.attempt):
            raise Overtaken(_("The source has changed again. Read what it says now."))
        return self.attempt

    def _read_back(self, remote_id: str) -> None:
        lookup = read_back(self.attempt, actor=self.user.get_username(), remote_id=remote_id)
        if lookup.is_reworded:
            self.warn(explain(Reason.VOUCHED_FOR))
        elif self.attempt.state == State.VERIFIED:
            self.tell(_("Found: author, text and id match."))
        elif lookup.presence == Presence.NOT_SEEN:
            unseen = _("Not seen so far. That does not prove that it was not posted.")
            self.warn(lookup.detail or unseen)
        else:
            self.warn(_("Could not check: %(why)s") % {"why": lookup.detail})
