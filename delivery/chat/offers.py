"""What an asker can choose on a chat channel, by a button or by typing its `reply`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils import translation
from django.utils.translation import gettext as _

from delivery.channels.chat import Action, Choices
from delivery.chat.outbox import REMARKS
from delivery.ledger.outgoing import likely_replies
from delivery.ledger.suggested import NONE, offered_by
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import SUGGESTIONS_SLOT, Extras, Offer
from provenance.text.characters import fold
from provenance.text.yes_and_no import yes_or_no
from receipts.door import Door
from receipts.models import Purpose

# Only a whole message counts, in either language, so no question can be taken for one of these.
_COMMANDS = {
    Choices(action=Action.HANDOFF): ("human", "person", "agent", "担当者", "オペレーター"),
    Choices(action=Action.WITHDRAW_HANDOFF): ("resume", "再開"),
    Choices(action=Action.ASK_AI): ("ask ai", "aiに質問"),
    Choices(ai_consent=False, action=Action.CHOOSE): ("no ai", "stop ai", "ai停止"),
    Choices(ai_consent=True, action=Action.CHOOSE): ("allow ai", "ai許可"),
}
_NONE = {"none", "none of these", "none of them", "none of those", "none of the above", "neither", "0"}
_NONE |= {
    "どれでもない",
    "どれでもないです",
    "どれでもありません",
    "どれも違う",
    "どれも違います",
    "該当なし",
}
_IN_WORDS = {"first": "1", "second": "2", "third": "3", "最初": "1", "一": "1", "二": "2", "三": "3"}
_POLITE = r"(?:,? (?:please|pls|thanks)|です|[でを]?(?:お願い(?:いた)?します)?)"
_NUMBER = re.compile(
    rf"(?:the )?(?:no\.? ?|number |option |[#(\[])?([1-9]|{'|'.join(_IN_WORDS)})"
    r"(?:[)\]]|st|nd|rd|番目?|つ[目め])?(?: one| option|の(?:もの)?)?"
    rf"{_POLITE}"
)
_LABEL = re.compile(r"\(([1-9])\) \S")  # a client may send its button's words, without their data


@dataclass(frozen=True)
class Picked:
    attempt: Attempt  # a clarifying question, or an offer of suggestions
    reply: str  # a number, or `NONE`
    label: str  # what goes in the transcript


def with_an_answer(conversation: Conversation) -> Extras:
    with translation.override(conversation.language):
        return _extras(conversation, [_ask_for_person(), _refuse()])


def with_a_handoff(conversation: Conversation) -> Extras:
    withdraw = _offer(
        _("Withdraw the question and go on with the AI"), Choices(action=Action.WITHDRAW_HANDOFF)
    )
    ask_ai = _offer(_("After writing a new question: ask the AI that one"), Choices(action=Action.ASK_AI))
    return _extras(conversation, [withdraw, ask_ai] if conversation.ai_consent else [withdraw])


def with_a_ticket(conversation: Conversation) -> Extras:
    if conversation.state != Conversation.State.WAITING:
        return {}
    return _extras(conversation, [_offer(_("Go on with the AI"), Choices(action=Action.WITHDRAW_HANDOFF))])


def with_an_offer_of_a_person(conversation: Conversation) -> Extras:
    with translation.override(conversation.language):
        return _extras(conversation, [_ask_for_person()]) | {"offers_person": True}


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
        meanings[fold(f"{offer['reply']} → {offer['label']}")] = choices  # our own line, copied
        if meanings.get(re.sub(f"{_POLITE}$", "", words)) == choices:
            meanings.setdefault(words, choices)
        if choices.ai_consent is not None and choices.ai_consent == yes_or_no(text):
            meanings.setdefault(words, Choices(ai_consent=choices.ai_consent, action=Action.CHOOSE))
    return meanings.get(words)


def picked(conversation: Conversation, text: str, pick: str) -> Picked | None:
    """What a button or a typed number stands for. Of earlier turns, only suggestions' buttons still work."""
    key, _colon, reply = pick.partition(":") if pick else ("", "", _typed_reply(text))
    if not reply:
        return None
    for attempt in _asking(conversation, by_button=bool(pick)):
        replies = _replies_to(attempt)
        is_meant = key == attempt.key if pick else not _LABEL.match(text) or _is_label(text, attempt)
        if is_meant and reply in replies:
            return Picked(attempt, reply, replies[reply])
    return None


def _typed_reply(text: str) -> str:
    words = fold(text).strip(" .。!\"'「」")
    number = _NUMBER.fullmatch(words) or _LABEL.match(text)
    return _IN_WORDS.get(number[1], number[1]) if number else NONE if words in _NONE else ""


def _is_label(text: str, attempt: Attempt) -> bool:
    return any(text.strip() == each.numbered for each in offered_by(attempt, Door()))


def _asking(conversation: Conversation, *, by_button: bool) -> Iterator[Attempt]:
    said = conversation.messages.exclude(kind=Message.Kind.SYSTEM).select_related("attempt__receipt", "offer")
    if (last := said.last()) and last.attempt:
        yield last.attempt
    suggesting = conversation.attempts.filter(slot=SUGGESTIONS_SLOT, kind=Attempt.Kind.SYSTEM).order_by("-id")
    if by_button:
        yield from suggesting
    elif conversation.state == Conversation.State.AI:  # to a person, "2" is just a message
        asked = said.exclude(kind=Message.Kind.AI).exclude(REMARKS).last()
        if asked and (receipt := asked.offer.receipt_id if asked.offer else asked.receipt_id):
            yield from suggesting.filter(receipt=receipt)


def _replies_to(attempt: Attempt) -> dict[str, str]:
    if not (attempt.is_offer and attempt.receipt):
        return {str(number): label for number, label in enumerate(likely_replies(attempt), 1)}
    numbers = (str(number) for number in range(1, len(attempt.receipt.suggestions) + 1))
    with translation.override(attempt.language):
        return {number: number for number in numbers} | {NONE: _("None of these")}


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


def _extras(conversation: Conversation, offers: list[Offer]) -> Extras:
    """The web chat gets no choices, because the page has controls of its own."""
    return {} if conversation.account.traits.local else {"choices": offers}
