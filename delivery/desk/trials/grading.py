"""Grading an answer once, when it is given, and setting a run of the test set beside an earlier one."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Prefetch

from delivery.desk.models import Grade, SavedQuestion, SetResult, SetRun
from delivery.desk.receipt_panels import changed_words
from receipts.blockers import Code
from receipts.models import EvidenceRecord, Receipt
from receipts.statements.prose import plain

_STYLES = {Grade.WRONG: "bad", Grade.MISSED: "warn", Grade.UNJUDGED: "info", Grade.RIGHT: "good"}


def grade_of(question: SavedQuestion, receipt: Receipt) -> Grade:
    if not answers(receipt):
        return Grade.RIGHT if question.needs_a_person else Grade.MISSED
    if not question.expects_something:
        return Grade.UNJUDGED
    pages = list(question.pages.all())
    faqs = [*filter(None, [question.faq]), *(faq for page in pages for faq in page.faqs.all())]
    right = {page.pk for page in pages} | {faq.record_id for faq in faqs}
    is_right = receipt.evidence.filter(cited=True, capture__source__in=right).exists()
    return Grade.RIGHT if is_right else Grade.WRONG


def answers(receipt: Receipt) -> bool:
    """A draft that only waits for the approval that its purpose asks for is an answer."""
    return all(blocker.code == Code.REVIEW_REQUIRED for blocker in receipt.blocker_list)


@dataclass(frozen=True)
class Graded:
    grade: Grade | None  # None if the question could not be asked
    receipt: Receipt | None  # None once it is erased

    @cached_property
    def cited(self) -> list[str]:
        records = self.receipt.evidence.all() if self.receipt and answers(self.receipt) else []
        return list(dict.fromkeys(record.title for record in records))

    @property
    def answer(self) -> str:
        draft = getattr(self.receipt, "draft", None)
        return draft.answer if draft and self.cited else ""

    @property
    def style(self) -> str:
        return _STYLES[self.grade or Grade.MISSED]


@dataclass(frozen=True)
class GradedQuestion:
    question: SavedQuestion
    now: Graded | None
    earlier: Graded | None

    @cached_property
    def has_changed(self) -> bool:
        """The right page may now say something else, which only a person can judge."""
        now, earlier = self.now, self.earlier
        if not (now and now.receipt and earlier and earlier.receipt):
            return False
        return (now.answer, now.cited) != (earlier.answer, earlier.cited)

    @cached_property
    def movement(self) -> int:
        """An edit to the question, or to what is right, makes no answer better or worse."""
        now, earlier = self.now, self.earlier
        if not (now and now.grade and earlier and earlier.grade):
            return 0
        if Grade.UNJUDGED in (now.grade, earlier.grade):
            return 0
        if now.receipt and earlier.receipt:
            is_the_same_question = now.receipt.question == earlier.receipt.question
            return now.grade - earlier.grade if is_the_same_question and self.has_changed else 0
        return now.grade - earlier.grade

    @cached_property
    def marked(self) -> tuple[str, str] | None:
        """The earlier answer and the latest, with the words that differ."""
        if self.has_changed and self.now and self.now.answer and self.earlier and self.earlier.answer:
            return changed_words(plain(self.earlier.answer), plain(self.now.answer))
        return None

    @property
    def can_be_accepted(self) -> bool:
        return bool(self.now and self.now.answer and not self.question.expects_something)


def compare(run: SetRun | None, earlier: SetRun | None) -> list[GradedQuestion]:
    """What got worse comes first, then what got better or changed, then the rest from the worst."""
    questions = SavedQuestion.objects.select_related("faq").prefetch_related("pages")
    now, before = _results(run), _results(earlier)
    rows = [GradedQuestion(each, now.get(each.pk), before.get(each.pk)) for each in questions]
    return sorted(
        rows,
        key=lambda row: (
            not row.movement,
            row.movement,
            not row.has_changed,
            (row.now and row.now.grade) or 0,
        ),
    )


def _results(run: SetRun | None) -> dict[int, Graded]:
    if run is None:
        return {}
    cited = Prefetch("receipt__evidence", EvidenceRecord.objects.filter(cited=True))
    results = run.results.filter(is_done=True).select_related("receipt__draft").prefetch_related(cited)
    return {each.question_id: _graded(each) for each in results}


def _graded(result: SetResult) -> Graded:
    receipt = result.receipt if result.receipt and not result.receipt.erased_at else None
    return Graded(Grade(result.grade) if result.grade else None, receipt)
