"""Applying a mail. Hearing one twice changes nothing."""

from dataclasses import replace
from typing import cast

from django.db import transaction
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Coalesce

from delivery.channels.chat import ChatChannel, ChatMessage, Choices, Role, Scope, Thread
from delivery.channels.mailbox import Bounce, Letter, Mailbox, letter_id
from delivery.chat import questions
from delivery.chat.forwarding import return_to_the_inbox
from delivery.chat.handoff import hand_off
from delivery.chat.inbound.inboxes import lock_inbox
from delivery.chat.inbound.incoming_messages import hear_all
from delivery.chat.inbound.thread_lookups import conversation_of, was_heard
from delivery.chat.outbox import cancel
from delivery.ledger.reasons import Reason
from delivery.ledger.states import move
from delivery.models import Account, Attempt, ConsentWithdrawal, Conversation
from delivery.models.attempts import TICKETS, State


@transaction.atomic
def hear_letter(account: Account, channel: Mailbox, letter: Letter) -> None:
    lock_inbox(account)
    own_id, is_asker = letter_id(letter.asker, letter.message_id), letter.role == Role.PERSON
    thread_key = _thread_key(account, letter)
    message = ChatMessage(
        id=own_id,
        remote_id=letter.message_id,
        thread=Thread(thread_key or own_id, Scope.DIRECT, letter.address),
        sent_at=letter.received_at,
        author_id=letter.asker if is_asker else account.name,
        role=letter.role,
        text=letter.text,
        addressed=is_asker,
        choices=letter.choices,
        # A first mail opens with its subject, which is no choice. One with a file stays whole, for a person.
        is_mail=bool(thread_key) and not letter.has_attachment,
    )
    if was_heard(account, message):
        return
    refusals = ConsentWithdrawal.objects.filter(conversation__in=_of_asker(account, letter.asker))
    if letter.choices.ai_consent and refusals.exists():  # the form's word does not outweigh their own
        message = replace(message, choices=Choices())
    hear_all(account, cast(ChatChannel, channel), [message])
    needs_a_person = is_asker and (letter.has_attachment or letter.is_doubtful or letter.is_indirect)
    if needs_a_person and (conversation := conversation_of(account, message)):
        questions.stop_on(conversation.messages.filter(native_id=own_id))
        if letter.is_indirect:
            if letter.asker == account.help_desk.lower():  # it would get its own mail back as a ticket
                Conversation.objects.filter(pk=conversation.pk).update(contact_email="")
            leave_to_a_person(conversation, Reason.INDIRECT_MAIL)
        elif letter.is_doubtful:
            leave_to_a_person(conversation, Reason.UNCONFIRMED)
        else:
            cancel(questions.queued_prompts(conversation), Reason.HANDED_OFF)
            hand_off(conversation, Reason.ATTACHMENT)


@transaction.atomic
def hear_bounce(account: Account, bounce: Bounce) -> None:
    """The attempt keeps its state, so nothing is sent again. Its questions wait for a person once more."""
    lock_inbox(account)
    unsure = Q(state=State.UNKNOWN, post__payload__message_id__in=list(bounce.message_ids))
    ours = Attempt.objects.filter(Q(account=account) | TICKETS)  # any account's ticket can come back here
    returned = ours.filter(Q(remote_id__in=bounce.message_ids) | unsure)
    for attempt in returned.exclude(history__reason=Reason.BOUNCED):
        if attempt.conversation is None:
            continue
        conversation = attempt.conversation.lock()
        attempt.refresh_from_db()
        move(attempt, attempt.state, reason=Reason.BOUNCED, detail=bounce.status)
        if attempt.is_ticket:
            return_to_the_inbox(attempt, conversation)
            continue
        questions.reopen(attempt)
        leave_to_a_person(conversation, Reason.BOUNCED)
        # A person may have had it already, and believe it to be answered.
        questions.restart_the_wait(conversation)
        conversation.handoffs.filter(closed_at=None).update(
            waiting_since=Coalesce("waiting_since", Value(attempt.created_at))
        )


@transaction.atomic
def leave_to_a_person(conversation: Conversation, reason: Reason) -> None:
    """A handoff without a notice, for an address to which no more automatic mail should go."""
    hand_off(conversation, reason)
    conversation.handoffs.filter(closed_at=None).update(reason=reason)  # it may have been open for another
    cancel(_queued_notices(conversation), reason)


def _thread_key(account: Account, letter: Letter) -> str | None:
    """Only among this asker's own conversations, whatever ids the mail names."""
    ids = [letter_id(letter.asker, reference) for reference in letter.references]
    follows = Q(key__in=ids) | Q(messages__native_id__in=ids) | Q(attempts__remote_id__in=letter.references)
    if letter.references:  # a mail whose fate is unknown may well have arrived
        follows |= Q(attempts__post__payload__message_id=letter.references[0])
    threads = _of_asker(account, letter.asker).filter(follows)
    return threads.order_by("-updated_at").values_list("key", flat=True).first()


def _of_asker(account: Account, asker: str) -> QuerySet[Conversation]:
    return account.conversations.filter(asker_id=asker)


def _queued_notices(conversation: Conversation) -> QuerySet[Attempt]:
    return conversation.attempts.filter(kind=Attempt.Kind.SYSTEM, state=State.RESERVED).exclude(TICKETS)
