"""An attempt and its receipt as the plain values that an adapter formats."""

from dataclasses import fields
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from delivery.channels.protocol import CitedSource, Outgoing, RelatedPage
from delivery.ledger.suggested import NONE, Offered, offered_by, with_list
from delivery.models import Attempt
from delivery.models.attempts import Extras, Offer
from provenance.kinds import Kind
from receipts.door import Door
from receipts.exchange.presenting import door_for, related_pages
from receipts.models import DraftRecord


def author_label(attempt: Attempt, draft: DraftRecord | None) -> str:
    if attempt.corrects_id:
        return _("Correction")
    if attempt.is_ticket:
        return _("Help desk")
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
    records = list(receipt.evidence.all()) if receipt else []
    door = door_for(records)
    cited = [door.evidence(record.value) for record in records if record.cited and is_answer]
    offered = offered_by(attempt, door)
    pages = related_pages(receipt, door) if receipt and not (is_answer or attempt.is_offer) else []
    related = dict.fromkeys(RelatedPage(page.title, page.url) for page in pages if page.url)
    limitations = door.fields(draft.limitations) if draft and attempt.kind == Attempt.Kind.AI else []
    with translation.override(attempt.language):
        return Outgoing(
            key=attempt.key,
            kind=str(attempt.kind),
            text=with_list(shown_text(attempt, door), offered),
            address=attempt.address,
            label=author_label(attempt, draft),
            language=attempt.language,
            receipt_id=str(receipt.pk) if receipt else "",
            purpose=receipt.purpose if receipt else "",
            sources=tuple(map(_source, cited)),
            limitations=tuple(limitations),
            extras=attempt.extras | _replies_to_pick(attempt, offered, door),
            related=tuple(related),
            related_label=_("Related pages. They are not an answer:") if related else "",
        )


def shown_text(attempt: Attempt, door: Door) -> str:
    return door.text(attempt.text) if attempt.kind == Attempt.Kind.AI else door.own_words(attempt.text)


def _source(shown: dict[str, Any]) -> CitedSource:
    shown = shown | {"kind": str(shown["kind"]), "kind_label": str(Kind(shown["kind"]).label)}
    return CitedSource(**{field.name: shown[field.name] for field in fields(CitedSource)})


def likely_replies(attempt: Attempt) -> list[str]:
    """The replies that a clarifying question offers. They are kept on its receipt, and erased with it."""
    asks = attempt.kind == Attempt.Kind.AI and attempt.receipt and attempt.receipt.clarification
    return list(asks["choices"]) if asks else []


def _replies_to_pick(attempt: Attempt, offered: list[Offered], door: Door) -> Extras:
    def pick(label: str, name: str, reply: str = "") -> Offer:
        data: dict[str, str | bool] = {"action": "choose", "pick": f"{attempt.key}:{name}"}
        return {"label": label, "reply": reply or name, "data": data}

    picks = [pick(door.text(label), str(number)) for number, label in enumerate(likely_replies(attempt), 1)]
    if attempt.is_offer:
        picks = [pick(each.numbered, each.reply) for each in offered]
        picks.append(pick(_("None of these"), NONE, "どれでもない" if attempt.language == "ja" else NONE))
    return {"choices": [*picks, *attempt.extras.get("choices", [])], "is_question": True} if picks else {}
