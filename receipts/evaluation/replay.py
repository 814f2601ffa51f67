"""Recent questions through the real pipeline, without and with an edit of policy. It leaves no receipts.

Both sides read today's sources, so whatever differs comes from the edit.
"""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from django.db.models import Model

from provenance.errors import Refused
from provenance.models import Capture, Source, TrustRule
from provenance.scope import Scope
from provenance.trust import TrustRules, misclassified
from provenance.unsaved import as_if_saved
from receipts.inquiry import Inquiry
from receipts.llm import drafting_server, measuring, require_budget
from receipts.models import Faq, Receipt
from receipts.pipeline import decide_unsaved
from receipts.values import Evidence

MOST_RECEIPTS = 2_000
MOST_QUESTIONS = 200
MOST_QUESTIONS_FOR_A_MODEL = 50


@dataclass(frozen=True)
class ReplayedDecision:
    is_offered: bool = True  # False if its purpose is switched off
    blockers: list[str] = field(default_factory=list)
    answer: str = ""  # whether it would be sent or held
    cited: list[dict[str, str]] = field(default_factory=list)
    source_ids: list[int] = field(default_factory=list, compare=False)


def recent_questions() -> list[tuple[UUID, int]]:
    """The latest receipt of each recent question, and how often it was asked. Staff's trials come last."""
    receipts = Receipt.objects.filter(erased_at=None).exclude(question="").order_by("-created_at")
    columns = ("pk", "question", "query", "purpose", "audience", "product", "version")
    asked, tried = (
        each.values_list(*columns)[:MOST_RECEIPTS]
        for each in (receipts.asked(), receipts.filter(via=Receipt.Via.TRIAL))
    )
    latest: dict[tuple[str, ...], UUID] = {}
    times = Counter(latest.setdefault(row[1:], row[0]) for row in asked)
    times.update(latest.setdefault(row[1:], row[0]) for row in tried if row[1:] not in latest)
    most = MOST_QUESTIONS_FOR_A_MODEL if drafting_server() else MOST_QUESTIONS
    return list(times.items())[:most]


def replay(
    proposal: Model, receipts: Sequence[Receipt], *, seconds: float
) -> list[tuple[ReplayedDecision, ReplayedDecision]]:
    """Before and after, for as many of the first receipts as `seconds` allow each side, and at least one."""
    with measuring():
        stop, before = time.monotonic() + seconds, []
        for receipt in receipts:
            before.append(_decided(receipt))
            if time.monotonic() > stop:
                break
        with as_if_saved(proposal):
            consequences = _reclassified() if isinstance(proposal, TrustRule) else []
        with as_if_saved(proposal, *consequences):
            after = [_decided(receipt) for receipt in receipts[: len(before)]]
        if drafting_server():
            require_budget()  # or a call that the budget refused would look like the edit's doing
    return list(zip(before, after, strict=True))


def _reclassified() -> list[Model]:
    """The documents that the trust rules would change, and the FAQs that this would suspend."""
    sources = {source.pk: source for source in misclassified(TrustRules())}
    kinds = Source.objects.filter(pk__in=sources).values_list("pk", "kind")
    faqs = Faq.objects.filter(sources__in=[pk for pk, kind in kinds if kind != sources[pk].kind])
    for faq in faqs:
        faq.state = Faq.State.SUSPENDED
    return [*sources.values(), *faqs]


def asked_again(receipt: Receipt) -> Inquiry:
    """A follow-up is asked as it was understood, since the turns before it may be gone."""
    return Inquiry(
        receipt.query or receipt.question,
        receipt.purpose,
        audience=receipt.audience,
        scope=Scope(receipt.product, receipt.version),
        language=receipt.language,
        via=Receipt.Via.TRIAL,
        may_discover=False,
    )


def _decided(receipt: Receipt) -> ReplayedDecision:
    if not receipt.question:
        return ReplayedDecision()  # erased meanwhile
    draft = getattr(receipt, "draft", None)
    inquiry = replace(
        asked_again(receipt),
        candidates=_supplied(receipt) or None,
        draft=draft.value if draft and draft.drafter == "supplied" else None,
    )
    try:
        decision, evidence = decide_unsaved(inquiry)
    except Refused:
        return ReplayedDecision(is_offered=False)
    cited = [each for each in evidence if decision.draft and each.id in decision.draft.cited_ids]
    captures = Capture.objects.filter(pk__in=[each.capture_id for each in evidence])
    return ReplayedDecision(
        blockers=[str(blocker.code) for blocker in decision.receipt.blocker_list],
        answer=(decision.draft.answer or decision.draft.text) if decision.draft else "",
        cited=[{"title": each.title, "url": each.url, "kind": str(each.kind)} for each in cited],
        source_ids=list(captures.values_list("source", flat=True)),
    )


def _supplied(receipt: Receipt) -> list[Evidence]:
    """The candidates that a caller brought, with the kinds that the rules give them now."""
    candidates = [record.value for record in receipt.evidence.all() if record.capture_id is None]
    rules = TrustRules()
    return [replace(each, **vars(rules.classify(each.url))) if each.url else each for each in candidates]
