"""Answers whose evidence was recalled: holding those still queued, and correcting those already sent."""

from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import receiver
from django.utils.translation import gettext as _

from delivery.ledger.sending import release
from delivery.ledger.states import SYSTEM, Overtaken, begin, lock_conversation, move
from delivery.models import Attempt, Transition
from delivery.models.attempts import RELEASED, State
from provenance.runtime.errors import Refused
from receipts.blockers import Code
from receipts.models import Recall, Receipt
from receipts.records.recall import receipts_recalled
from receipts.requests import MAX_DRAFT, checked_text

NO_CORRECTION_NEEDED = "no_correction_needed"


@receiver(receipts_recalled)
def hold_queued_answers(receipts: QuerySet[Receipt], **signal: Any) -> None:
    for attempt in Attempt.objects.filter(receipt__in=receipts, state=State.RESERVED, kind=Attempt.Kind.AI):
        with suppress(Overtaken):
            move(attempt, State.HELD, actor=SYSTEM, reason=Code.EVIDENCE_CHANGED)


def needing_correction() -> QuerySet[Attempt]:
    """Answers that went out, or may have, and that nobody has dealt with since their last recall."""
    recalled_at = OuterRef("receipt__recalled_at")
    corrected = Attempt.objects.filter(corrects=OuterRef("pk"), created_at__gte=recalled_at)
    dismissed = Transition.objects.filter(
        attempt=OuterRef("pk"), reason=NO_CORRECTION_NEEDED, at__gte=recalled_at
    )
    return Attempt.objects.filter(
        ~Exists(corrected.exclude(state__in=RELEASED)),
        ~Exists(dismissed),
        receipt__recalled_at__isnull=False,
        state__in=[State.UNKNOWN, State.VERIFIED],
    ).exclude(kind=Attempt.Kind.SYSTEM)


@transaction.atomic
def send_correction(attempt: Attempt, text: str, *, by: User) -> Attempt:
    """A deliberate attempt of its own. Its slot names the recall, so one recall earns one correction."""
    text = checked_text(text.replace("\r\n", "\n").strip(), name="correction", limit=MAX_DRAFT)
    if attempt.state != State.VERIFIED:
        raise Refused(_("Only an answer that is known to be published can be corrected."))
    lock_conversation(attempt)
    recalls = Recall.objects.filter(evidence__receipt__attempts=attempt).count()
    correction, is_new = begin(
        attempt.account,
        attempt.target,
        slot=f"correction:{attempt.pk}:{recalls}",
        actor=by.get_username(),
        kind=Attempt.Kind.STAFF,
        text=text,
        written_by=by,
        corrects=attempt,
        extras={"corrects": attempt.key},
        conversation=attempt.conversation,
        original=attempt.original,
        address=attempt.address,
        target_url=attempt.target_url,
        language=attempt.language,
    )
    if not is_new:
        raise Overtaken(_("Someone else has already sent a correction."))
    release(correction, actor=by.get_username())
    return correction


def dismiss(attempt: Attempt, *, by: User) -> None:
    """Records that the change does not make this answer wrong."""
    Transition.objects.create(
        attempt=attempt,
        from_state=attempt.state,
        to_state=attempt.state,
        actor=by.get_username(),
        reason=NO_CORRECTION_NEEDED,
    )
