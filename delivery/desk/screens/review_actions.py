"""Actions that several screens offer: deciding on a held draft, and ruling on a conflict."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.chat import staff
from delivery.desk import roles
from delivery.desk.screens.base import Screen, action
from delivery.desk.staff_drafts import request_drafts_after_rulings
from delivery.ledger import review
from delivery.ledger.reasons import Reason, explain
from delivery.ledger.states import Overtaken
from delivery.models import Attempt
from delivery.models.attempts import State
from provenance.errors import Refused
from receipts.models import ConflictRecord, Ruling
from receipts.policy.rulings import rule_on
from receipts.validation import MAX_DRAFT, checked_text


class RulesOnConflicts(Screen):
    @action(roles.RULE, gettext_noop("Ruled on the conflict."))
    def do_rule(self) -> ConflictRecord:
        conflict = get_object_or_404(ConflictRecord, pk=self.number("conflict"))
        upheld, note = self.field("upheld"), self.field("why").strip()
        if upheld not in ("first", "second", "both"):
            raise Refused(_("Choose which source is right."))
        if note:
            checked_text(note, name="note", limit=MAX_DRAFT)
        self._require_ruling_as_shown(conflict)
        rule_on(conflict, upheld, by=self.user, note=note)  # type: ignore[arg-type]
        if waiting := request_drafts_after_rulings():
            told = _("Ruled on the conflict. Waiting questions that are being drafted for: %(number)s")
            self.tell(told % {"number": waiting})
        return conflict

    def _require_ruling_as_shown(self, conflict: ConflictRecord) -> None:
        # Every sighting of a conflict shares the first one's lock.
        ConflictRecord.objects.select_for_update(no_key=True).filter(key=conflict.key).order_by("id").first()
        latest = Ruling.objects.filter(key=conflict.key).order_by("id").last()
        if latest and self.field("ruling") != str(latest.pk):
            told = _(
                "%(name)s ruled on this after you opened the page. Read that ruling before you replace it."
            )
            raise Overtaken(told % {"name": latest.decided_by})


class DecidesOnDrafts(Screen):
    def attempts(self) -> QuerySet[Attempt]:
        raise NotImplementedError

    def sent(self, attempt: Attempt) -> None:
        """Says so when the last checks held a message that staff have just released."""
        if attempt.state == State.HELD:
            self.warn(_("Not sent: %(why)s") % {"why": explain(attempt.reason)})

    @action(roles.APPROVE, gettext_noop("Approved the draft."))
    def do_approve(self) -> Attempt:
        return self._approve(None)

    @action(roles.APPROVE, gettext_noop("Edited and approved the draft."))
    def do_edit(self) -> Attempt:
        return self._approve(self.field("text"))

    @action(roles.APPROVE, gettext_noop("Rejected the draft."))
    def do_reject(self) -> Attempt:
        attempt = self._draft()
        review.reject(attempt, by=self.user, why=self.field("why"))
        return attempt

    def _draft(self) -> Attempt:
        attempt = get_object_or_404(self.attempts(), pk=self.number("attempt"))
        if self.field("text_hash") != attempt.text_hash:
            raise Overtaken(_("This draft has changed, or someone else has already acted on it."))
        return attempt

    def _approve(self, edited_text: str | None) -> Attempt:
        attempt = self._draft()
        if attempt.account.traits.manual:
            raise Refused(_("A person posts on this channel. Take the text to post it yourself."))
        if attempt.erased_at:
            raise Refused(explain(Reason.ERASED))
        staff.approve(attempt, by=self.user, text_hash=self.field("text_hash"), edited_text=edited_text)
        self.sent(attempt)
        return attempt
