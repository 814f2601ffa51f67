"""A choice counts only as a whole message, but in a mail it comes between a greeting and a signature."""

from dataclasses import replace

from delivery.channels.chat import ChatMessage
from delivery.chat import consent, offers
from delivery.chat.handoff import hand_off
from delivery.chat.questions import queued_prompts
from delivery.ledger.reasons import Reason
from delivery.models import Conversation, Message
from provenance.text.courtesy import without_courtesy
from provenance.text.sentences import is_question
from provenance.text.yes_and_no import yes_or_no
from receipts.pipeline.intent import Intent, known_intent

COURTESIES = (Intent.GREETING, Intent.THANKS, Intent.FAREWELL)


def messages_in(conversation: Conversation, mail: ChatMessage) -> list[ChatMessage]:
    """Splits a mail into its opening choice and the rest. An unclear reply to our prompt calls a person."""
    offered = consent.offered(conversation)

    def is_choice(line: str) -> bool:
        return bool(offers.typed(line, offered) or offers.picked(conversation, line, ""))

    # An introduction or a signature that nothing marks is known by having been in an earlier mail.
    earlier = conversation.messages.filter(kind=Message.Kind.USER).select_related("capture")
    usual = {line for each in earlier for line in _lines(each.text)[1:] if not is_question(line)}
    new = [line for line in _lines(mail.text) if line not in usual or is_choice(line)]
    said = [line for line in new if is_choice(line) or not _is_courtesy(line)]
    first, *rest = said or [next((line for line in new if known_intent(line) == Intent.THANKS), "")]
    if is_choice(first) and not rest:
        return [replace(mail, text=first)]
    if is_choice(first) and not yes_or_no(first):  # "but" may follow a yes, so that has to stand alone
        return [replace(mail, id=f"{mail.id}#choice", text=first), replace(mail, text="\n".join(rest))]
    if offered and mail.choices.ai_consent is None and not queued_prompts(conversation).exists():
        hand_off(conversation, Reason.UNCLEAR_CHOICE)
    # Thanks and a call for a person, too, are known only as a whole message.
    return [replace(mail, text=first) if first and not rest and known_intent(first) else mail]


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _is_courtesy(line: str) -> bool:
    is_salutation = without_courtesy(line).strip() == ","  # as in "Dear support team,"
    return is_salutation or known_intent(line) in COURTESIES
