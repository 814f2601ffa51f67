"""Putting a set's questions through the real pipeline."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median

from provenance.errors import Refused
from provenance.search import embeddings
from provenance.unsaved import as_if_saved
from receipts import llm
from receipts.blockers import Code
from receipts.evaluation.asked_questions import AskedQuestion, Stage
from receipts.evaluation.gold_pages import gold_sources, missing_pages
from receipts.evaluation.results import Figures, Point, Result, share
from receipts.evaluation.scratch import load_corpus, scratch_database
from receipts.evaluation.sets import QuestionRow, QuestionSet
from receipts.exchange.requests import parse_request
from receipts.models import Receipt
from receipts.pipeline import decide_unsaved
from receipts.policy.purposes import purpose_named

PURPOSE = "product_spec"
THRESHOLDS = [step / 100 for step in range(5, 100)]


@dataclass(frozen=True)
class Asking:
    purpose: str = PURPOSE
    threshold: float | None = None  # by default, the purpose's
    exclude: Sequence[str] = ()  # paths of the corpus to leave out


def measure_answers(
    labelled: QuestionSet, asking: Asking, advance: Callable[[], None], embedded: Callable[[int, int], None]
) -> Result:
    with scratch_database() if labelled.corpus else llm.measuring():
        if labelled.corpus:
            load_corpus(labelled.corpus, exclude=asking.exclude, embedded=embedded)
        purpose = purpose_named(asking.purpose)
        if asking.threshold is not None:
            purpose.min_relevance = asking.threshold
        outcomes = []
        for row, gold in zip(labelled.rows, gold_sources(labelled), strict=True):
            try:
                with as_if_saved(purpose):
                    outcomes.append(_ask(row, gold, asking.purpose))
                if not labelled.corpus and llm.drafting_server():
                    llm.require_budget()  # or a call that the budget refused would count as a miss
            except (Refused, llm.ModelFailed) as refusal:
                raise Refused(f"{labelled.name}, question {row.id}: {refusal}") from None
            advance()
        return _result(labelled, outcomes)


def _ask(row: QuestionRow, gold: set[int], purpose: str) -> AskedQuestion:
    request = row.model_dump(include={"question", "conversation", "scope"}) | {"purpose": purpose}
    inquiry = replace(parse_request(request).inquiry(via=Receipt.Via.TRIAL), may_discover=False)
    started = time.perf_counter()
    decision, evidence = decide_unsaved(inquiry)
    return AskedQuestion.of(row, gold, decision, evidence, time.perf_counter() - started)


def _result(labelled: QuestionSet, outcomes: list[AskedQuestion]) -> Result:
    answerable = [each for each in outcomes if each.row.answerable]
    curve = [
        Point(
            step,
            share([each.has_right_page for each in outcomes if each.sent_at(step)]),
            share([each.has_right_page and each.sent_at(step) for each in answerable]),
            sum(each.sent_at(step) for each in outcomes),
        )
        for step in THRESHOLDS
    ]
    # Wrong answers come first, because a handoff only costs time.
    worst_first = sorted(outcomes, key=lambda each: (not each.sent, each.has_right_page, -each.relevance))
    mistakes = [mistake for each in worst_first if (mistake := each.mistake())]
    lost = Counter(mistake.stage for mistake in mistakes)
    types = dict.fromkeys(each.row.type for each in outcomes if each.row.type)
    return Result(
        labelled.name,
        "answers",
        len(outcomes),
        _figures(outcomes),
        mistakes,
        curve,
        lost_at={stage: lost[stage] for stage in Stage},
        by_type={name: _figures([each for each in outcomes if each.row.type == name]) for name in types},
        notice=f"{missing_pages(labelled, [each.gold for each in outcomes])} {embeddings.notice()}".strip(),
    )


def _figures(outcomes: list[AskedQuestion]) -> Figures:
    answerable = [each for each in outcomes if each.row.answerable]
    sent = [each for each in outcomes if each.sent]
    judged = [each for each in outcomes if each.row.has_gold_answer or not each.row.answerable]
    can_judge = any(each.row.has_gold_answer for each in answerable)
    return {
        "useful": share([each.useful for each in judged if each.row.answerable]),
        "precision": share([each.has_right_page for each in sent]),
        "within_a_press": share([each.is_within_a_press for each in judged if each.row.answerable]),
        "coverage": share([each.has_right_page and each.sent for each in answerable]),
        "useful_of_sent": share([each.useful for each in judged if each.sent and can_judge]),
        "holds_gold": share([each.holds_answer for each in sent if each.has_right_page and each.row.answers]),
        "false_conflicts": share([Code.EVIDENCE_CONFLICT in each.blockers for each in answerable]),
        "needless_suggestions": share([bool(each.offered) for each in outcomes if not each.row.answerable]),
        "median_characters": median(len(each.answer) for each in sent) if sent else None,
        "median_ms": 1000 * median(each.seconds for each in outcomes),
    }
