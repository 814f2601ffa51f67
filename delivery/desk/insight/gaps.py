"""What customers asked that still has no answer, and whether a page is missing or only was not found."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from delivery.desk.insight.grouping import groups_of
from delivery.desk.models import SavedQuestion
from delivery.desk.teachable import Teachable, teachable
from delivery.models import Message
from provenance.errors import Refused
from provenance.kinds import Kind
from provenance.models import Capture, Source
from receipts.blockers import Code
from receipts.evaluation.replay import asked_again
from receipts.llm import drafting_server
from receipts.models import Receipt
from receipts.pipeline import gather
from receipts.pipeline.evidence import from_hit
from receipts.pipeline.results import Basis
from receipts.teaching.matching import LIKELY
from receipts.values import Evidence

MOST_QUESTIONS = 2_000
MOST_WORDINGS = 500
MOST_SEARCHES = 100
MOST_GAPS = 20
MOST_LISTED = 10
NEAR_MISS = 0.4  # of the purpose's threshold

UNANSWERED = (Code.NO_EVIDENCE, Code.OFFICIAL_SOURCE_REQUIRED, Code.SOURCE_NOT_ALLOWED)


class Cause(TextChoices):
    NOT_DOCUMENTED = "not_documented", _("No page comes near it")
    NOT_OFFICIAL = "not_official", _("Only in unofficial sources")
    NEAR_MISS = "near_miss", _("Perhaps documented, but not found")
    NOT_FOUND = "not_found", _("Documented, but not found")
    NEAR_FAQ = "near_faq", _("An FAQ comes near it")


@dataclass(frozen=True)
class Gap:
    question: str  # the wording that was asked most
    count: int
    last_asked: datetime
    also_asked_as: list[str]
    cause: Cause
    page: dict[str, str] | None  # the title and URL of the page that was missed, or is not official
    answer: Teachable | None  # the section or FAQ that comes nearest
    receipts: list[str]  # the latest of each wording
    conversations: list[str]


def gaps(receipts: QuerySet[Receipt]) -> list[Gap]:
    """The most asked gaps. Each is searched for again, so it leaves once a page or an FAQ answers it."""
    wordings = _by_wording(receipts)
    groups = [[wordings[at] for at in group] for group in groups_of([_text(each[0]) for each in wordings])]
    found: list[Gap] = []
    searches = 0
    for group in sorted(groups, key=lambda group: sum(map(len, group)), reverse=True):
        while group and searches < MOST_SEARCHES and len(found) < MOST_GAPS:
            searches += 1
            basis = _searched_today(group[0][0])
            if basis and not _is_answered(group[0][0], basis):
                found.append(_gap(group, basis))
                break
            group.pop(0)
    return sorted(found, key=lambda gap: (gap.count, gap.last_asked), reverse=True)


def _text(receipt: Receipt) -> str:
    return receipt.query or receipt.question


def _by_wording(receipts: QuerySet[Receipt]) -> list[list[Receipt]]:
    """The most asked first, and within each the latest first."""
    unanswered = receipts.filter(stop_reason__in=UNANSWERED).exclude(question="")
    same = defaultdict(list)
    for receipt in unanswered.defer("policy", "blockers").order_by("-created_at")[:MOST_QUESTIONS]:
        same[_text(receipt)].append(receipt)
    return sorted(same.values(), key=len, reverse=True)[:MOST_WORDINGS]


def _searched_today(receipt: Receipt) -> Basis | None:
    try:
        return gather(replace(asked_again(receipt), may_consult=False, may_clarify=False))
    except Refused:  # its purpose is no longer offered
        return None


def _is_answered(receipt: Receipt, basis: Basis) -> bool:
    if not any(blocker.code in UNANSWERED for blocker in basis.blockers):
        # A model or a drafter may have read these very passages, and found no answer in them.
        may_have_declined = drafting_server() or (
            receipt.stop_reason == Code.NO_EVIDENCE and receipt.evidence.exists()
        )
        evidence = Capture.objects.filter(pk__in=[item.capture_id for item in basis.evidence])
        is_taught = receipt.lessons.exclude(accepted_by=None).exists()
        if is_taught or not may_have_declined or evidence.filter(observed_at__gt=receipt.created_at).exists():
            return True
    later = Receipt.objects.exclude(via=Receipt.Via.PRESS).filter(
        created_at__gt=receipt.created_at, purpose=receipt.purpose, audience=receipt.audience
    )
    return later.filter(
        question=_text(receipt), stop_reason__in=["", Code.REVIEW_REQUIRED], evidence__capture__isnull=False
    ).exists()


def _gap(group: list[list[Receipt]], basis: Basis) -> Gap:
    receipts = [receipt for wording in group for receipt in wording]
    wordings = [_text(wording[0]) for wording in group]
    questions = Message.objects.filter(receipt__in=receipts).order_by("-id")
    conversations = dict.fromkeys(map(str, questions.values_list("conversation", flat=True)))
    cause, page, near = _diagnosis(basis, _page_that_staff_named(questions, wordings))
    return Gap(
        question=wordings[0],
        count=len(receipts),
        last_asked=max(receipt.created_at for receipt in receipts),
        also_asked_as=wordings[1:4],
        cause=cause,
        page=page,
        answer=teachable(near, wordings[0]) if near else None,
        receipts=[str(wording[0].pk) for wording in group[:MOST_LISTED]],
        conversations=list(conversations)[:MOST_LISTED],
    )


def _page_that_staff_named(questions: QuerySet[Message], wordings: list[str]) -> Source | None:
    """An official page that staff attached to their reply, or set as the right one in the test set."""
    live = Source.objects.filter(kind=Kind.OFFICIAL, withdrawn_at=None, erased_at=None)
    attached = Receipt.objects.filter(via=Receipt.Via.STAFF, attempts__questions__in=questions)
    saved = SavedQuestion.objects.filter(question__in=wordings)
    return (
        live.filter(captures__evidence__receipt__in=attached).first()
        or live.filter(pk__in=saved.values("pages")).first()
    )


def _diagnosis(basis: Basis, named: Source | None) -> tuple[Cause, dict[str, str] | None, Evidence | None]:
    """The cause, the page to show, and the section or FAQ that staff could teach as the answer."""
    floor = NEAR_MISS * basis.policy.min_relevance
    offered, hits = (
        [each.section for each in basis.suggestions],
        [from_hit(hit, "") for hit in basis.trace.hits],
    )
    near = [
        each
        for each in (*offered, *(hit for hit in hits if hit.relevance >= floor))
        if each.kind != Kind.COMMUNITY and (each.kind != Kind.FAQ or each.relevance >= LIKELY)
    ]
    if named:
        own = (each for each in (*offered, *hits) if each.capture_id == named.current_id)
        return Cause.NOT_FOUND, {"title": str(named), "url": named.url}, next(own, None)
    if basis.evidence and all(item.kind == Kind.COMMUNITY for item in basis.evidence):
        return Cause.NOT_OFFICIAL, {"title": basis.evidence[0].title, "url": basis.evidence[0].url}, None
    if near:
        cause = Cause.NEAR_FAQ if near[0].kind == Kind.FAQ else Cause.NEAR_MISS
        return cause, {"title": near[0].title, "url": near[0].url}, near[0]
    return Cause.NOT_DOCUMENTED, None, None
