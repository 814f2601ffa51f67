"""What became of one labelled question, and which stage of the pipeline lost it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from provenance.models import Capture
from receipts.blockers import Code
from receipts.checks.citations import find_markers
from receipts.decisions import Decision, Trace
from receipts.evaluation.gold_pages import label_of, right_faqs
from receipts.evaluation.results import Mistake
from receipts.evaluation.sets import QuestionRow
from receipts.evaluation.usefulness import MAX_USEFUL_CHARACTERS, holds_answer
from receipts.records.suggested import suggested
from receipts.values import Evidence


class Stage(StrEnum):
    UNDERSTAND = "understand"
    RETRIEVE = "retrieve"
    RANK = "rank"
    SELECT = "select"
    PASSAGE = "passage"
    POLICY = "policy"
    DRAFT = "draft"
    CHECK = "check"


@dataclass(frozen=True)
class Found:
    source_id: int | None
    page: str
    text: str
    relevance: float


@dataclass(frozen=True)
class AskedQuestion:
    row: QuestionRow
    gold: set[int]
    blockers: list[str]
    trace: Trace
    evidence: Sequence[Found]
    lead: Found | None  # the first that was cited, or else the best that was found
    answer: str  # without its markers; empty when nothing was drafted
    seconds: float
    offered: Sequence[Found]

    @classmethod
    def of(
        cls, row: QuestionRow, gold: set[int], decision: Decision, items: Sequence[Evidence], seconds: float
    ) -> "AskedQuestion":
        sections = [each.section for each in suggested(decision.receipt)]
        captures = Capture.objects.filter(pk__in=[each.capture_id for each in (*items, *sections)])
        sources = dict(captures.values_list("pk", "source"))

        def as_found(item: Evidence) -> Found:
            source_id = sources.get(item.capture_id or 0)
            return Found(source_id, item.url or item.title, item.excerpt, item.relevance)

        evidence, offered = {each.id: as_found(each) for each in items}, list(map(as_found, sections))
        shown = [each.source_id for each in (*evidence.values(), *offered) if each.source_id]
        gold = gold | right_faqs(row, gold, shown)
        answer = decision.draft.answer if decision.draft else ""
        for marker in reversed(find_markers(answer, items)):
            answer = answer[: marker.start].rstrip(" ") + answer[marker.end :]
        cited = [evidence[ref] for ref in (decision.draft.cited_ids if decision.draft else ())]
        hits = [Found(h.source_id, h.url or h.title, h.text, h.relevance) for h in decision.trace.hits]
        lead = next(iter([*cited, *evidence.values(), *hits]), None)
        blockers = [str(blocker.code) for blocker in decision.receipt.blocker_list]
        found = list(evidence.values())
        return cls(row, gold, blockers, decision.trace, found, lead, answer.strip(), seconds, offered)

    @property
    def sent(self) -> bool:
        return not self.blockers

    @property
    def relevance(self) -> float:
        best = self.evidence[0] if self.evidence else self.lead
        return best.relevance if best else 0

    @property
    def has_right_page(self) -> bool:
        return self.lead is not None and self.lead.source_id in self.gold

    @cached_property
    def holds_answer(self) -> bool:
        return self._is_in(self.answer)

    @property
    def useful(self) -> bool:
        fits = len(self.answer) <= MAX_USEFUL_CHARACTERS
        return self.sent and self.has_right_page and fits and self.holds_answer

    @property
    def is_within_a_press(self) -> bool:
        return self.useful or any(
            each.source_id in self.gold and self._is_in(each.text) for each in self.offered
        )

    @property
    def rank(self) -> int | None:
        """The place of the first gold page among the pages that search found, counted from 1."""
        pages = dict.fromkeys(hit.source_id for hit in self.trace.hits)
        return next((place for place, page in enumerate(pages, 1) if page in self.gold), None)

    def sent_at(self, threshold: float) -> bool:
        """Whether it would be sent at this threshold, assuming that no later check would stop it."""
        return self.relevance >= threshold and set(self.blockers) <= {Code.NO_EVIDENCE}

    def mistake(self) -> Mistake | None:
        if not (loss := self._loss()):
            return None
        stage, fault = loss
        row, lead = self.row, self.lead
        expected = [*map(label_of, row.urls[:3]), " | ".join(row.answers) or row.reference_answer]
        return Mistake(
            row.id,
            fault,
            row.question,
            f"{label_of(lead.page)}\n{self.answer or lead.text}" if lead else "",
            "\n".join(expected).strip() if row.answerable else "A handoff",
            self.relevance,
            stage=stage,
            query="" if self.trace.query == row.question else self.trace.query,
            rank=self.rank,
        )

    def _loss(self) -> tuple[Stage, str] | None:
        if not self.row.answerable:
            return (Stage.SELECT, "Answered the unanswerable") if self.sent else None
        if not self.sent:
            return self._stage_before_drafting() or self._stopping_stage(), self._handed_off()
        if not self.has_right_page:
            return self._stage_before_drafting() or Stage.DRAFT, "Cited the wrong page"
        if self.useful or not self.row.has_gold_answer:
            return None
        if self.holds_answer:
            return Stage.DRAFT, f"Too long: {len(self.answer):,} characters"
        had_it = self._is_in("\n".join(each.text for each in self.evidence if each.source_id in self.gold))
        return Stage.DRAFT if had_it else Stage.PASSAGE, "The right page, without the answer"

    def _stage_before_drafting(self) -> Stage | None:
        if self.evidence and self.evidence[0].source_id in self.gold:
            return None
        if Code.NEEDS_CLARIFICATION in self.blockers:
            return Stage.SELECT
        if self.rank is None:
            was_read_alone = bool(self.row.conversation) and self.trace.query == self.row.question
            return Stage.UNDERSTAND if was_read_alone else Stage.RETRIEVE
        return Stage.SELECT if self.rank == 1 else Stage.RANK

    def _stopping_stage(self) -> Stage:
        if Code.DRAFT_FAILED in self.blockers:
            return Stage.DRAFT
        return Stage.CHECK if self.answer and self.blockers != [Code.REVIEW_REQUIRED] else Stage.POLICY

    def _handed_off(self) -> str:
        if self.offered:
            return "Suggested, with the answer" if self.is_within_a_press else "Suggested, without the answer"
        return f"Handed off: {', '.join(self.blockers)}"

    def _is_in(self, text: str) -> bool:
        return holds_answer(text, self.row.answers, self.row.reference_answer)
