"""The checker of public replies. It gets an id, re-reads the stored originals, and knows no drafter."""

from contextlib import suppress

from django.db.models import QuerySet

from delivery.ledger.outgoing import outgoing
from delivery.ledger.preflight import Hold, held_on_failure
from delivery.ledger.reasons import Reason
from delivery.ledger.sending import release
from delivery.ledger.states import Overtaken
from delivery.models import Account, Attempt
from delivery.models.attempts import State
from delivery.public.briefing import turns
from provenance.runtime.jobs import Queue, claim, job
from receipts.blockers import Code
from receipts.models import Receipt
from receipts.pipeline.check import check_draft
from receipts.values import Turn

CHECKER = "checker"


def awaiting_check() -> QuerySet[Attempt]:
    return Attempt.objects.filter(state=State.PREPARING, step=Attempt.Step.CHECK)


@job(Queue.CHECK, rows=awaiting_check)
def check_public_reply(attempt_id: int) -> None:
    if not claim(awaiting_check(), attempt_id):
        return
    attempt = awaiting_check().select_related("account", "original").filter(pk=attempt_id).first()
    if attempt is None:
        return
    with suppress(Overtaken), held_on_failure(attempt, on_crash=Code.CHECKER_FAILED, actor=CHECKER):
        _check(attempt)


def _check(attempt: Attempt) -> None:
    receipt = None
    if attempt.kind == Attempt.Kind.AI and attempt.receipt:
        receipt = attempt.receipt = check_draft(attempt.receipt.draft.pk, _thread(attempt, attempt.receipt))
        attempt.text = receipt.draft.answer
    # A draft that is held keeps its text, for the person who reviews it.
    with held_on_failure(attempt, on_crash=Code.CHECKER_FAILED, actor=CHECKER, text=attempt.text):
        _require_sound(attempt, receipt)
        release(attempt, actor=CHECKER, reason=Reason.CHECKED, text=attempt.text)


def _require_sound(attempt: Attempt, receipt: Receipt | None) -> None:
    """Raises `Hold`. Review comes last, so that it never hides a fault from the person who approves."""
    captures = [attempt.original, *attempt.thread.filter(erased_at=None)]
    if altered := [each.origin for each in captures if each and not each.is_intact]:
        raise Hold(Reason.CAPTURE_ALTERED, ", ".join(altered))
    blockers = receipt.blocker_list if receipt else []
    if fault := next((each for each in blockers if each.code != Code.REVIEW_REQUIRED), None):
        raise Hold(fault.code, fault.detail or fault.staff_note)
    attempt.account.open_channel().compose(outgoing(attempt))  # raises if it does not fit the channel
    if blockers or attempt.account.mode == Account.Mode.REVIEW:
        raise Hold(Code.REVIEW_REQUIRED)


def _thread(attempt: Attempt, receipt: Receipt) -> list[Turn]:
    """The thread as it is stored, not as the drafter was told it."""
    if attempt.original is None:
        return []
    others = receipt.context.filter(erased_at=None).exclude(pk=attempt.original.pk).order_by("source_id")
    return turns(attempt.original, list(others), is_article=attempt.extras["is_article"])
