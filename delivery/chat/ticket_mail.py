"""A ticket's words. A help desk may quote them to the asker, so they hold nothing that is for staff alone."""

import re
from collections.abc import Iterator, Sequence
from email.utils import make_msgid, parseaddr
from textwrap import indent

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.encoding import punycode
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from delivery.channels.plain_text import source_lines
from delivery.chat import tickets
from delivery.chat.outbox import unsent_drafts
from delivery.chat.waiting import open_handoff
from delivery.ledger.outgoing import outgoing
from delivery.ledger.reasons import Reason, explain
from delivery.models import Attempt, Conversation, Handoff, Message
from provenance.kinds import Audience, Kind
from provenance.models import Capture
from receipts.door import Door
from receipts.exchange.presenting import door_for, section_name
from receipts.models import EvidenceRecord, Receipt
from receipts.records.suggested import suggested
from receipts.values import Evidence

MOST_MESSAGES, LONGEST_SUBJECT = 50, 80
# A help desk adds a mail to someone else's ticket if its subject holds that ticket's number, as in [#123].
_NOT_IN_A_SUBJECT = re.compile(r"(?:[#\[\]\s\x00-\x1f]|=\?)+")


def ticket_mail(conversation: Conversation) -> tuple[EmailMessage, int]:
    """Returns the mail, and the id of the message that its subject quotes.

    It has no Auto-Submitted header: a person has asked for it, and Zendesk suspends mail that has one.
    """
    earlier = tickets.last_ticket(conversation)
    if earlier and not tickets.is_in_this_handoff(earlier, conversation):
        earlier = None
    follows = earlier if earlier and tickets.has_this_address(earlier, conversation) else None
    waiting = list(tickets.for_the_team(conversation).values_list("pk", flat=True))
    messages = _transcript(conversation, waiting, after=follows.extras["through"] if follows else 0)
    asked = [each for each in messages if each.kind == Message.Kind.USER]
    about = earlier.extras["about"] if earlier else _main_question(asked, waiting)
    handoff, door = open_handoff(conversation), Door()
    with translation.override(conversation.language):
        subject = _subject(conversation, about, door)
        parts = [
            _("The asker has written again.") if follows else _heading(conversation, handoff, door),
            _("This replaces an earlier ticket, whose address was corrected.") if earlier != follows else "",
            *(_entry(each, door) for each in messages),
            "" if follows else _candidates(handoff, [each for each in asked if each.pk in waiting]),
            _link(conversation),
        ]
    domain = punycode(parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2])
    headers = {"Message-ID": make_msgid(domain=domain)}
    if follows:
        subject = f"Re: {subject}"
        headers |= {"In-Reply-To": follows.remote_id, "References": follows.remote_id}
    body = "\n\n".join(filter(None, parts))
    to, reply_to = [conversation.account.help_desk], [conversation.contact_email]
    return EmailMessage(subject, body, to=to, reply_to=reply_to, headers=headers), about


def _transcript(conversation: Conversation, waiting: Sequence[int], *, after: int) -> list[Message]:
    """The latest messages, and every question that waits. Notices and presses say nothing of their own."""
    said = conversation.messages.filter(
        recalled_at=None, capture__erased_at=None, attempt__erased_at=None, offer=None
    ).exclude(kind=Message.Kind.SYSTEM)
    latest = list(said.filter(pk__gt=after).order_by("-id").values_list("pk", flat=True)[:MOST_MESSAGES])
    return list(said.filter(Q(pk__in=latest) | Q(pk__in=waiting)).select_related("capture", "attempt"))


def _main_question(asked: Sequence[Message], waiting: Sequence[int]) -> int:
    """The id of the oldest question that waits, or else of the last one."""
    others = [each.pk for each in reversed(asked) if each.status != Message.Status.NO_QUESTION]
    return next(iter([*waiting, *others]), 0)


