"""Finding a person's words where staff have pasted them: in notes, replies and FAQs."""

import re
from collections.abc import Iterable

from provenance.models import Source
from provenance.text.sentences import sentences
from receipts.models import Faq
from receipts.policy.moderation import Moderator

SHORTEST_MESSAGE = 8  # "yes" in a staff note is not a copy of the asker's "yes"
SHORTEST_SENTENCE = 20  # in bytes, so that Japanese needs fewer characters
LONGEST_PIECE = 500


def pattern_of(texts: Iterable[str]) -> re.Pattern[str] | None:
    """Each text or one of its sentences, however lines were broken or quoted, and masked or not."""
    mask, pieces = Moderator().mask, set()
    for text in {form.strip() for each in texts for form in (each, mask(each))}:
        if SHORTEST_MESSAGE <= len(text) <= LONGEST_PIECE:
            pieces.add(text)
        pieces |= {each for each in sentences(text) if len(each.encode()) >= SHORTEST_SENTENCE}
    forms = (r"[\s>]+".join(map(re.escape, piece.split())) for piece in sorted(pieces, key=len, reverse=True))
    return re.compile("|".join(forms), re.I) if pieces else None


def erase_from_faqs(pattern: re.Pattern[str], source: Source) -> list[Source]:
    """Drops a wording that an FAQ can spare, and returns the records of those that have to go whole.

    An FAQ that was there before the message is no copy of it, however alike they are.
    """
    whole = []
    written = source.captures.earliest("number").observed_at
    for faq in Faq.objects.filter(record__captures__observed_at__gte=written).distinct():
        approved = faq.record.captures.order_by("number") if faq.record else ()
        first = next((each for each in approved if pattern.search(f"{each.title}\n{each.text}")), None)
        if first and faq.record and first.observed_at >= written:
            whole.append(faq.record)
        elif not first and pattern.search(faq.question):
            kept = [wording for wording in faq.wordings if not pattern.search(wording)]
            Faq.objects.filter(pk=faq.pk).update(question="\n".join(kept))
    return whole
