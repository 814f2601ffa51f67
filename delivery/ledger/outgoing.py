"""An attempt and its receipt as the plain values that an adapter formats."""

from django.utils import translation
from django.utils.translation import gettext as _

from delivery.channels.protocol import CitedSource, Outgoing, RelatedPage
from delivery.models import Attempt
from delivery.models.attempts import Extras, Offer
from provenance.kinds import Kind
from receipts.models import DraftRecord


def author_label(attempt: Attempt, draft: DraftRecord | None) -> str:
    if attempt.corrects_id:
        return _("Correction")
    if attempt.kind != Attempt.Kind.AI:
        return str(Attempt.Kind(attempt.kind).label)
    if attempt.receipt and attempt.receipt.clarification:
        return _("AI question")
    if attempt.approved_by_id:
        return _("AI answer, approved by staff")
    return _("AI answer, quoted from the sources") if draft and draft.quoted else _("AI answer")


def outgoing(attempt: Attempt) -> Outgoing:
    receipt = attempt.receipt
    draft = DraftRecord.objects.filter(receipt=receipt).first() if receipt else None
    # A notice says why we stopped. It shows nothing of the draft that was held.
    is_answer = attempt.kind != Attempt.Kind.SYSTEM
    records = receipt.evidence.filter(cited=True) if receipt and is_answer else ()
    related = receipt.related if receipt and not is_answer else []
    with translation.override(attempt.language):
        return Outgoing(
            key=attempt.key,
            kind=str(attempt.kind),
            text=attempt.text,
            address=attempt.address,
            label=author_label(attempt, draft),
            language=attempt.language,
            receipt_id=str(receipt.pk) if receipt else "",
            purpose=receipt.purpose if receipt else "",
            sources=tuple(
                CitedSource(
                    record.ref,
                    record.kind,
                    str(Kind(record.kind).label),
                    record.title,
                    record.url,
                    record.excerpt,
                    record.excerpt_hash,
                    record.retrieved_at,
                )
                for record in records
            ),
            limitations=tuple(draft.limitations) if draft and attempt.kind == Attempt.Kind.AI else (),
            extras=attempt.extras | _replies_to_pick(attempt),
            related=tuple(RelatedPage(**page) for page in related),
            related_label=_("Related pages. They are not an answer:") if related else "",
        )


def likely_replies(attempt: Attempt) -> list[str]:
    """To a clarifying question. They stay on its receipt, so that they are erased with it."""
    asks = attempt.kind == Attempt.Kind.AI and attempt.receipt and attempt.receipt.clarification
    return list(asks["choices"]) if asks else []


def _replies_to_pick(attempt: Attempt) -> Extras:
    picks: list[Offer] = [
        {
            "label": label,
            "reply": str(number),
            "data": {"action": "choose", "pick": f"{attempt.key}:{number}"},
        }
        for number, label in enumerate(likely_replies(attempt), 1)
    ]
    return {"choices": [*picks, *attempt.extras.get("choices", [])], "is_question": True} if picks else {}
