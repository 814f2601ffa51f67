"""Approved FAQs: the one way in which a reply of ours becomes evidence."""

from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from provenance.captures import observe
from provenance.ingest import withdraw
from provenance.kinds import Audience, Kind
from provenance.models import Source
from provenance.runtime.jobs import Queue, chore
from provenance.runtime.prepared import Prepared
from provenance.search.index import token
from provenance.search.postings import postings
from provenance.signals import source_changed
from provenance.text.characters import fold
from provenance.text.terms import terms
from receipts.models import Faq
from receipts.rewording import overlap, rewords
from receipts.values import Evidence

_MOST_COMPARED = 5
_NAMED_WIDELY = 0.1  # of the passages


@transaction.atomic
def approve_faq(faq: Faq, *, by: User) -> None:
    """Puts a saved FAQ into use. A changed answer recalls the answers that quoted the old one."""
    if faq.record is None or faq.record.erased_at:
        key = f"faq:{faq.pk}:{timezone.now():%Y%m%d%H%M%S%f}"
        faq.record = Source.objects.create(key=key, role=Source.Role.FAQ, kind=Kind.FAQ, first_hand=True)
    observe(faq.record, faq.answer, title=str(faq), author=by.get_username(), method="approved by staff")
    faq.state, faq.suspended_because, faq.suspended_at, faq.approved_by = Faq.State.ACTIVE, "", None, by
    faq.save()


@transaction.atomic
def retire_faq(faq: Faq) -> None:
    if faq.record:
        withdraw(faq.record)
    faq.delete()


def faq_evidence(question: str, purpose: str, audience: str) -> list[Evidence]:
    """The FAQ that this question rewords most closely, if there is one."""
    asked = _terms_of(question)
    sharing = [
        (overlap(question, wording), pk, wording, answer)
        for pk, wordings, answer in _usable(purpose, audience, timezone.localdate()).all()
        for wording in wordings.splitlines()
        if not asked.isdisjoint(_terms_of(wording))
    ]
    for _score, pk, wording, answer in sorted(sharing, reverse=True)[:_MOST_COMPARED]:
        if fold(question) == fold(wording) or rewords(question, wording, answer, _is_product):
            return _evidence_of(pk)
    return []


@lru_cache(maxsize=256)
def _usable(purpose: str, audience: str, today: date) -> Prepared:
    usable = _active().filter(
        review_on__gte=today,
        purposes__code=purpose,
        audience__in={Audience.CUSTOMER, audience},
        record__withdrawn_at=None,
    )
    return Prepared(usable.values_list("pk", "question", "answer"))


def _evidence_of(pk: int) -> list[Evidence]:
    faq = Faq.objects.select_related("record__current").get(pk=pk)
    capture = faq.record.current if faq.record else None
    if capture is None:
        return []
    return [
        Evidence(
            id="",
            kind=Kind.FAQ,
            title=str(faq),
            url="",
            excerpt=capture.text,
            retrieved_at=capture.last_seen_at,
            updated_at=capture.observed_at,
            first_hand=True,
            capture_id=capture.pk,
        )
    ]


@receiver(source_changed)
def suspend_what_rests_on(source: Source, **signal: Any) -> None:
    _suspend(_active().filter(sources=source), Faq.Cause.SOURCE_CHANGED)


@chore(Queue.FETCH, every=timedelta(minutes=10))
def suspend_overdue_faqs() -> None:
    _suspend(_active().filter(review_on__lt=timezone.localdate()), Faq.Cause.REVIEW_DUE)


def _active() -> QuerySet[Faq]:
    return Faq.objects.filter(state=Faq.State.ACTIVE)


def _suspend(faqs: QuerySet[Faq], cause: str) -> None:
    faqs.update(state=Faq.State.SUSPENDED, suspended_because=cause, suspended_at=timezone.now())


def _is_product(term: str) -> bool:
    """Askers add or leave out the product's name freely. It is the name that the documents keep using."""
    passages, holders = postings([token(term)])
    return len(holders[token(term)]) > _NAMED_WIDELY * passages


@lru_cache(maxsize=20_000)
def _terms_of(wording: str) -> frozenset[str]:
    return frozenset([fold(wording), *terms(wording)])
