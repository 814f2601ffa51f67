"""The job that answers a conversation's next open question, or hands it to a person.

The conversation's `due_at` is the claim: whatever changes the open questions changes it too. A run decides
outside any lock, and takes the lock once, to find its claim intact and to write the outcome.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.chat import offers, questions
from delivery.chat.handoff import hand_off
from delivery.chat.outbox import attempt_in, say, send, target_of
from delivery.chat.turns import Asked, next_asked
from delivery.ledger.reasons import Reason
from delivery.ledger.states import Overtaken, Step, take_steps
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import State
from provenance.runtime.durability import may_be_lost
from provenance.runtime.jobs import Queue, claim, job
from receipts.blockers import Code
from receipts.decisions import Decision, DecisionKind
from receipts.models import Receipt
from receipts.pipeline import Run

logger = logging.getLogger(__name__)

_COURTESY = re.compile(
    r"(?:\W*(?:hi|hello|hey|good (?:morning|afternoon|evening)"
    r"|(?:many )?thanks|thank you|(?:very|so) much|a lot"
    r"|こんにちは|こんばんは|おはよう|どうも|ありがとう|ございま(?:す|した)|助かりました)(?![a-z]))+\W*",
    re.IGNORECASE,
)


def awaiting_ai() -> QuerySet[Conversation]:
    return Conversation.objects.filter(state=Conversation.State.AI)


@job(Queue.DRAFT, rows=awaiting_ai)
def answer_conversation(conversation_id: str) -> None:
    claimed = claim(awaiting_ai(), conversation_id)
    if claimed is None:
        return
    conversation = Conversation.with_account(conversation_id)
    asked = next_asked(conversation)
    if asked is None:
        awaiting_ai().filter(pk=conversation_id, due_at=claimed).update(due_at=None)
        return
    with suppress(Overtaken):
        Answering(conversation, claimed, asked).run()


def invite_a_question(conversation: Conversation, target: str, answering: Sequence[Message] = ()) -> None:
    with translation.override(conversation.language):
        text = _("Ask a question whenever you like. Every answer comes with its sources.")
    say(
        conversation,
        text,
        target=target,
        slot="notice:courtesy",
        extras={"notice": "courtesy"},
        answering=answering,
    )


class Answering:
    def __init__(self, conversation: Conversation, claimed: datetime, asked: Asked) -> None:
        self.conversation, self.claimed, self.asked = conversation, claimed, asked
        self.receipt: Receipt | None = None

    def run(self) -> None:
        try:
            self._answer()
        except Overtaken:
            if self.receipt:  # so that the ledger says why this receipt led to nothing
                with transaction.atomic():
                    self.conversation.lock()
                    self._cancel(Reason.SUPERSEDED)
        except (InterfaceError, OperationalError):
            raise  # the database is away; the question comes due again when the lease ends
        except Exception:
            logger.exception("Answering conversation %s failed", self.conversation.pk)
            with self._settling():
                self._hand_off(Code.DRAFT_FAILED)

    def _answer(self) -> None:
        fragments = self.asked.fragments
        if all(_COURTESY.fullmatch(each.text) for each in fragments):
            with self._settling():
                invite_a_question(self.conversation, target_of(fragments[-1]), fragments)
            return
        run = Run(self.asked.inquiry(self.conversation))
        with may_be_lost(), transaction.atomic():
            run.issue()
            # Shown now, so that the asker can read the receipt while the answer is being worded.
            if not self._fragments().filter(conversation__due_at=self.claimed).update(receipt=run.receipt):
                raise Overtaken
        self.receipt = run.receipt
        run.draft()
        with self._settling():
            self._act_on(run.conclude())

    @contextmanager
    def _settling(self) -> Iterator[None]:
        conversation = self.conversation
        with transaction.atomic():
            if conversation.lock().due_at != self.claimed:
                raise Overtaken
            questions.set_due(conversation, self.asked.more_wait)
            conversation.updated_at = timezone.now()
            conversation.save(update_fields=["due_at", "updated_at"])
            yield

    def _act_on(self, decision: Decision) -> None:
        receipt, draft = decision.receipt, decision.draft
        if receipt.erased_at:  # something that it read is gone, so it is decided afresh
            self._cancel(Reason.SUPERSEDED)
            questions.route(self.conversation)
        elif decision.kind == DecisionKind.CLARIFICATION:
            send(self._attempt(receipt.clarification["question"]), answering=self.asked.fragments)
        elif draft is None:
            self._hand_off(receipt.stop_reason)
        elif receipt.stop_reason:
            held = self._attempt(draft.answer)
            held.answering = self.asked.fragments
            take_steps(held, [Step(State.HELD, receipt.stop_reason)], {})
        else:
            send(self._attempt(draft.answer), answering=self.asked.fragments)

    def _hand_off(self, reason: str) -> None:
        questions.stop_on(self._fragments())
        hand_off(self.conversation, reason, receipt=self.receipt)
        self._cancel(reason)

    def _cancel(self, reason: str) -> None:
        take_steps(self._attempt(""), [Step(State.CANCELLED, reason)], {})

    def _attempt(self, text: str) -> Attempt:
        last = self.asked.fragments[-1]
        return attempt_in(
            self.conversation,
            target=target_of(last),
            original=last.capture,
            receipt=self.receipt,
            text=text,
            extras=offers.with_an_answer(self.conversation),
        )

    def _fragments(self) -> QuerySet[Message]:
        return Message.objects.filter(pk__in=[each.pk for each in self.asked.fragments])
