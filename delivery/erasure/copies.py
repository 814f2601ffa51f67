"""Where erased words were answered, repeated or pasted. It changes nothing, so the preview uses it too."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from delivery.erasure.matching import quotation_pattern
from delivery.helpdesk_notes import NOTE_SLOT
from delivery.models import Attempt, Message, Note
from delivery.models.attempts import NAMES_NOBODY
from provenance.captures import message_key
from provenance.models import Capture, Source
from provenance.text.sentences import sentences
from receipts.models import Faq
from receipts.policy.moderation import Moderator

SHORTEST_MESSAGE = 8  # "yes" in a staff note is not a copy of the asker's "yes"
SHORTEST_SENTENCE = 20  # in bytes, so that Japanese needs fewer characters
LONGEST_PIECE = 500


def said_in(conversations: Collection[UUID]) -> tuple[set[int], set[int]]:
    """The ids of the sources and of the attempts. Most notices say nothing of a person, and stay."""
    observed = Source.objects.filter(captures__message__conversation__in=conversations, erased_at=None)
    sent = Attempt.objects.filter(conversation__in=conversations).exclude(NAMES_NOBODY)
    return set(observed.values_list("pk", flat=True)), _unerased_ids(sent)


def answers_on(receipts: Iterable[object]) -> set[int]:
    """Unlike other notices, a note to a help desk quotes its receipt."""
    quoting = ~Q(kind=Attempt.Kind.SYSTEM) | Q(slot__startswith=NOTE_SLOT)
    return _unerased_ids(Attempt.objects.filter(quoting, receipt__in=receipts))


def replies_to(sources: Collection[Source]) -> set[int]:
    """The attempts that answer these sources, and those of which a source is the copy that was read back."""
    # One query for each way, because a database would serve their OR by reading the whole ledger.
    ways = (
        Q(original__source__in=sources),
        Q(questions__capture__source__in=sources),
        # A post holds its suggestions' words. The web chat reads them from their sources.
        Q(receipt__suggested_from__in=sources) & ~Q(account__channel="web"),
    )
    posts = {(source.account, source.native_id) for source in sources if source.native_id}
    alike = Attempt.objects.filter(remote_id__in=[native_id for _account, native_id in posts], erased_at=None)
    ours = {pk for pk, *post in alike.values_list("pk", "account__name", "remote_id") if tuple(post) in posts}
    return ours.union(*(_unerased_ids(Attempt.objects.filter(way)) for way in ways))


def echoes_of(attempts: Collection[int]) -> set[int]:
    """Reading a thread may have captured our own posts, as these sources."""
    posts = Attempt.objects.filter(pk__in=attempts).values_list(
        "account__channel", "account__name", "remote_id"
    )
    echoes = Source.objects.filter(key__in=[message_key(*post) for post in posts], erased_at=None)
    return set(echoes.values_list("pk", flat=True))


@dataclass
class Quotations:
    """Where staff have pasted a person's words."""

    replies: set[int] = field(default_factory=set)
    notes: dict[int, str] = field(default_factory=dict)  # by id, the text without those words
    faq_questions: dict[int, str] = field(default_factory=dict)  # likewise, where the FAQ can spare a wording
    faq_records: set[int] = field(default_factory=set)  # of those that have to go whole


def quotations_of(sources: Collection[Source], *, in_faqs: bool = True) -> Quotations:
    found, moderator = Quotations(), Moderator()
    said = [source for source in sources if source.role == Source.Role.CONVERSATION]
    captures = list(Capture.objects.filter(source__in=said).order_by("pk"))
    asked = Message.objects.filter(capture__source__in=said)
    places = dict(asked.values_list("capture__source", "conversation"))
    replies = list(Attempt.objects.filter(conversation__in=places.values(), kind=Attempt.Kind.STAFF))
    notes = list(Note.objects.filter(conversation__in=places.values()))
    faqs = _faqs_approved_since(captures[0]) if in_faqs and captures else []
    for source in said:
        own_replies = [each for each in replies if each.conversation_id == places.get(source.pk)]
        own_notes = [each for each in notes if each.conversation_id == places.get(source.pk)]
        versions = [each for each in captures if each.source_id == source.pk]
        if not (own_replies or own_notes or faqs):
            continue
        if pattern := pattern_of((each.text for each in versions), moderator):
            found.replies |= {each.pk for each in own_replies if pattern.search(each.text)}
            for note in own_notes:
                if pattern.search(note.text):
                    found.notes[note.pk] = note.text = pattern.sub("[erased]", note.text)
            for faq in faqs:
                _check_faq(faq, pattern, versions[0], found)
    return found


def pattern_of(texts: Iterable[str], moderator: Moderator) -> re.Pattern[str] | None:
    """Matches each text or one of its sentences, however lines were broken or quoted, and masked or not."""
    pieces = set()
    for text in {form.strip() for each in texts for form in (each, moderator.mask(each))}:
        if SHORTEST_MESSAGE <= len(text) <= LONGEST_PIECE:
            pieces.add(text)
        pieces |= {each for each in sentences(text) if len(each.encode()) >= SHORTEST_SENTENCE}
    return quotation_pattern(pieces) if pieces else None


def _faqs_approved_since(message: Capture) -> list[Faq]:
    approvals = Capture.objects.filter(source=OuterRef("record"), last_seen_at__gte=message.observed_at)
    return list(Faq.objects.filter(Exists(approvals)).prefetch_related("record__captures"))


def _check_faq(faq: Faq, pattern: re.Pattern[str], message: Capture, found: Quotations) -> None:
    """Adds the FAQ to `found` if it quotes the message. One approved before the message is no copy."""
    approvals = list(faq.record.captures.all()) if faq.record else []
    quoting = [each for each in approvals if pattern.search(f"{each.title}\n{each.text}")]
    if all(each.last_seen_at < message.observed_at for each in approvals):  # a new wording is no new capture
        return
    if quoting and all(each.observed_at >= message.observed_at for each in quoting):
        found.faq_records.add(quoting[0].source_id)
    elif not quoting and pattern.search(faq.question):
        kept = [wording for wording in faq.wordings if not pattern.search(wording)]
        found.faq_questions[faq.pk] = faq.question = "\n".join(kept)


def _unerased_ids(attempts: QuerySet[Attempt]) -> set[int]:
    return set(attempts.filter(erased_at=None).values_list("pk", flat=True))
