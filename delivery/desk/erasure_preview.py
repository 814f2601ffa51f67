"""What an erasure takes with it. It is carried out and rolled back, so that the two cannot differ."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from delivery.desk.models import SavedQuestion
from delivery.erased_copies import pattern_of
from delivery.models import Attempt, Conversation, Note
from provenance.addresses import canonical_url
from provenance.models import Source
from provenance.runtime.errors import Refused
from provenance.text.characters import sha256
from receipts.models import Faq, Receipt


@dataclass(frozen=True)
class Preview:
    sources: list[Source]  # messages, posts and pages
    replies: list[Attempt]  # sent or not
    notes: list[Note]  # deleted, or with the quotation taken out
    faqs: list[Faq]  # deleted, or with one wording taken out
    test_questions: list[SavedQuestion]
    receipts: int
    faqs_to_read: list[Faq]  # They stay, and repeat a staff reply that goes.

    @property
    def digest(self) -> str:
        """To refuse a confirmation when more has come to depend on the text since it was shown."""
        groups = (self.sources, self.replies, self.notes, self.faqs, self.test_questions)
        return sha256(str([[row.pk for row in group] for group in groups]))


def sources_at(place: str) -> QuerySet[Source]:
    """Those with this URL or path."""
    if not place.strip():
        return Source.objects.none()
    spellings = {place, str(Path(place).resolve())}
    with suppress(Refused):
        # A comment's link differs from its article's only by the fragment, so the exact link comes first.
        if "#" not in place and not Source.objects.filter(url=place).exists():
            spellings.add(canonical_url(place))
    return Source.objects.filter(Q(key__in=spellings) | Q(url__in=spellings) | Q(location__in=spellings))


@transaction.atomic
def preview(erase: Callable[[], object]) -> Preview:
    started = timezone.now()
    with transaction.atomic():
        erase()
        sources, replies = (
            list(model.objects.filter(erased_at__gte=started).values_list("pk", flat=True))
            for model in (Source, Attempt)
        )
        receipts = Receipt.objects.filter(erased_at__gte=started).count()
        holding = Q(messages__capture__source__in=sources) | Q(messages__attempt__in=replies)
        touched = list(Conversation.objects.filter(holding).values_list("pk", flat=True).distinct())
        notes_left = dict(Note.objects.filter(conversation__in=touched).values_list("pk", "text"))
        faqs_left = dict(Faq.objects.values_list("pk", "question"))
        questions_left = list(SavedQuestion.objects.values_list("pk", flat=True))
        transaction.set_rollback(True)
    erased = list(Attempt.objects.filter(pk__in=replies).exclude(text="").order_by("pk"))
    said = pattern_of(each.text for each in erased if each.kind == Attempt.Kind.STAFF)
    faqs = list(Faq.objects.order_by("pk"))
    observed = Source.objects.filter(pk__in=sources).exclude(role=Source.Role.FAQ)
    notes = Note.objects.filter(conversation__in=touched).order_by("pk")
    return Preview(
        sources=list(observed.select_related("current").order_by("pk")),
        replies=erased,
        notes=[note for note in notes if notes_left.get(note.pk) != note.text],
        faqs=[faq for faq in faqs if faqs_left.get(faq.pk) != faq.question],
        test_questions=list(SavedQuestion.objects.exclude(pk__in=questions_left)),
        receipts=receipts,
        faqs_to_read=[faq for faq in faqs if faq.pk in faqs_left and said and said.search(faq.answer)],
    )
