"""Which FAQs and taught sections a question asks for. Embeddings find them, and code says which is sure."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, Q

from provenance.kinds import Kind, visible_kinds
from provenance.models import Source
from provenance.scope import narrow
from provenance.search import Hit
from provenance.search.synonyms import other_names
from provenance.text.english import is_english
from provenance.text.question_terms import read_question
from receipts.inquiry import Inquiry
from receipts.models import Faq, Wording
from receipts.teaching.nearest import Wordings, stored_wordings
from receipts.teaching.sameness import asks_the_same, key_of, may_differ
from receipts.teaching.sections import section_of

# Thresholds of closeness, which is a scaled cosine or the share of words in common
LIKELY, STRONG = 0.45, 0.75
# The nearest is mostly right even when it is far. The multilingual model puts unrelated questions closer.
_WEAK_IN_ENGLISH, _WEAK = 0.2, 0.27
_RUNNER_UP = 0.1  # how far behind the best a second may be
MOST_LIKELY = 2  # which leaves a place for what search found
_MOST_VARIANTS = 4
_SAME_WORDING, _SAME_QUESTION = 2, 1


@dataclass(frozen=True)
class Match:
    hit: Hit  # a whole FAQ, or a section. Its relevance is 1 if it is certain.
    is_certain: bool
    is_strong: bool  # so near that search must not send something else unasked


@dataclass(frozen=True)
class _Judged:
    wording: Wording
    certainty: int
    closeness: float

    @property
    def rank(self) -> tuple[int, float]:
        return self.certainty, self.closeness

    @property
    def answer(self) -> tuple[int, int | None]:
        return self.wording.source_id, self.wording.lesson_id


def matches(inquiry: Inquiry, question: str, mask: Callable[[str], str], subject: str = "") -> list[Match]:
    """One that is certain, or else the nearest few, best first. A follow-up begins with its `subject`."""
    if (stored := stored_wordings()) is None:
        return []
    found: dict[tuple[int, str], Match] = {}
    floor = _WEAK_IN_ENGLISH if is_english(question) else _WEAK
    # A follow-up gets a match only if it comes nearer to it than the earlier question did alone.
    earlier = _judged(inquiry, stored, subject, mask(subject)) if subject else []
    before = {each.answer: each.rank for each in reversed(earlier)}
    for each in _judged(inquiry, stored, question, mask(question)):
        if len(found) == MOST_LIKELY or (each.closeness < floor and not each.certainty):
            break
        if each.rank > before.get(each.answer, (0, 0)) and (
            hit := _answer_to(each.wording, inquiry, question)
        ):
            if each.certainty:
                return [Match(replace(hit, relevance=1.0), True, True)]
            is_strong = each.closeness >= STRONG and not may_differ(question, each.wording.text)
            likely = Match(replace(hit, relevance=min(each.closeness, 0.99)), False, is_strong)
            found.setdefault((hit.source_id, hit.heading), likely)
            floor = max(floor, each.closeness - _RUNNER_UP)
    return list(found.values())


def _overlap(first: str, second: str) -> float:
    """From 0 to 1: the harmonic mean of the shares of each question that the other one holds."""
    one, other = read_question(first).share_in(second), read_question(second).share_in(first)
    return 2 * one * other / (one + other or 1)


def _judged(inquiry: Inquiry, stored: Wordings, question: str, masked: str) -> list[_Judged]:
    """The stored wordings near a question, best first. Of two that are equally near, the newer wins."""
    variants = [masked, *_with_other_names(masked, inquiry.audience)][: 1 + _MOST_VARIANTS]
    same = {pk for text in (question, *variants) for pk in stored.by_key.get(key_of(text), ())}
    asking = read_question(masked).asking or masked
    cosines = stored.by_meaning([*variants, asking])
    judged = []
    for each in _usable([*same, *cosines, *stored.by_words(variants)], inquiry):
        cosine = cosines.get(each.pk, 0)
        closeness = max(cosine, *(_overlap(text, each.text) for text in (*variants, asking)))
        if each.pk in same:
            judged.append(_Judged(each, _SAME_WORDING, 1))
        elif cosine >= STRONG and any(asks_the_same(text, each.text) for text in variants):
            judged.append(_Judged(each, _SAME_QUESTION, 1))
        else:
            judged.append(_Judged(each, 0, closeness))
    return sorted(judged, key=lambda each: (each.rank, each.wording.pk), reverse=True)


def _with_other_names(question: str, audience: str) -> Iterator[str]:
    """The question with each synonym put in. These can send an FAQ, so none comes from a community page."""
    for written, others in other_names(question, visible_kinds(audience) - {Kind.COMMUNITY}).items():
        parts = re.split(rf"(?<![A-Za-z]){re.escape(written)}(?![A-Za-z])", question)
        yield from (other.join(parts) for other in others)


def _usable(ids: Sequence[int], inquiry: Inquiry) -> list[Wording]:
    faqs = Faq.objects.answering(inquiry.purpose, inquiry.audience)
    is_approved = Exists(faqs.filter(record=OuterRef("source")))
    is_visible = Q(source__role=Source.Role.DOCUMENT, source__kind__in=visible_kinds(inquiry.audience))
    usable = Wording.objects.filter(is_approved | is_visible, pk__in=ids, source__withdrawn_at=None)
    return list(usable.only("text", "source", "lesson"))


def _answer_to(wording: Wording, inquiry: Inquiry, question: str) -> Hit | None:
    faq = Faq.objects.select_related("record__current").filter(record=wording.source_id).first()
    if faq and faq.record and (capture := faq.record.current):
        return Hit(
            capture_id=capture.pk,
            source_id=capture.source_id,
            kind=Kind.FAQ,
            first_hand=True,
            title=str(faq),
            heading="",
            url="",
            text=capture.text,
            relevance=0,
            retrieved_at=capture.last_seen_at,
            updated_at=capture.observed_at,
        )
    _texts, selection = narrow([question], visible_kinds(inquiry.audience), inquiry.scope)
    return section_of(wording.lesson, selection) if wording.lesson else None
