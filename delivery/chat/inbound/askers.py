"""What an asker sends on a channel: a question, a choice, or a request about the handoff."""

import json
from dataclasses import asdict, replace

from django.utils import translation
from django.utils.translation import gettext as _

from delivery.channels.chat import Action, ChatMessage, Choices, Scope
from delivery.chat import consent, handoff, offers, presses, questions, small_talk
from delivery.chat.inbound.mailed_choices import messages_in
from delivery.chat.inbound.thread_lookups import conversation_key, conversation_of, was_heard
from delivery.chat.language import language_after
from delivery.chat.outbox import awaiting_choices, say
from delivery.ledger.states import Overtaken
from delivery.models import Account, Conversation, Message
from provenance.captures import observe_message

PICK = "pick"  # the method of a capture that holds a choice's label, and not what the asker typed


def is_for_us(message: ChatMessage, conversation: Conversation | None) -> bool:
    if message.addressed or conversation is None:
        return message.addressed
    # Whoever is talking with a person in their own thread has no reason to mention us.
    with_a_person = conversation.state != Conversation.State.AI and message.thread.scope == Scope.THREAD
    return with_a_person or message.choices.action is not None


def hear_asker(account: Account, message: ChatMessage) -> None:
    conversation = conversation_of(account, message)
    if message.is_mail and conversation:
        for part in messages_in(conversation, message):
            hear_asker(account, replace(part, is_mail=False))
        return
    observed = {"native_id": message.id, "method": "webhook or history", "updated_at": message.edited_at}
    if conversation and (picked := offers.picked(conversation, message.text, message.choices.pick)):
        if picked.attempt.is_offer and message.choices.ai_consent is not False:
            presses.press(_moved_to(message, conversation), picked, None, sent_at=message.sent_at, **observed)
            if not was_heard(account, message):  # a double click, which history must not tell of again
                _keep(account, message, message.choices)
            return
        observed["method"] = PICK
        message = replace(message, text=picked.label, choices=replace(message.choices, action=None, pick=""))
    choices = message.choices
    if not choices.action:
        typed = offers.typed(message.text, consent.offered(conversation) if conversation else [])
        if typed:
            choices = _combined(typed, choices)
    is_mere_mention = not message.text and message.thread.scope != Scope.DIRECT
    if not (message.text or choices != Choices() or is_mere_mention):
        return  # a sticker, or another program's signal
    if conversation is None and _is_press(message) and message.thread.scope != Scope.DIRECT:
        return  # a press of somebody else's button
    conversation = _moved_to(message, conversation or _start(account, message))
    if message.text and not choices.action:
        consent.ask(conversation, message.text, choices, sent_at=message.sent_at, **observed)
        return
    _keep(account, message, choices)
    _act(conversation, choices, message)


def _keep(account: Account, message: ChatMessage, choices: Choices) -> None:
    """Captures a choice outside the transcript, as its record and so that it is acted on only once."""
    observe_message(
        channel=account.channel,
        account=account.name,
        native_id=message.id,
        text=message.text or json.dumps(asdict(choices)),
        author_id=message.author_id,
    )


def _combined(typed: Choices, sent_along: Choices) -> Choices:
    """A client may attach its stored choices to every message. Either refusal wins."""
    consents = [each.ai_consent for each in (typed, sent_along) if each.ai_consent is not None]
    return Choices(typed.purpose or sent_along.purpose, all(consents) if consents else None, typed.action)


def _act(conversation: Conversation, choices: Choices, message: ChatMessage) -> None:
    target = f"message:{message.id}"
    if choices.action == Action.HANDOFF:
        if choices.ai_consent is False:
            consent.choose(conversation, choices, sent_at=message.sent_at)
        handoff.ask_for_person(conversation)
    elif choices.action in (Action.WITHDRAW_HANDOFF, Action.ASK_AI):
        with translation.override(conversation.language):
            try:
                _leave_the_handoff(conversation, asks_the_ai=choices.action == Action.ASK_AI)
            except Overtaken as refusal:
                say(
                    conversation, str(refusal), target=target, slot="notice:taken", extras={"notice": "taken"}
                )
    else:
        was_asked = awaiting_choices(conversation).exists()
        consent.choose(conversation, choices, sent_at=message.sent_at)
        if conversation.state == Conversation.State.AI and not was_asked and not _is_press(message):
            small_talk.be_courteous(conversation, target)


def _leave_the_handoff(conversation: Conversation, *, asks_the_ai: bool) -> None:
    if not asks_the_ai:
        handoff.withdraw(conversation)
    elif conversation.state != Conversation.State.AI:
        question = questions.unanswered(conversation).filter(status=Message.Status.OPEN).last()
        if question is None:
            raise Overtaken(_("Write your new question first."))
        purpose = conversation.purpose or question.purpose
        if purpose:
            handoff.give_to_the_ai(question, purpose=purpose)
        else:
            handoff.withdraw(conversation)  # which asks for the purpose


def _is_press(message: ChatMessage) -> bool:
    return not message.text and message.choices != Choices()


def _start(account: Account, message: ChatMessage) -> Conversation:
    return Conversation.objects.create(
        account=account,
        key=conversation_key(message.thread, message.author_id),
        asker_id=message.author_id,
        contact_email=message.author_id if account.traits.mailbox else "",
        language=language_after(message.text, "en"),
    )


def _moved_to(message: ChatMessage, conversation: Conversation) -> Conversation:
    """We reply where the asker last wrote, unless an earlier question is still waiting for its answer."""
    if not awaiting_choices(conversation.lock()).exists():
        thread = message.thread
        conversation.address = {**thread.address, "thread": thread.key, "asker": message.author_id}
        conversation.save(update_fields=["address"])
    return conversation
