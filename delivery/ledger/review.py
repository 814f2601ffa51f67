"""What a person can decide about a held or unknown attempt. Callers check permissions."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.ledger.reasons import Reason, explain
from delivery.ledger.sending import release
from delivery.ledger.states import Changes, Overtaken, move
from delivery.ledger.typed_text import typed_reply
from delivery.models import Attempt
from delivery.models.attempts import State
from provenance.errors import Refused
from provenance.text.characters import sha256
from receipts.records.originals import outdated_ids
from receipts.records.renewal import for_an_edit


@transaction.atomic
def approve(attempt: Attempt, *, by: User, text_hash: str, edited_text: str | None = None) -> None:
    """Approves exactly the text that was on screen. Once edited, it is the staff member's own reply."""
    if attempt.state != State.HELD or text_hash != attempt.text_hash:
        raise Overtaken(_("This draft has changed, or someone else has already acted on it."))
    if attempt.erased_at:
        raise Refused(_("The text was erased."))
    text = typed_reply(attempt.text if edited_text is None else edited_text)
    edits: Changes = {}
    if text.strip() != attempt.text.strip():
        edits = {"text": text, "kind": Attempt.Kind.STAFF, "written_by": by}
        if attempt.receipt and outdated_ids(attempt.receipt):
            edits["receipt"] = for_an_edit(attempt.receipt, text)
    edits |= {"approved_by": by, "approved_hash": sha256(text if edits else attempt.text)}
    release(attempt, actor=by.get_username(), reason=Reason.APPROVED, **edits)


def reject(attempt: Attempt, *, by: User, why: str) -> None:
    if not why.strip():
        raise Refused(_("Say why the draft is rejected."))
    if attempt.state == State.CANCELLED:
        raise Overtaken(_("Someone else has already acted on this draft."))
    move(attempt, State.CANCELLED, actor=by.get_username(), reason=Reason.REJECTED, detail=why)


def confirm_not_posted(attempt: Attempt, *, by: User, what_was_checked: str) -> None:
    """Frees the target, on a named person's word that they looked at the page."""
    if not what_was_checked.strip():
        raise Refused(_("Say what you checked."))
    if attempt.state != State.UNKNOWN:
        raise Overtaken(_("This delivery is already settled."))
    if _call_may_be_running(attempt):
        raise Refused(_("The call to the channel may still be running. Look again in a minute."))
    move(
        attempt,
        State.FAILED,
        actor=by.get_username(),
        reason=Reason.CONFIRMED_NOT_POSTED,
        detail=what_was_checked,
    )


def doubt_about_absence(attempt: Attempt) -> str:
    """Why the last read-back is no sign of absence: it was incomplete, or found our post reworded."""
    if attempt.reason == Reason.COULD_NOT_CHECK:
        return attempt.detail or explain(attempt.reason)
    return attempt.detail if attempt.reason == Reason.NOT_SEEN else ""


def _call_may_be_running(attempt: Attempt) -> bool:
    read_backs = (Reason.NOT_SEEN, Reason.COULD_NOT_CHECK)
    last = attempt.history.exclude(reason__in=read_backs).last()
    # Connecting, waiting for the headers and reading the body can each take one timeout.
    longest_call = timedelta(seconds=3 * settings.COUNTERFOIL_SEND_TIMEOUT)
    return last is not None and last.reason == Reason.SENDING and timezone.now() - last.at < longest_call
