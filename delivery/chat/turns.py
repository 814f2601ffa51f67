"""What the AI takes up next in a conversation: one question, in however many messages it came."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from delivery.chat.transcript import as_turn, context_among
from delivery.models import Account, Conversation, Message
from provenance.runtime.joined import Joined
from provenance.scope import Scope
from provenance.text.sentences import is_question
from receipts.inquiry import Inquiry, Press
from receipts.models import Receipt
from receipts.validation import MAX_QUESTION

MAX_FRAGMENTS = 20
LONGEST_AFTERTHOUGHT = 24  # bytes, which suits both "And on the Pro plan?" and 「Proプランでは？」

_MESSAGES = Joined(Message, "capture", "attempt")
# The questions that wait for the AI come first, and then the newest of the rest.
_LATEST = """
    this.conversation_id = %s AND this.kind <> 'system'
    ORDER BY (this.status = 'open' AND this.ai_consent IS TRUE AND this.answer_id IS NULL) DESC, this.id DESC
    LIMIT %s
"""


@dataclass(frozen=True)
class Asked:
    fragments: Sequence[Message]
    context: Sequence[Message]
    more_wait: bool

    def inquiry(self, conversation: Conversation) -> Inquiry:
        account = conversation.account
        needs_review = account.mode == Account.Mode.REVIEW
        inquiry = Inquiry(
            fitted([fragment.text for fragment in self.fragments]),
            self.fragments[-1].purpose,
            audience=account.audience,
            scope=Scope(conversation.product, conversation.version),
            may_clarify=not needs_review,
            via=Receipt.Via.CHAT,
            language=conversation.language,
            needs_review=needs_review,
            other_purposes=[fragment.purpose for fragment in self.fragments],
            context=[as_turn(message) for message in self.context],
            captures=[each.capture for each in (*self.context, *self.fragments) if each.capture],
            max_characters=conversation.address.get("answer_length", account.traits.answer_length),
        )
        press = self.fragments[0]
        if not (press.offer and (asked := press.offer.receipt)):
            return inquiry
        return replace(
            inquiry,
            question=asked.question,
            purpose=asked.purpose,
            other_purposes=asked.policy.get("tightened_by", ()),
            scope=Scope(asked.product, asked.version),
            via=Receipt.Via.PRESS,
            context=(),
            captures=[*asked.context.all(), *filter(None, [press.capture])],
            press=Press(asked, int(press.picked)),
        )


def next_asked(conversation: Conversation) -> Asked | None:
    latest = _MESSAGES.where(_LATEST, [conversation.pk.hex, 2 * MAX_FRAGMENTS])
    waiting = sorted(filter(_waits, latest), key=lambda each: (each.created_at, each.pk))
    if not waiting:
        return None
    fragments = _first_question(waiting[:MAX_FRAGMENTS])
    # A reply to an earlier question may have come after this one was asked.
    earlier = [
        each
        for each in reversed(latest)
        if not (_waits(each) or each.offer_id)
        and (each.pk < fragments[0].pk or each.kind != Message.Kind.USER)
    ]
    return Asked(fragments, context_among(earlier), more_wait=len(fragments) < len(waiting))


def fitted(fragments: Sequence[str]) -> str:
    """Joined, within the limit. The longest give way, so that a pasted log never pushes the question out."""
    room, share = MAX_QUESTION - len(fragments) + 1, MAX_QUESTION
    for place, length in enumerate(sorted(map(len, fragments))):
        share = room // (len(fragments) - place)
        if length > share:
            break
        room -= length
    gap = "\n" if any("\n" in fragment for fragment in fragments) else " "
    return gap.join(fragment[:share] for fragment in fragments)


def _waits(message: Message) -> bool:
    return message.status == Message.Status.OPEN and bool(message.ai_consent) and not message.answer_id


def _first_question(waiting: Sequence[Message]) -> Sequence[Message]:
    """Details belong to the question before them. A second question gets an answer of its own."""
    if waiting[0].offer_id:  # a press stands alone
        return waiting[:1]
    waiting = list(takewhile(lambda message: not message.offer_id, waiting))
    asking = [place for place, message in enumerate(waiting) if is_question(message.text, as_typed=True)]
    others = [place for place in asking[1:] if len(waiting[place].text.encode()) > LONGEST_AFTERTHOUGHT]
    return waiting[: others[0]] if others else waiting
