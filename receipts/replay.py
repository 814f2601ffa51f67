"""Recent questions through the real pipeline, without and with an edit of policy. It leaves no rows.

Both sides read today's sources, so whatever differs comes from the edit.
"""

import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import Model

from provenance.models import TrustRule
from provenance.outbound import rehearsal
from provenance.runtime.errors import Refused
from provenance.scope import Scope
from provenance.trust import TrustRules, reclassify
from receipts.evaluation.scratch import connected_to
from receipts.inquiry import Inquiry
from receipts.llm import same_replies
from receipts.models import Receipt
from receipts.pipeline import decide
from receipts.values import Evidence

MOST_RECEIPTS = 2_000
MOST_QUESTIONS = 200
MOST_QUESTIONS_FOR_A_MODEL = 50


@dataclass(frozen=True)
class ReplayedDecision:
    is_offered: bool = True  # its purpose
    blockers: list[str] = field(default_factory=list)
    answer: str = ""  # also one that was held
    cited: list[dict[str, str]] = field(default_factory=list)
    source_ids: list[int] = field(default_factory=list, compare=False)


def recent_questions() -> list[tuple[UUID, int]]:
    """The latest receipt of each recent question, and how often it was asked."""
    receipts = Receipt.objects.asked().filter(erased_at=None).exclude(question="").order_by("-created_at")
    rows = receipts.values_list("pk", "question", "query", "purpose", "audience", "product", "version")
    latest: dict[tuple[str, ...], UUID] = {}
    times = Counter(latest.setdefault(row[1:], row[0]) for row in rows[:MOST_RECEIPTS])
    return list(times.items())[
        : MOST_QUESTIONS_FOR_A_MODEL if settings.COUNTERFOIL_LLM_URL else MOST_QUESTIONS
    ]


def replay(
    proposal: Model, receipts: Sequence[Receipt], *, seconds: float
) -> list[tuple[ReplayedDecision, ReplayedDecision]]:
    """Before and after, for as many of the first receipts as `seconds` allow each side, and at least one."""
    with _out_of_the_way(), same_replies(), rehearsal():
        stop, before = time.monotonic() + seconds, []
        for receipt in receipts:
            before.append(_decided(receipt))
            if time.monotonic() > stop:
                break
        proposal.save()
        if isinstance(proposal, TrustRule):
            reclassify()
        return [(decision, _decided(receipt)) for decision, receipt in zip(before, receipts, strict=False)]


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


@contextmanager
def _out_of_the_way() -> Iterator[None]:
    """On SQLite an open transaction stops every other writer, so this thread gets a copy of the file."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:  # the caller then holds the lock anyway
        yield
        return
    with tempfile.TemporaryDirectory(prefix="counterfoil-replay-") as folder:
        file = Path(folder, "copy.sqlite3")
        connection.ensure_connection()
        with closing(sqlite3.connect(file)) as copy:
            connection.connection.backup(copy)
        with connected_to(file):
            yield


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
        decision = decide(inquiry)
    except Refused:
        return ReplayedDecision(is_offered=False)
    evidence = list(decision.receipt.evidence.select_related("capture"))
    return ReplayedDecision(
        blockers=[str(blocker.code) for blocker in decision.receipt.blocker_list],
        answer=(decision.draft.answer or decision.draft.text) if decision.draft else "",
        cited=[{"title": each.title, "url": each.url, "kind": each.kind} for each in evidence if each.cited],
        source_ids=[each.capture.source_id for each in evidence if each.capture],
    )


def _supplied(receipt: Receipt) -> list[Evidence]:
    """The candidates that a caller brought, with the kinds that the rules give them now."""
    candidates = [record.value for record in receipt.evidence.all() if record.capture_id is None]
    rules = TrustRules()
    return [replace(each, **vars(rules.classify(each.url))) if each.url else each for each in candidates]
