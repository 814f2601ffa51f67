"""Which sources are English, and so which models an install needs."""

from django.db.models import Q

from provenance.models import Capture, CaptureLanguage, Passage, Source
from provenance.text.english import is_english

_BATCH = 200
_FAQS = Source.objects.filter(role=Source.Role.FAQ, withdrawn_at=None, erased_at=None)


def identify_some() -> bool:
    """Stores the language of a batch of documents and FAQs. Returns False once none is left."""
    documents = Passage.objects.filter(capture__language=None).values_list("capture").distinct()
    faqs = _FAQS.filter(~Q(current=None), current__language=None).values_list("current")
    ids = [pk for (pk,) in [*documents[:_BATCH], *faqs[:_BATCH]]]
    captures = Capture.objects.filter(pk__in=ids).values_list("pk", "title", "extracted", "text")
    found = [
        CaptureLanguage(capture_id=pk, is_english=is_english(f"{title}\n{extracted or text}"))
        for pk, title, extracted, text in captures.iterator(10)
    ]
    CaptureLanguage.objects.bulk_create(found, ignore_conflicts=True)
    return bool(found)


def has_sources(*, english: bool) -> bool:
    return (
        Passage.objects.filter(capture__language__is_english__in=[english]).exists()
        or _FAQS.filter(current__language__is_english=english).exists()
    )
