"""Applies a decision on a changed passage to its answers one by one, so that chat never waits for it."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.desk.changed_passages import (
    EXCERPT,
    SOURCE,
    ChangedPassage,
    recalled_answers,
    undecided,
    with_decisions,
)
from delivery.desk.models import RecallDecision
from delivery.ledger import corrections
from delivery.ledger.sending import reserved
from delivery.ledger.states import Overtaken, lock_conversation
from delivery.ledger.typed_text import typed_reply
from delivery.models import Attempt
from provenance.erasure import sources_erasing
from provenance.errors import Refused
from provenance.models import Source
from provenance.runtime.jobs import Queue, claim, job
from receipts.models import Recall

BATCH = 100
WAIT = timedelta(seconds=30)


@transaction.atomic
def decide(passage: ChangedPassage, *, by: User, texts: Mapping[str, str] | None = None) -> None:
    """`texts` are the correction, by language. Without them, the answers still hold."""
    typed = {language: typed_reply(text, name="correction") for language, text in (texts or {}).items()}
    source = Source.objects.select_for_update(no_key=True).get(pk=passage.source_id)
    rivals = RecallDecision.objects.filter(source=source, excerpt_hash__in=passage.hashes)
    if rivals.filter(at__gte=passage.read_at).exists():
        raise Overtaken(_("Someone else has already dealt with this recall."))
    for excerpt_hash in passage.hashes:
        decision = RecallDecision.objects.create(
            source=source, excerpt_hash=excerpt_hash, seen_until=passage.changed_at, corrections=typed, by=by
        )
        carry_out_recall_decision.enqueue(decision.pk)


def answers_in_progress() -> int:
    if not RecallDecision.objects.exists():
        return 0
    return recalled_answers(with_decisions(Recall.objects.all()).filter(decision__isnull=False)).count()


@job(Queue.CHECK, rows=RecallDecision.objects.all)
def carry_out_recall_decision(decision_id: int) -> None:
    this = RecallDecision.objects.filter(pk=decision_id)
    if not (claim(this, decision_id) and (decision := this.first())):
        return
    cited = Recall.objects.filter(**{SOURCE: decision.source_id, EXCERPT: decision.excerpt_hash})
    answers = recalled_answers(with_decisions(cited).filter(decision=decision_id))
    if not answers.exists():
        this.delete()
        return
    # Live replies share the queue of outside channels, so corrections never fill it.
    room = (
        max(BATCH - reserved().filter(corrects__isnull=False).count(), 0) if decision.corrections else BATCH
    )
    all_theirs = Recall.objects.filter(evidence__receipt__in=cited.values("evidence__receipt"))
    ready = answers.exclude(receipt__in=undecided(all_theirs).values("evidence__receipt"))
    # An answer in the unknown state cannot be corrected yet, so those come last.
    batch = ready.select_related("account", "conversation", "receipt").order_by("-state", "id")[:room]
    settled = sum(map(_settle, batch))
    this.update(due_at=timezone.now() + (timedelta() if settled else WAIT))


@receiver(sources_erasing)
def forget_corrections(sources: list[Source], **signal: Any) -> None:
    """A pending correction may quote the erased page. Its answers go back to staff for a new decision."""
    RecallDecision.objects.filter(source__in=sources).delete()


def _settle(answer: Attempt) -> bool:
    """An answer that cited several changed passages gets their corrections in one message."""
    mark = corrections.recall_mark(answer)
    recalls = with_decisions(Recall.objects.filter(evidence__receipt=answer.receipt_id))
    ids = set(recalls.values_list("decision", flat=True))
    decisions = list(RecallDecision.objects.filter(pk__in=ids).select_related("by").order_by("id"))
    if not ids or len(decisions) < len(ids):
        return False
    correcting = [each for each in decisions if each.corrections]
    with suppress(Refused), transaction.atomic():
        lock_conversation(answer)
        if corrections.recall_mark(answer) != mark:
            return False
        if correcting:
            texts = dict.fromkeys(each.correction_in(answer.language) for each in correcting)
            corrections.send_correction(answer, "\n\n".join(texts), by=correcting[-1].by)
        else:
            corrections.dismiss(answer, by=decisions[-1].by)
        return True
    return False
