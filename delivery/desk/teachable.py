"""The sections and FAQs that staff can name as a question's answer."""

from dataclasses import dataclass

from provenance.kinds import Kind
from provenance.text.characters import storable
from receipts.evaluation.replay import asked_again
from receipts.models import Receipt
from receipts.pipeline.evidence import from_hit
from receipts.pipeline.results import Query
from receipts.pipeline.search import search
from receipts.policy.moderation import Moderator
from receipts.teaching.lessons import answer_behind
from receipts.validation import MAX_QUESTION
from receipts.values import Evidence

MOST_SHOWN = 5


@dataclass(frozen=True)
class Teachable:
    title: str
    heading: str
    url: str
    kind: str
    opening: str
    faq: int | None  # the id of its record
    passage: int | None


def teachable(evidence: Evidence, question: str) -> Teachable | None:
    if (answer := answer_behind(evidence, question)) is None:
        return None
    heading, text = getattr(answer, "heading", ""), getattr(answer, "text", evidence.excerpt)
    ids = (answer.pk, None) if evidence.kind == Kind.FAQ else (None, answer.pk)
    return Teachable(
        evidence.title, under_title(heading, evidence.title), evidence.url, evidence.kind, text[:300], *ids
    )


def under_title(heading: str, title: str) -> str:
    return "" if heading == title else heading.removeprefix(f"{title} > ")


def candidates_for(receipt: Receipt, words: str = "") -> list[Teachable]:
    """What its audience and scope allow, found by staff's words or else by the question."""
    inquiry = asked_again(receipt)
    query = Query(storable(words).strip()[:MAX_QUESTION] or inquiry.question)
    found = search(inquiry, query, Moderator().mask)
    near = [
        *filter(None, [found.faq]),
        *found.likely_faqs,
        *(from_hit(hit, query.text) for hit in found.hits),
    ]
    return list(dict.fromkeys(filter(None, (teachable(each, query.text) for each in near[:MOST_SHOWN]))))
