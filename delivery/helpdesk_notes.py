"""The private note that tells a help desk's team why the AI stopped, and what it had found."""

from typing import Any

from django.dispatch import receiver
from django.utils import translation
from django.utils.translation import gettext as _

from delivery.channels.chat import Helpdesk
from delivery.chat.handoff import handoff_opened
from delivery.ledger.reasons import Reason, explain
from delivery.ledger.sending import release
from delivery.ledger.states import begin
from delivery.models import Attempt, Handoff
from provenance.kinds import Kind
from receipts.exchange.presenting import door_for, section_name
from receipts.records.suggested import suggested

NOTE_SLOT = "note:"


@receiver(handoff_opened)
def leave_a_note(handoff: Handoff, **signal: Any) -> None:
    """The note's attempt has no conversation, which keeps it out of the transcript and a model's context."""
    conversation = handoff.conversation
    if not conversation.account.has_adapter(Helpdesk):
        return
    number = conversation.handoffs.count()
    with translation.override(conversation.language):
        text = _note(handoff, number)
    note, is_new = begin(
        conversation.account,
        f"conversation:{conversation.key}",
        slot=f"{NOTE_SLOT}{number}",
        kind=Attempt.Kind.SYSTEM,
        text=text,
        receipt=handoff.receipt,
        language=conversation.language,
        address={**conversation.address, "private": True},
    )
    if is_new:
        release(note)


def _note(handoff: Handoff, number: int) -> str:
    receipt = handoff.receipt
    reasons = [blocker.message for blocker in receipt.blocker_list] if receipt else []
    if handoff.reason == Reason.PERSON_REQUESTED:
        reasons = [_("The customer asked for a person.")]
    elif handoff.reason == Reason.NONE_OF_THESE or not reasons:
        reasons = [explain(handoff.reason)]
    parts = [" ".join([_("Handoff %(number)d:") % {"number": number}, *reasons])]
    records = receipt.evidence.all() if receipt else ()
    door = door_for(records)
    for shown in (door.evidence(record.value) for record in records):
        quoted = "\n".join(f"> {line}" for line in shown["excerpt"].splitlines())
        parts.append(
            f"[{shown['id']}] {Kind(shown['kind']).label}: {shown['title']} {shown['url']}\n{quoted}"
        )
    if receipt and (candidates := [door.evidence(each.section) for each in suggested(receipt)]):
        names = (f"- {section_name(each)} {each['url']}".rstrip() for each in candidates)
        parts.append(
            "\n".join(
                [_("Suggested for “%(question)s”:") % {"question": door.text(receipt.question)}, *names]
            )
        )
    if receipt:
        parts.append(_("Receipt %(id)s") % {"id": receipt.pk})
    return "\n\n".join(parts)
