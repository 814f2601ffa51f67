"""Removing erased text from receipts, and from everything that was drafted from it.

The functions that find copies change nothing, so the preview uses them too.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Left, StrIndex
from django.dispatch import Signal, receiver
from django.utils import timezone

from provenance.erasure import erase_holders, erase_sources, holders_erasing, sources_erasing
from provenance.erasure_queue import erase, eraser
from provenance.models import Capture, Source
from provenance.retention import cutoff, expire
from provenance.runtime.jobs import Queue, chore
from provenance.text.characters import sha256
from provenance.tombstones import keyed
from receipts.models import (
    ConflictRecord,
    DraftRecord,
    EvidenceRecord,
    Faq,
    Lesson,
    Recall,
    Receipt,
    Ruling,
    Translation,
    Wording,
)
from receipts.policy.moderation import MASK
from receipts.policy.rulings import kept, rekey
from receipts.records.recall import recheck_excerpts

# With `receipts`, a queryset, and `actor`: their drafts are gone, so every copy of those must go too.
drafts_erased = Signal()

_Context, _Suggested = Receipt.context.through, Receipt.suggested_from.through


def excerpts_of(sources: Collection[Source]) -> dict[int, UUID]:
    """Maps the id of each excerpt of these sources to the id of its receipt."""
    copies = [Q(capture__source__in=sources)]
    for url in filter(
        None, (source.url for source in sources)
    ):  # a caller may have supplied it as a candidate
        copies.append(Q(capture=None) & (Q(url=url) | Q(url__startswith=f"{url}#")))
    return dict(
        row for each in copies for row in EvidenceRecord.objects.filter(each).values_list("pk", "receipt")
    )


def drafted_after(sources: Collection[Source]) -> set[UUID]:
    """Receipts whose drafter read these messages and may repeat them. A later quoted answer cannot."""
    read = _Context.objects.filter(capture__source__in=sources)
    later = _Context.objects.filter(
        receipt=OuterRef("receipt"), capture__gt=OuterRef("capture__source__current")
    )
    spared = read.filter(
        Exists(later),
        receipt__draft__quoted=True,
        receipt__draft__limitations=[],
        receipt__clarification__isnull=True,
    )
    return set(read.exclude(pk__in=spared).values_list("receipt", flat=True))


def faqs_resting_on(sources: Collection[Source]) -> list[int]:
    """The record ids of the FAQs that rest on these sources, and so may repeat their words."""
    return list(Source.objects.filter(faq__sources__in=sources).values_list("pk", flat=True))


def lessons_from(sources: Collection[Source]) -> set[int]:
    """The lessons and proposals whose answer or question is one of these sources."""
    ways = (Q(source__in=sources), Q(receipt__context__source__in=sources))
    return {pk for way in ways for pk in Lesson.objects.filter(way).values_list("pk", flat=True)}


@receiver(sources_erasing)
def erase_what_came_from(sources: list[Source], actor: str, **signal: Any) -> None:
    Faq.objects.filter(record__in=sources).delete()
    Receipt.objects.filter(context__source__in=sources).update(question="", query="")
    Lesson.objects.filter(pk__in=lessons_from(sources)).delete()
    Wording.objects.filter(source__in=sources).delete()
    _erase_drafts(drafted_after(sources), actor)
    erase({erase_sources: faqs_resting_on(sources), erase_excerpts: excerpts_of(sources)}, actor=actor)
    _erase_suggested(sources, actor)


@receiver(holders_erasing)
def erase_what_was_cut_from(sources: list[Source], captures: list[int], actor: str, **signal: Any) -> None:
    # A taught section's heading may be the erased text's. The section is still found by its hash.
    lessons = Lesson.objects.filter(source__in=sources)
    lessons.exclude(heading="").update(heading=MASK)
    for pk, digest in list(lessons.values_list("pk", "text_hash")):
        lessons.filter(pk=pk).update(text_hash=keyed(digest))
    _erase_suggested(sources, actor)
    excerpts = EvidenceRecord.objects.filter(capture__in=captures)
    erase({erase_excerpts: excerpts.values_list("pk", flat=True)}, actor=actor)


@eraser(size=25)
def erase_faq_captures(ids: list[int], actor: str) -> None:
    """An edit to the question alone made no new capture, so such an FAQ gets one first."""
    records = Source.objects.filter(current__in=ids, faq__isnull=False).order_by("pk")
    for record in records.select_for_update(of=["self"]):
        old = record.captures.values().latest("number")
        new = old | {"id": None, "number": old["number"] + 1, "title": str(record.faq)}
        Source.objects.filter(pk=record.pk).update(current=Capture.objects.create(**new))
    erase_holders.run(ids, actor)


@eraser(size=100)
def erase_excerpts(ids: list[int], actor: str) -> None:
    """Erases the excerpts, and the drafts on their receipts."""
    evidence = EvidenceRecord.objects.filter(pk__in=ids)
    recheck_excerpts(evidence.filter(capture__source__role__in=[Source.Role.DOCUMENT, Source.Role.FAQ]))
    _erase_drafts(set(evidence.values_list("receipt", flat=True)), actor)
    _erase_evidence(evidence)
    # A conflict's key is a hash of its two figures. No ruling on an erased text applies again.
    for key in set(_conflicts_of(evidence).values_list("key", flat=True)):
        rekey(key, keyed(key))


@eraser(size=100)
def erase_suggested_headings(ids: list[UUID], actor: str) -> None:
    receipts = list(Receipt.objects.filter(pk__in=ids).only("suggestions"))
    places = [place for receipt in receipts for place in receipt.suggestions]
    offered = Capture.objects.filter(pk__in={place["capture"] for place in places})
    erased = set(offered.exclude(erased_at=None).values_list("pk", flat=True))
    for place in places:
        if place["capture"] in erased:
            place["heading_hash"] = ""
    Receipt.objects.bulk_update(receipts, ["suggestions"])


@eraser(size=100)
def erase_receipts(ids: list[UUID], actor: str) -> None:
    """Erases the question, the excerpts and the draft. Codes and times stay."""
    Receipt.objects.filter(pk__in=ids).update(question="", query="")
    Lesson.objects.filter(receipt__in=ids).delete()
    _erase_drafts(ids, actor)
    evidence = EvidenceRecord.objects.filter(receipt__in=ids)
    _erase_evidence(evidence)
    # A caller's candidates were stored nowhere else. A ruling on them needs its key for their next request.
    supplied, with_ruling = _conflicts_of(evidence.filter(capture=None)), Ruling.objects.values("key")
    for key in set(supplied.filter(key__in=with_ruling).values_list("key", flat=True)):
        rekey(key, kept(key))
    for pk, key in list(supplied.exclude(key__in=with_ruling).values_list("pk", "key")):
        ConflictRecord.objects.filter(pk=pk).update(key=keyed(key))


@chore(Queue.FETCH, every=timedelta(hours=1))
def expire_receipts() -> None:
    if before := cutoff(settings.COUNTERFOIL_RETAIN_RECEIPT_DAYS):
        excerpts = EvidenceRecord.objects.filter(receipt=OuterRef("pk")).exclude(excerpt="")
        with_text = Q(erased_at=None) | ~Q(question="") | Exists(excerpts)
        expire(Receipt.objects.filter(with_text, created_at__lt=before), erase_receipts)


def _erase_drafts(ids: Collection[UUID], actor: str) -> None:
    receipts = Receipt.objects.filter(pk__in=ids)
    receipts.filter(erased_at=None).update(erased_at=timezone.now(), clarification=None)
    stopped = list(receipts.exclude(stop_reason="").only("blockers"))
    for receipt in stopped:
        receipt.blockers = [{"code": blocker["code"]} for blocker in receipt.blockers]
    Receipt.objects.bulk_update(stopped, ["blockers"])
    DraftRecord.objects.filter(receipt__in=ids).update(text="", answer="", limitations=[], verdicts=[])
    Translation.objects.filter(receipt__in=ids).delete()
    drafts_erased.send(Receipt, receipts=receipts, actor=actor)


def _erase_suggested(sources: Collection[Source], actor: str) -> None:
    offering = _Suggested.objects.filter(source__in=sources).values_list("receipt", flat=True)
    erase({erase_suggested_headings: set(offering)}, actor=actor)


def _conflicts_of(evidence: QuerySet[EvidenceRecord]) -> QuerySet[ConflictRecord]:
    return ConflictRecord.objects.filter(Q(first__in=evidence) | Q(second__in=evidence))


def _erase_evidence(evidence: QuerySet[EvidenceRecord]) -> None:
    conflicts = _conflicts_of(evidence)
    Ruling.objects.filter(key__in=conflicts.values("key")).update(note="")
    nothing = {"key": "", "value": "", "extracted": False}
    conflicts.update(first_claim=nothing, second_claim=nothing)
    Recall.objects.filter(evidence__in=evidence).update(new_text="")
    # An anchor is a heading in another spelling.
    evidence.filter(url__contains="#").update(url=Left("url", StrIndex("url", Value("#")) - 1))
    evidence.update(
        excerpt="",
        excerpt_hash=sha256(""),
        title="",
        heading="",
        claim=None,
        status=EvidenceRecord.Status.ERASED,
    )
