"""A run of the test set beside an earlier one. Both are graded against what the set expects today."""

from dataclasses import dataclass

from django.db.models import IntegerChoices, Prefetch
from django.utils.translation import gettext_lazy as _

from delivery.desk.models import SavedQuestion, SetRun
from receipts.blockers import Code
from receipts.models import EvidenceRecord, Receipt


class Grade(IntegerChoices):
    """Worst first: a wrong answer is worse than a handoff."""

    WRONG = 1, _("Wrong answer")
    MISSED = 2, _("Not answered")
    RIGHT = 3, _("Right")


@dataclass(frozen=True)
class Graded:
    grade: Grade
    receipt: Receipt | None

    @property
    def cited(self) -> list[str]:
        records = self.receipt.evidence.all() if self.receipt and _answers(self.receipt) else []
        return list(dict.fromkeys(record.title for record in records))

    @property
    def style(self) -> str:
        return {Grade.WRONG: "bad", Grade.MISSED: "warn", Grade.RIGHT: "good"}[self.grade]


@dataclass(frozen=True)
class GradedQuestion:
    question: SavedQuestion
    now: Graded | None
    earlier: Graded | None

    @property
    def movement(self) -> int:
        return self.now.grade - self.earlier.grade if self.now and self.earlier else 0


def compare(run: SetRun | None, earlier: SetRun | None) -> list[GradedQuestion]:
    """What got worse comes first, then what got better, then the rest from the worst."""
    questions = SavedQuestion.objects.select_related("faq").prefetch_related("pages__faqs")
    now, before = _receipts(run), _receipts(earlier)
    rows = [GradedQuestion(each, _graded(each, now), _graded(each, before)) for each in questions]
    return sorted(rows, key=lambda row: (not row.movement, row.movement, row.now.grade if row.now else 0))


def _receipts(run: SetRun | None) -> dict[int, Receipt | None]:
    """By question. A receipt that was erased since can no longer be graded."""
    if run is None:
        return {}
    cited = (
        EvidenceRecord.objects.filter(cited=True)
        .select_related("capture")
        .defer("capture__text", "capture__extracted")
    )
    results = run.results.filter(is_done=True, receipt__erased_at=None).select_related("receipt")
    return {
        each.question_id: each.receipt
        for each in results.prefetch_related(Prefetch("receipt__evidence", cited))
    }


def _graded(question: SavedQuestion, receipts: dict[int, Receipt | None]) -> Graded | None:
    if question.pk not in receipts:
        return None
    receipt = receipts[question.pk]
    if receipt is None or not _answers(receipt):
        return Graded(Grade.RIGHT if receipt and question.needs_a_person else Grade.MISSED, receipt)
    pages = list(question.pages.all())
    faqs = [*filter(None, [question.faq]), *(faq for page in pages for faq in page.faqs.all())]
    right = {page.pk for page in pages} | {faq.record_id for faq in faqs}
    cited = {record.capture.source_id for record in receipt.evidence.all() if record.capture}
    return Graded(Grade.RIGHT if right & cited else Grade.WRONG, receipt)


def _answers(receipt: Receipt) -> bool:
    """A draft that only waits for the approval that its purpose asks for is an answer."""
    return all(blocker.code == Code.REVIEW_REQUIRED for blocker in receipt.blocker_list)