def _subject(conversation: Conversation, about: int, door: Door) -> str:
    question = conversation.messages.filter(pk=about, recalled_at=None).first()
    words = _NOT_IN_A_SUBJECT.sub(" ", door.text(question.text)).strip() if question else ""
    return Truncator(words).chars(LONGEST_SUBJECT) or _("A question from the chat")


def _heading(conversation: Conversation, handoff: Handoff | None, door: Door) -> str:
    name = " ".join(door.text(conversation.asker_name).split())
    lines = [
        _("From the chat: %(asker)s. The address is not verified.")
        % {"asker": f"{name} {conversation.contact_email}".strip()},
        _("Reason: %(reason)s") % {"reason": door.text(_reason(handoff))},
    ]
    if conversation.messages.filter(ai_consent=False).exists():
        lines.append(_("The asker has not allowed an AI to read all of this."))
    return "\n".join(lines)


def _reason(handoff: Handoff | None) -> str:
    if handoff is None:
        return _("The AI has left a question for a person.")
    if handoff.reason == Reason.PERSON_REQUESTED:
        return _("The asker wants a person.")
    blockers = handoff.receipt.blocker_list if handoff.receipt else []
    if handoff.reason == Reason.NONE_OF_THESE or not blockers:
        return explain(handoff.reason)
    return " ".join(blocker.summary for blocker in blockers)


def _entry(message: Message, door: Door) -> str:
    """The text is indented, so that no line of it can pass for another speaker's."""
    label, text = message.get_kind_display(), message.text
    if message.attempt:
        label, text = _reply(message.attempt)
    lines = "\n".join(door.text(text).splitlines())
    return f"{label}, {timezone.localtime(message.created_at):%F %R %Z}\n{indent(lines, '  ')}"


def _reply(attempt: Attempt) -> tuple[str, str]:
    reply, receipt = outgoing(attempt), attempt.receipt
    if receipt and any(_is_internal(each.value, receipt) for each in receipt.evidence.filter(cited=True)):
        return reply.label, _("Left out, because it rests on an internal source.")
    return reply.label, f"{reply.text}\n{source_lines(reply)}"


def _candidates(handoff: Handoff | None, waiting: Sequence[Message]) -> str:
    receipts = [handoff.receipt if handoff else None, *(each.receipt for each in waiting)]
    lines = dict.fromkeys(line for each in dict.fromkeys(receipts) if each for line in _sources_on(each))
    return "\n".join([_("Sources that may help:"), *lines]) if lines else ""


def _sources_on(receipt: Receipt) -> Iterator[str]:
    records = list(receipt.evidence.all())
    gone = (EvidenceRecord.Status.WITHDRAWN, EvidenceRecord.Status.ERASED)
    standing = [each.value for each in records if each.status not in gone and not each.overruled]
    door = door_for(records)
    for item in [*standing, *(each.section for each in suggested(receipt))]:
        if not _is_internal(item, receipt):
            shown = door.evidence(item)
            yield f"- {Kind(item.kind).label}: {section_name(shown)} {shown['url']}".rstrip()


def _is_internal(item: Evidence, receipt: Receipt) -> bool:
    """Whether the source was internal, or is by now. An FAQ on an internal receipt may be for staff only."""
    if item.kind == Kind.INTERNAL or (item.kind == Kind.FAQ and receipt.audience == Audience.INTERNAL):
        return True
    return Capture.objects.filter(pk=item.capture_id or 0, source__kind=Kind.INTERNAL).exists()


def _link(conversation: Conversation) -> str:
    if not settings.COUNTERFOIL_PUBLIC_URL:
        return ""
    page = reverse("admin:delivery_conversation_change", args=[conversation.pk])
    has_draft = unsent_drafts(conversation).exists()
    text = _("For staff, with the AI's draft: %(link)s") if has_draft else _("For staff: %(link)s")
    return text % {"link": settings.COUNTERFOIL_PUBLIC_URL + page}
