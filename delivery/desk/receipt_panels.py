"""A receipt laid out for staff: evidence by kind with its supporting spans, verdicts and conflicts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import State
from provenance.kinds import Kind
from provenance.tombstones import stands_for
from receipts.models import ConflictRecord, DraftRecord, EvidenceRecord, Receipt, Ruling
from receipts.policy.rulings import fingerprint
from receipts.values import Claim, Support

_KIND_ORDER = [Kind.FAQ, Kind.OFFICIAL, Kind.INTERNAL, Kind.COMMUNITY]
_TOKEN = re.compile(r"[A-Za-z0-9]+|[ァ-ー]+|[ぁ-ん]+|.", re.DOTALL)


@dataclass(frozen=True)
class Side:
    name: str
    record: EvidenceRecord
    claim: Claim
    html: str
    upheld: bool


@dataclass(frozen=True)
class ConflictView:
    record: ConflictRecord
    sides: list[Side]
    ruling: Ruling | None


@dataclass(frozen=True)
class ReceiptPanel:
    receipt: Receipt
    draft: DraftRecord | None
    excerpts: list[tuple[EvidenceRecord, str]]  # each with its text as HTML
    conflicts: list[ConflictView]


def linked_receipt(request: HttpRequest) -> Receipt | None:
    """The receipt that `?receipt=` names. Links carry its id, so that no question ends up in a URL."""
    try:
        return Receipt.objects.exclude(question="").get(pk=request.GET["receipt"])
    except (KeyError, ValidationError, Receipt.DoesNotExist):
        return None


def under_review(conversation: Conversation) -> tuple[Attempt | None, Message | None, Receipt | None]:
    """The held draft, and the question and receipt that a conversation's page shows evidence for."""
    draft = conversation.attempts.filter(state=State.HELD).exclude(kind=Attempt.Kind.SYSTEM).last()
    if draft and draft.receipt:
        return draft, draft.questions.first(), draft.receipt
    question = conversation.messages.filter(kind=Message.Kind.USER).exclude(receipt=None).last()
    return draft, question, question.receipt if question else None


def receipt_panel(receipt: Receipt) -> ReceiptPanel:
    draft = DraftRecord.objects.filter(receipt=receipt).first()
    supported = [each for each in (draft.verdicts if draft else []) if each["support"] == Support.SUPPORTED]
    records = receipt.evidence.select_related("capture")
    return ReceiptPanel(
        receipt,
        draft,
        [
            (record, _highlighted(record.excerpt, _spans(record, supported)))
            for record in sorted(records, key=lambda record: _KIND_ORDER.index(Kind(record.kind)))
        ],
        [conflict_view(conflict) for conflict in receipt.conflicts.select_related("first", "second")],
    )


def conflict_view(conflict: ConflictRecord) -> ConflictView:
    """Includes the current ruling, which may be later than the receipt."""
    ruling = Ruling.objects.filter(key=conflict.key).select_related("decided_by").order_by("id").last()
    sides = []
    for name, record, stored in [
        ("first", conflict.first, conflict.first_claim),
        ("second", conflict.second, conflict.second_claim),
    ]:
        claim = Claim(**{"key": "", "value": "", **stored})
        start = record.excerpt.find(claim.value)
        html = _highlighted(record.excerpt, [(start, start + len(claim.value))] if start >= 0 else [])
        upheld = ruling is not None and stands_for(ruling.upheld, fingerprint(record.value, claim))
        sides.append(Side(name, record, claim, html, upheld))
    return ConflictView(conflict, sides, ruling)


def open_conflicts() -> QuerySet[ConflictRecord]:
    """The first sighting of each conflict that has no ruling and whose sources still stand as they were."""
    standing = ConflictRecord.objects.exclude(first_claim__value="")  # erasure empties the claims
    standing = standing.exclude(receipt__via=Receipt.Via.TRIAL)
    conflicts = standing.filter(
        ~Exists(Ruling.objects.filter(key=OuterRef("key"))),
        ~Exists(standing.filter(key=OuterRef("key"), pk__lt=OuterRef("pk"))),
    )
    for side in ("first", "second"):
        source = f"{side}__capture__source"
        unchanged = {
            f"{source}__current": F(f"{side}__capture"),
            f"{source}__withdrawn_at": None,
            f"{source}__erased_at": None,
        }
        conflicts = conflicts.filter(Q(**{f"{side}__capture": None}) | Q(**unchanged))
    return conflicts


def changed_words(before: str, after: str) -> tuple[str, str]:
    """Both texts as HTML, with the words that the other lacks highlighted."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    same = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return (
        _marked(old, set(range(len(old))) - {each.a + at for each in same for at in range(each.size)}),
        _marked(new, set(range(len(new))) - {each.b + at for each in same for at in range(each.size)}),
    )


def _highlighted(text: str, spans: Iterable[tuple[int, int]]) -> str:
    return _marked(text, {at for start, end in spans for at in range(start, min(end, len(text)))})


def _marked(parts: Sequence[str], positions: set[int]) -> str:
    """The parts as HTML, with `<mark>` around each run of those at `positions`."""
    runs = groupby(range(len(parts)), key=positions.__contains__)
    texts = (("".join(parts[at] for at in run), is_marked) for is_marked, run in runs)
    html = (format_html("<mark>{}</mark>", text) if is_marked else text for text, is_marked in texts)
    return format_html_join("", "{}", zip(html))


def _spans(record: EvidenceRecord, verdicts: list[dict[str, Any]]) -> list[tuple[int, int]]:
    quotes = [quote for verdict in verdicts for quote in (verdict, *verdict.get("quotes", ()))]
    return [(each["start"], each["end"]) for each in quotes if each["evidence_id"] == record.ref]
