"""What an asker can choose on a chat channel, by a button or by typing its `reply`."""

from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from delivery.channels.chat import Action, Choices
from delivery.models import Conversation
from provenance.text.characters import fold
from receipts.models import Purpose

Offer = dict[str, Any]

# Only a whole message counts, in either language, so no question can be taken for one of these.
_COMMANDS = {
    Choices(action=Action.HANDOFF): ("human", "person", "agent", "担当者", "オペレーター"),
    Choices(action=Action.WITHDRAW_HANDOFF): ("resume", "再開"),
    Choices(ai_consent=False, action=Action.CHOOSE): ("no ai", "stop ai", "ai停止"),
    Choices(ai_consent=True, action=Action.CHOOSE): ("allow ai", "ai許可"),
}
_YES, _NO = ("yes", "はい"), ("no", "いいえ")


def with_an_answer(conversation: Conversation) -> dict[str, list[Offer]]:
    with translation.override(conversation.language):
        return _extras(conversation, [_ask_for_person(), _refuse()])


def with_a_handoff(conversation: Conversation) -> dict[str, list[Offer]]:
    label = _("Withdraw the question and go on with the AI")
    return _extras(conversation, [_offer(label, Choices(action=Action.WITHDRAW_HANDOFF))])


def missing_choices(conversation: Conversation) -> list[Offer]:
    """One press settles both purpose and consent, and its label says so."""
    if conversation.purpose:
        return [_offer(_("Allow AI"), Choices(ai_consent=True, action=Action.CHOOSE)), _refuse()]
    consent = None if conversation.ai_consent else True
    label = _("Allow AI: %(purpose)s") if consent else "%(purpose)s"
    purposes = [
        _offer(label % {"purpose": purpose}, Choices(purpose.code, consent, Action.CHOOSE), str(number))
        for number, purpose in enumerate(Purpose.objects.filter(is_active=True), 1)
    ]
    return [*purposes, _refuse() if consent else _ask_for_person()]


def typed(text: str, offered: list[Offer]) -> Choices | None:
    """The choice that a message spells out. `offered` is what the asker was shown and has yet to answer."""
    words = fold(text).strip(" .。!\"'「」")
    meanings = {word: choices for choices, spellings in _COMMANDS.items() for word in spellings}
    for offer in offered:
        choices = Choices.read(offer["data"])
        meanings |= {fold(offer["reply"]): choices, fold(offer["label"]): choices}
        if choices.ai_consent is not None:
            bare = Choices(ai_consent=choices.ai_consent, action=Action.CHOOSE)
            meanings |= dict.fromkeys(_YES if choices.ai_consent else _NO, bare)
    return meanings.get(words)


def _ask_for_person() -> Offer:
    return _offer(_("Ask for a person"), Choices(action=Action.HANDOFF))


def _refuse() -> Offer:
    return _offer(_("No AI: a person answers"), Choices(ai_consent=False, action=Action.CHOOSE))


def _offer(label: str, choices: Choices, reply: str = "") -> Offer:
    if not reply:
        spellings = _COMMANDS[choices]
        in_japanese = translation.get_language() == "ja"
        reply = next(word for word in spellings if word.isascii() != in_japanese).replace("ai", "AI")
    data = {name: value for name, value in vars(choices).items() if value not in ("", None)}
    return {"label": label, "reply": reply, "data": data}


def _extras(conversation: Conversation, offers: list[Offer]) -> dict[str, list[Offer]]:
    """The chat page has controls of its own."""
    return {} if conversation.account.traits.local else {"choices": offers}
