"""Answers whose evidence was recalled: holding those still queued, and correcting those already sent."""

from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet, Subquery
from django.dispatch import receiver
from django.utils.translation import gettext as _

from delivery.ledger.sending import release
from delivery.ledger.states import Overtaken, begin, lock_conversation, move
from delivery.ledger.typed_text import typed_reply
from delivery.models import Attempt, Conversation, Transition
from delivery.models.attempts import RELEASED, State
from provenance.errors import Refused
from receipts.blockers import Code
from receipts.models import Recall, Receipt
from receipts.records.recall import lift_recall, receipts_recalled
from receipts.records.renewal import renewed

NO_CORRECTION_NEEDED = "no_correction_needed"
WENT_OUT = (State.UNKNOWN, State.VERIFIED)
# An erased answer is still on an outside service. It can be corrected there, unless its asker is erased too.
_HAS_A_READER = Q(erased_at=None) | (
    Q(original__isnull=False, original__erased_at=None) & ~Q(account__channel="web")
)


@receiver(receipts_recalled)
def hold_queued_answers(receipts: QuerySet[Receipt], **signal: Any) -> None:
    """Waits for no conversation, because whoever holds one may be waiting for these receipts' excerpts.

    An answer that is passed over is held by the last check before it is sent.
    """
    queued = Attempt.objects.filter(receipt__in=receipts, state=State.RESERVED, kind=Attempt.Kind.AI)
    theirs = Conversation.objects.filter(pk__in=queued.values("conversation"))
    free = list(theirs.select_for_update(no_key=True, skip_locked=True))
    for attempt in queued.filter(Q(conversation=None) | Q(conversation__in=free)):
        with suppress(Overtaken):
            move(attempt, State.HELD, reason=Code.EVIDENCE_CHANGED)


def needing_correction(recalls: QuerySet[Recall] | None = None) -> QuerySet[Any]:
    """Answers that went out, or may have, and that nobody has dealt with since their sources last changed.

    If a correction has a receipt, later changes list the correction and not the answer. If it has none, the
    answer is listed again even when its sources change back, because the correction is then wrong.
    Only the answers with one of `recalls` are looked at.
    """
    recalls = Recall.objects.all() if recalls is None else recalls
    latest = Recall.objects.filter(evidence__receipt=OuterRef("receipt")).order_by("-created_at")
    corrections = Attempt.objects.filter(corrects=OuterRef("pk")).exclude(state__in=RELEASED)
    since = OuterRef("recalled_at")
    dismissed = Transition.objects.filter(attempt=OuterRef("pk"), reason=NO_CORRECTION_NEEDED, at__gte=since)
    return (
        # Starting from the few recalls spares every refresh of the inbox a pass over the whole ledger.
        Attempt.objects.filter(receipt__in=recalls.values("evidence__receipt"))
        .annotate(recalled_at=Subquery(latest.values("created_at")[:1]))
        .filter(
            Q(receipt__recalled_at__isnull=False) | Exists(corrections),
            ~Exists(corrections.filter(Q(created_at__gte=since) | Q(receipt__isnull=False))),
            ~Exists(dismissed),
            state__in=WENT_OUT,
        )
        .exclude(kind=Attempt.Kind.SYSTEM)
        .filter(_HAS_A_READER)
    )


def outstanding_recalls(recalls: QuerySet[Recall]) -> QuerySet[Recall]:
    """Those of `recalls` that are the reason why an answer needs a correction."""
    receipt, since = OuterRef("evidence__receipt"), OuterRef("created_at")
    dismissed = Transition.objects.filter(
        attempt__receipt=receipt, reason=NO_CORRECTION_NEEDED, at__gte=since
    )
    corrected = Attempt.objects.filter(corrects__receipt=receipt, created_at__gte=since)
    return recalls.filter(
        ~Exists(dismissed),
        ~Exists(corrected.exclude(state__in=RELEASED)),
        evidence__receipt__in=needing_correction(recalls).values("receipt"),
    )


def recall_mark(attempt: Attempt) -> str:
    """Names the state of the answer's sources, so that a decision is about the one that staff saw."""
    latest = Recall.objects.filter(evidence__receipt__attempts=attempt).aggregate(at=Max("created_at"))["at"]
    return f"{latest:%Y%m%d%H%M%S%f}" if latest else "0"


@transaction.atomic
def send_correction(attempt: Attempt, text: str, *, by: User) -> Attempt:
    """Sends it as a new attempt. Its slot names the recall, so each recall allows one correction."""
    text = typed_reply(text, name="correction")
    if attempt.state != State.VERIFIED:
        raise Refused(_("Only an answer that is known to be published can be corrected."))
    lock_conversation(attempt)
    if not Attempt.objects.filter(_HAS_A_READER, pk=attempt.pk).exists():
        raise Refused(_("The text was erased."))
    correction, is_new = begin(
        attempt.account,
        attempt.target,
        slot=f"correction:{attempt.pk}:{recall_mark(attempt)}",
        actor=by.get_username(),
        kind=Attempt.Kind.STAFF,
        text=text,
        written_by=by,
        corrects=attempt,
        receipt=renewed(attempt.receipt) if attempt.receipt else None,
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


@transaction.atomic
def dismiss(attempt: Attempt, *, by: User) -> None:
    """Records that the change does not make this answer wrong, and takes the asker's warning away."""
    if attempt.receipt and not attempt.corrections.exclude(state__in=RELEASED).exists():
        lift_recall(attempt.receipt)
    attempt.history.create(
        from_state=attempt.state, to_state=attempt.state, actor=by.get_username(), reason=NO_CORRECTION_NEEDED
    )
