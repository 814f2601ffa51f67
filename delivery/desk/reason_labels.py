from django.utils.translation import gettext as _

from delivery.ledger.corrections import NO_CORRECTION_NEEDED
from delivery.ledger.reasons import Reason, explain
from delivery.models import Handoff
from receipts.models import Purpose

# Why someone waits, where the reason for a handoff does not say it.
WROTE_AGAIN, LEFT_OPEN, STILL_OPEN = "wrote_again", "left_open", "still_open"


def reason_to_wait(handoff: Handoff | None) -> str:
    if handoff is None:
        return LEFT_OPEN
    since, replied_at = handoff.waiting_since, handoff.first_reply_at
    return WROTE_AGAIN if since and replied_at and since > replied_at else handoff.reason


def why(reason: str) -> str:
    """A reason as staff read it."""
    own: dict[str, str] = {
        Reason.PERSON_REQUESTED: _("The asker wants a person."),
        WROTE_AGAIN: _("The asker has written again."),
        LEFT_OPEN: _("The AI has the conversation, but this question is left for staff."),
        STILL_OPEN: _("Staff have replied, but the question is not closed."),
        NO_CORRECTION_NEEDED: _("Decided that the answer still holds."),
    }
    return own.get(reason) or explain(reason)


def purpose_labels() -> dict[str, str]:
    """By code, which is all that a receipt or a message keeps of its purpose."""
    return {purpose.code: str(purpose) for purpose in Purpose.objects.all()}
