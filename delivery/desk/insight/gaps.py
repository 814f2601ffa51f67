"""Unanswered questions, grouped by what they ask, so that the team knows which page to write next."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import QuerySet

from provenance.text.terms import terms
from receipts.blockers import Code
from receipts.models import Receipt
from receipts.rewording import overlap

MOST_QUESTIONS = 2_000
MOST_GAPS = 20
SAME_TOPIC = 0.45
_MOST_COMPARED = 8

UNDOCUMENTED = (Code.NO_EVIDENCE, Code.OFFICIAL_SOURCE_REQUIRED, Code.SOURCE_NOT_ALLOWED)


@dataclass
class Gap:
    question: str  # the wording that was asked most
    count: int
    last_asked: datetime
    also_asked_as: list[str] = field(default_factory=list)


def gaps(receipts: QuerySet[Receipt]) -> list[Gap]:
    unanswered = receipts.filter(stop_reason__in=UNDOCUMENTED).exclude(question="").order_by("-created_at")
    rows = list(unanswered.values_list("question", "created_at")[:MOST_QUESTIONS])
    last_asked = dict(reversed(rows))
    found: list[Gap] = []
    about: dict[str, list[int]] = defaultdict(list)
    for question, count in Counter(question for question, _ in rows).most_common():
        own_terms = set(terms(question))
        related = Counter(index for term in own_terms for index in about[term]).most_common(_MOST_COMPARED)
        score, index = max(((overlap(question, found[at].question), at) for at, _ in related), default=(0, 0))
        if score >= SAME_TOPIC:
            gap = found[index]
            gap.count += count
            gap.last_asked = max(gap.last_asked, last_asked[question])
            gap.also_asked_as = [*gap.also_asked_as, question][:3]
        else:
            for term in own_terms:
                about[term].append(len(found))
            found.append(Gap(question, count, last_asked[question]))
    return sorted(found, key=lambda gap: (gap.count, gap.last_asked), reverse=True)[:MOST_GAPS]
