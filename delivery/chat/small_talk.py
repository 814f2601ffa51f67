"""Replies to messages that hold nothing to search for. Callers hold the conversation's lock."""

from collections.abc import Sequence
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from delivery.chat import offers, questions
from delivery.chat.handoff import ask_for_person
from delivery.chat.outbox import awaiting_choices, rows_of, say, target_of
from delivery.models import Conversation, Message
from provenance.text.sentences import is_question, sentences
from provenance.text.yes_and_no import yes_or_no
from receipts.pipeline.intent import TROUBLE, Intent, known_intent


def respond(conversation: Conversation, messages: Sequence[Message], intent: Intent) -> None:
    """Only the "ok" that closes an exchange of courtesies goes without a reply."""
    target = target_of(messages[-1])
    if intent in TROUBLE:
        _respond_to_trouble(conversation, messages, intent)
        return
    unknown = [each for each in messages if not known_intent(each.text)]
    if intent == Intent.WANTS_PERSON:
        questions.stop_on(rows_of(unknown))  # they may carry a question, which staff get
        questions.close(rows_of(messages).filter(status=Message.Status.OPEN), Message.Status.NO_QUESTION)
        ask_for_person(conversation)
        return
    questions.close(rows_of(messages), Message.Status.NO_QUESTION)
    if intent == Intent.ASKS_IF_BOT:
        offer_a_person(conversation, target, intent)
    elif not all(yes_or_no(each.text) for each in messages) or not _follows_a_courtesy(messages[0]):
        be_courteous(conversation, target, intent, may_be_wrong=bool(unknown))


def settles_our_offer(conversation: Conversation, message: Message) -> bool:
    """Acts on a yes or a no to "Would you like a person?", and on a yes to suggestions."""
    accepts = yes_or_no(message.text)
    if accepts is None:
        return False
    before = _before(message)
    if not (before and (ours := before.attempt)):
        return False
    if not (ours.extras.get("offers_person") or (accepts and ours.is_offer)):
        return False
    questions.close(rows_of([message]), Message.Status.NO_QUESTION)
    if ours.is_offer:
        with translation.override(conversation.language):
            text = _("Choose a suggestion by its number, or “None of these” to reach a person.")
        say(conversation, text, target=target_of(message), slot="notice:which", extras={"notice": "which"})
    elif accepts and is_question(before.text):
        ask_for_person(conversation)
    else:
        be_courteous(conversation, target_of(message), Intent.ACKNOWLEDGEMENT)
    return True


def settles_thanks_to_staff(message: Message) -> bool:
    """Thanks or a goodbye for a person's reply calls nobody back, unless that reply asked something."""
    before = _before(message) if known_intent(message.text) in (Intent.THANKS, Intent.FAREWELL) else None
    if not before or before.kind != Message.Kind.STAFF:
        return False
    if any(is_question(each, as_typed=True) for each in sentences(before.text)):
        return False
    return bool(questions.close(rows_of([message]), Message.Status.NO_QUESTION))


def be_courteous(
    conversation: Conversation, target: str, intent: Intent = Intent.GREETING, *, may_be_wrong: bool = False
) -> None:
    with translation.override(conversation.language):
        text = {
            Intent.GREETING: conversation.account.greeting_in(conversation.language)
            or _("Hello! Ask a question whenever you like."),
            Intent.THANKS: _("You are welcome. Ask again whenever you like."),
            Intent.FAREWELL: _("Goodbye. Come back whenever you have a question."),
            Intent.ACKNOWLEDGEMENT: _("All right. Ask again whenever you like, or ask for a person."),
        }[intent]
    extras = offers.with_an_offer_of_a_person(conversation) if may_be_wrong else {}
    say(conversation, text, target=target, slot="notice:courtesy", extras=extras | {"notice": "courtesy"})


def offer_a_person(conversation: Conversation, target: str, intent: Intent, **fields: Any) -> None:
    with translation.override(conversation.language):
        text = {
            Intent.NOT_HELPFUL: _("Sorry that this is not solved. You can tell me more, or use other words."),
            Intent.ANGRY: _("I am sorry that this has been so frustrating."),
            Intent.UNCLEAR: _("I may have misunderstood. If you need anything, tell me a little more."),
            Intent.ASKS_IF_BOT: _("I am an automated assistant, and I answer from our sources."),
        }[intent]
        # While we wait for consent, a yes must have only that meaning.
        if not awaiting_choices(conversation).exists():
            text = _("%(notice)s Would you like a person to take over?") % {"notice": text}
    extras = offers.with_an_offer_of_a_person(conversation) | {"notice": intent.value}
    say(conversation, text, target=target, slot=f"notice:{intent}", extras=extras, **fields)


def _respond_to_trouble(conversation: Conversation, messages: Sequence[Message], intent: Intent) -> None:
    answer = conversation.messages.exclude(attempt__receipt=None).last()  # or else our suggestions
    if answer and answer.kind == Message.Kind.AI and answer.helpful is None and intent != Intent.UNCLEAR:
        answer.helpful = False
        answer.save(update_fields=["helpful"])
    if questions.was_handed_back(messages[0]):
        questions.close(rows_of(messages), Message.Status.LEFT)
        offer_a_person(conversation, target_of(messages[-1]), intent)
    else:
        offer_a_person(conversation, target_of(messages[-1]), intent, answering=messages)


def _follows_a_courtesy(message: Message) -> bool:
    before = _before(message)
    return bool(before and before.attempt and before.attempt.extras.get("notice") == "courtesy")


def _before(message: Message) -> Message | None:
    return Message.objects.filter(conversation=message.conversation_id, pk__lt=message.pk).last()
