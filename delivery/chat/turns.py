"""What the AI answers next in a conversation: one question, in however many messages it came."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from delivery.chat.questions import FOR_THE_AI
from delivery.chat.transcript import CONTEXT_MESSAGES, as_turn, context_among
from delivery.models import Account, Conversation, Message
from provenance.runtime.sql import Select, Sql
from provenance.scope import Scope
from provenance.text.sentences import is_question
from receipts.inquiry import Inquiry, Press
from receipts.models import Receipt
from receipts.validation import MAX_QUESTION

MAX_FRAGMENTS = 20
LONGEST_AFTERTHOUGHT = 24  # bytes, which suits both "And on the Pro plan?" and 「Proプランでは？」

_MESSAGES = Select(Message, "capture", "attempt")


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
    said = Sql("this.conversation_id = %s AND this.kind <> 'system'", conversation.pk)
    waiting = _MESSAGES.where(
        "%s AND %s ORDER BY this.created_at, this.id LIMIT %s", said, FOR_THE_AI, MAX_FRAGMENTS + 1
    )
    if not waiting:
        return None
    fragments = _first_question(waiting[:MAX_FRAGMENTS])
    for each in fragments:
        each.conversation = conversation  # one instance, so that a change made through either shows in both
    # A reply to an earlier question may have come after this one was asked.
    before = Sql("(this.id < %s OR this.kind <> 'user') AND this.offer_id IS NULL", fragments[0].pk)
    earlier = _MESSAGES.where(
        "%s AND %s AND NOT %s ORDER BY this.id DESC LIMIT %s", said, before, FOR_THE_AI, CONTEXT_MESSAGES
    )
    return Asked(fragments, context_among(earlier[::-1]), more_wait=len(fragments) < len(waiting))


def fitted(fragments: Sequence[str]) -> str:
    """Joins them within the limit. The longest are cut first, so a pasted log leaves the question in."""
    room, share = MAX_QUESTION - len(fragments) + 1, MAX_QUESTION
    for place, length in enumerate(sorted(map(len, fragments))):
        share = room // (len(fragments) - place)
        if length > share:
            break
        room -= length
    gap = "\n" if any("\n" in fragment for fragment in fragments) else " "
    return gap.join(fragment[:share] for fragment in fragments)


def _first_question(waiting: Sequence[Message]) -> Sequence[Message]:
    """Details belong to the question before them. A second question gets an answer of its own."""
    if waiting[0].offer_id:  # a press stands alone
        return waiting[:1]
    waiting = list(takewhile(lambda message: not message.offer_id, waiting))
    asking = [place for place, message in enumerate(waiting) if is_question(message.text, as_typed=True)]
    others = [place for place in asking[1:] if len(waiting[place].text.encode()) > LONGEST_AFTERTHOUGHT]
    return waiting[: others[0]] if others else waiting
