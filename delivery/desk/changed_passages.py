"""Recalls grouped by changed passage, so that staff decide once for all the answers that cited it."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Exists, F, Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from delivery.desk.models import RecallDecision
from delivery.desk.receipt_panels import changed_words
from delivery.ledger.corrections import WENT_OUT, outstanding_recalls
from delivery.models import Attempt
from provenance.text.characters import sha256
from provenance.text.sentences import sentences
from receipts.models import EvidenceRecord, Recall
from receipts.policy.rulings import upheld_against
from receipts.records.originals import Status, is_overruled_since

SOURCE, EXCERPT = "evidence__capture__source", "evidence__excerpt_hash"


@dataclass(frozen=True)
class Change:
    record: EvidenceRecord
    old: str  # HTML, with the changed words highlighted
    new: str
    upheld: EvidenceRecord | None  # the winning side, if a ruling on a conflict caused the recall

    @property
    def is_undone(self) -> bool:
        return bool(self.old) and self.old == self.new and self.record.status == Status.CURRENT


class Citation(NamedTuple):
    """An answer's undecided recall."""

    source_id: int
    excerpt_hash: str
    evidence_id: int
    changed_at: datetime
    answer_id: int
    language: str


@dataclass(frozen=True)
class ChangedPassage:
    record: EvidenceRecord  # the longest of its excerpts
    citations: list[Citation]
    count_with_other_changes: int
    read_at: datetime

    @property
    def source_id(self) -> int:
        return self.citations[0].source_id

    @property
    def changed_at(self) -> datetime:
        return max(each.changed_at for each in self.citations)

    @cached_property
    def hashes(self) -> list[str]:
        return sorted({each.excerpt_hash for each in self.citations})

    @property
    def key(self) -> str:
        return f"{self.source_id}-{self.hashes[0][:16]}"

    @property
    def mark(self) -> str:
        """Changes when the passage does, so that a decision from an outdated page is refused."""
        return sha256(f"{self.hashes} {self.changed_at.timestamp()}")[:32]

    @property
    def changes(self) -> list[Change]:
        return [change_of(self.record)]

    @cached_property
    def answer_ids(self) -> list[int]:
        """Newest first."""
        return sorted({each.answer_id for each in self.citations}, reverse=True)

    @property
    def languages(self) -> list[tuple[str, int]]:
        """How many answers went out in each."""
        return sorted(Counter({each.answer_id: each.language for each in self.citations}.values()).items())


def with_decisions(recalls: QuerySet[Recall]) -> QuerySet[Any]:
    """The outstanding recalls, each with the id of the pending `decision` that covers it, if any.

    A decision corrects an answer once. If that correction fails, the answer goes back to staff.
    """
    tried = Attempt.objects.filter(
        corrects__receipt=OuterRef(OuterRef("evidence__receipt")), created_at__gte=OuterRef("at")
    )
    decisions = RecallDecision.objects.filter(
        ~Exists(tried),
        source=OuterRef(SOURCE),
        excerpt_hash=OuterRef(EXCERPT),
        seen_until__gte=OuterRef("created_at"),
    )
    return outstanding_recalls(recalls).annotate(decision=Subquery(decisions.values("pk")[:1]))


def undecided(recalls: QuerySet[Recall]) -> QuerySet[Any]:
    return with_decisions(recalls).filter(decision=None)


def recalled_answers(recalls: QuerySet[Recall]) -> QuerySet[Attempt]:
    answers = Attempt.objects.filter(receipt__in=recalls.values("evidence__receipt"), state__in=WENT_OUT)
    return answers.exclude(kind=Attempt.Kind.SYSTEM)


def changed_pages() -> QuerySet[Any]:
    """For the inbox: the first undecided recall of each page."""
    first = undecided(Recall.objects.all()).values(SOURCE).annotate(first=Min("pk")).values("first")
    return Recall.objects.filter(pk__in=first).annotate(
        since=F("created_at"), source_id=F(SOURCE), title=F("evidence__title")
    )


def changed_passages() -> list[ChangedPassage]:
    """Oldest first. Answers cut different excerpts from a passage, so those with the same edit are one."""
    now, answer = timezone.now(), "evidence__receipt__attempts"
    rows = undecided(Recall.objects.all()).filter(
        **{f"{answer}__state__in": WENT_OUT, f"{answer}__kind__in": [Attempt.Kind.AI, Attempt.Kind.STAFF]}
    )
    columns = (SOURCE, EXCERPT, "evidence", "created_at", answer, f"{answer}__language")
    citations = [Citation(*row) for row in rows.order_by("created_at", "id").values_list(*columns)]
    latest = {(each.source_id, each.excerpt_hash): each.evidence_id for each in citations}
    records = (
        EvidenceRecord.objects.select_related("recall").prefetch_related("capture").in_bulk(latest.values())
    )
    edits = {excerpt: _edit(records[pk]) for excerpt, pk in latest.items()}
    by_edit = defaultdict(list)
    for each in citations:
        by_edit[each.source_id, edits[each.source_id, each.excerpt_hash]].append(each)
    answers = {edit: {each.answer_id for each in same} for edit, same in by_edit.items()}
    passages_cited = Counter(chain.from_iterable(answers.values()))
    passages = []
    for edit, same in by_edit.items():
        excerpts = (records[latest[each.source_id, each.excerpt_hash]] for each in same)
        longest = max(excerpts, key=lambda record: len(record.excerpt))
        passages.append(
            ChangedPassage(longest, same, sum(passages_cited[pk] > 1 for pk in answers[edit]), now)
        )
    return passages


def change_of(record: EvidenceRecord) -> Change:
    upheld = upheld_against([record.value]).get(record.ref) if is_overruled_since(record) else None
    was, now = changed_words(record.excerpt, upheld.excerpt if upheld else record.recall.new_text)
    return Change(record, was, now, upheld)


def _edit(record: EvidenceRecord) -> Hashable:
    """A key for the change: its section, and the sentences removed and added. A removed page has one key."""
    if record.status in (Status.WITHDRAWN, Status.ERASED):
        return record.status
    old, new = frozenset(sentences(record.excerpt)), frozenset(sentences(record.recall.new_text))
    # The new text is whole lines, so it can bring sentences that only stood beside the excerpt.
    page = record.capture.readable if record.capture else ""
    came = frozenset(each for each in new if each not in page)
    return (record.heading, old - new, came) if old - new or came else record.excerpt_hash
