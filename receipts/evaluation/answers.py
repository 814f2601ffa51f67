"""Putting a set's questions through the real pipeline."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median

from provenance.kinds import Kind
from provenance.models import Source
from provenance.runtime.errors import Refused
from provenance.search import configured_searcher
from provenance.text.characters import fold
from receipts.blockers import Code
from receipts.checks.citations import cited_sentences, find_markers
from receipts.decisions import PUBLISH
from receipts.evaluation.results import Mistake, Point, Result, share
from receipts.evaluation.scratch import load_corpus, scratch_database
from receipts.evaluation.sets import QuestionRow, QuestionSet, page_of
from receipts.models import Purpose
from receipts.pipeline import decide
from receipts.pipeline.retrieve import SEARCH_LIMIT
from receipts.requests import parse_request

PURPOSE = "product_spec"
THRESHOLDS = [step / 100 for step in range(5, 100)]


@dataclass(frozen=True)
class Outcome:
    row: QuestionRow
    blockers: list[str]
    page: str  # the first that was cited, or else the best that was found
    relevance: float
    text: str  # the answer without its markers, or what would have been the evidence
    seconds: float

    @property
    def has_right_page(self) -> bool:
        return self.row.answerable and self.page in self.row.urls

    def sent_at(self, threshold: float) -> bool:
        """For a question that the gate stopped, this takes it that no later check would."""
        return self.relevance >= threshold and set(self.blockers) <= {Code.NO_EVIDENCE}


def measure_answers(labelled: QuestionSet, threshold: float | None, advance: Callable[[], None]) -> Result:
    outcomes = []
    with scratch_database():
        load_corpus(labelled.corpus)
        _require_gold_pages(labelled)
        if threshold is not None:
            Purpose.objects.filter(code=PURPOSE).update(min_relevance=threshold)
        for row in labelled.rows:
            outcomes.append(_ask(row))
            advance()
    answerable = [each for each in outcomes if each.row.answerable]
    sent = [each for each in outcomes if not each.blockers]
    quoted = [each for each in sent if each.has_right_page and each.row.answers]
    figures = {
        "precision": share([each.has_right_page for each in sent]),
        "coverage": share([each.has_right_page and not each.blockers for each in answerable]),
        "holds_gold": share([any(fold(a) in fold(each.text) for a in each.row.answers) for each in quoted]),
        "median_characters": median(len(each.text) for each in sent) if sent else None,
        "false_conflicts": share([Code.EVIDENCE_CONFLICT in each.blockers for each in answerable]),
        "median_ms": 1000 * median(each.seconds for each in outcomes),
    }
    curve = [
        Point(
            step,
            share([each.has_right_page for each in outcomes if each.sent_at(step)]),
            share([each.has_right_page and each.sent_at(step) for each in answerable]),
        )
        for step in THRESHOLDS
    ]
    return Result(labelled.name, "answers", len(outcomes), figures, list(_mistakes(outcomes)), curve)


def _require_gold_pages(labelled: QuestionSet) -> None:
    pages = {page_of(url) for url in Source.objects.values_list("url", flat=True)}
    for row in labelled.rows:
        if row.answerable and pages.isdisjoint(row.urls):
            raise Refused(f"{labelled.name}, question {row.id}: {row.urls[0]} is not in the corpus.")


def _ask(row: QuestionRow) -> Outcome:
    started = time.perf_counter()
    decision = decide(parse_request({"question": row.question, "purpose": PURPOSE}).inquiry())
    seconds = time.perf_counter() - started
    blockers = [str(blocker.code) for blocker in decision.receipt.blocker_list]
    evidence = [record.value for record in decision.receipt.evidence.all()]
    if decision.action == PUBLISH and decision.draft:
        answer, cited = decision.draft.answer, decision.draft.cited_ids[0]
        text = " ".join(each.text for each in cited_sentences(answer, find_markers(answer, evidence)))
        url = next(item.url for item in evidence if item.id == cited)
        return Outcome(row, blockers, page_of(url), evidence[0].relevance, text, seconds)
    if evidence:
        best = evidence[0]
        return Outcome(row, blockers, page_of(best.url), best.relevance, best.excerpt, seconds)
    for hit in configured_searcher().search(
        decision.receipt.question, kinds=[Kind.OFFICIAL], limit=SEARCH_LIMIT
    ):
        return Outcome(row, blockers, page_of(hit.url), hit.relevance, hit.text, seconds)
    return Outcome(row, blockers, "", 0, "", seconds)


def _mistakes(outcomes: list[Outcome]) -> Iterable[Mistake]:
    """Wrong answers come first, because a handoff only costs time."""
    for each in sorted(outcomes, key=lambda each: (bool(each.blockers), -each.relevance)):
        if each.blockers and each.row.answerable:
            fault = f"Handed off: {', '.join(each.blockers)}"
        elif not each.blockers and not each.has_right_page:
            fault = "Cited the wrong page" if each.row.answerable else "Answered the unanswerable"
        else:
            continue
        expected = (
            "\n".join([*each.row.urls[:3], *each.row.answers[:1]]) if each.row.answerable else "A handoff"
        )
        yield Mistake(
            each.row.id, fault, each.row.question, f"{each.page}\n{each.text}", expected, each.relevance
        )
