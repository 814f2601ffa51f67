"""The job that answers a conversation's next open question, or hands it to a person.

The conversation's `due_at` is the claim: whatever changes the open questions changes it too. A run decides
outside any lock, and takes the lock once, to find its claim intact and to write the outcome.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.chat import offers, presses, questions, small_talk
from delivery.chat.forwarding import forward
from delivery.chat.handoff import hand_off
from delivery.chat.hours import away_notice
from delivery.chat.outbox import attempt_in, rows_of, say, target_of
from delivery.chat.turns import Asked, next_asked
from delivery.ledger.reasons import Reason
from delivery.ledger.sending import release
from delivery.ledger.states import Overtaken, move, store_cancelled
from delivery.models import Attempt, Conversation, Message
from delivery.models.attempts import SUGGESTIONS_SLOT, State
from delivery.models.conversations import WITH_ACCOUNT
from provenance.runtime.jobs import Queue, claim, job
from provenance.runtime.sql import Sql
from provenance.runtime.sql_writes import save, update
from receipts.blockers import Code
from receipts.decisions import Decision
from receipts.models import Receipt
from receipts.pipeline import conclude, gather, issue, write_draft
from receipts.pipeline.intent import Intent

logger = logging.getLogger(__name__)

_STILL_CLAIMED = """
    id IN %s AND EXISTS (SELECT 1 FROM delivery_conversation this WHERE this.id = %s AND this.due_at = %s)"""


def awaiting_ai() -> QuerySet[Conversation]:
    return Conversation.objects.filter(state=Conversation.State.AI)


@job(Queue.DRAFT, rows=awaiting_ai)
def answer_conversation(conversation_id: str) -> None:
    claimed = claim(awaiting_ai(), conversation_id)
    if claimed is None:
        return
    [conversation] = WITH_ACCOUNT.where("this.id = %s", UUID(str(conversation_id)))
    asked = next_asked(conversation)
    if asked is None:
        awaiting_ai().filter(pk=conversation_id, due_at=claimed).update(due_at=None)
        return
    with suppress(Overtaken):
        Answering(conversation, claimed, asked).run()


@receiver(questions.question_due)
def queue_the_answer(conversation: Conversation, **signal: Any) -> None:
    answer_conversation.enqueue(conversation.pk)


class Answering:
    """One run of the job, from the question that it claimed to the reply, the suggestions or the handoff."""

    def __init__(self, conversation: Conversation, claimed: datetime, asked: Asked) -> None:
        self.conversation, self.claimed, self.asked = conversation, claimed, asked
        self.receipt: Receipt | None = None
        self.language = conversation.language

    def run(self) -> None:
        try:
            self._answer()
        except Overtaken:
            if self.receipt:
                with transaction.atomic():
                    self.conversation.lock()
                    self._cancel(Reason.SUPERSEDED)
        except (InterfaceError, OperationalError):
            raise  # the database is away; the question comes due again when the lease ends
        except Exception:
            logger.exception("Answering conversation %s failed", self.conversation.pk)
            with self._settling():
                self._hand_off(Code.DRAFT_FAILED)

    def give(self, decision: Decision) -> None:
        """Acts on a decision that was made elsewhere, as the playground's is."""
        self.receipt, self.language = decision.receipt, _for_notices(decision.receipt.language)
        with self._settling():
            if decision.intent == Intent.QUESTION:
                self._fragments().update(receipt=self.receipt)
                self._act_on(decision)
            else:
                small_talk.respond(self.conversation, self.asked.fragments, Intent(decision.intent))

    def _answer(self) -> None:
        first = self.asked.fragments[0]
        if first.offer and not presses.may_be_answered(first):
            with self._settling():
                presses.turn_down(self.conversation, first)
            return
        inquiry = self.asked.inquiry(self.conversation)
        basis = gather(inquiry)
        self.language = _for_notices(basis.language)
        if basis.intent != Intent.QUESTION:
            with self._settling():
                small_talk.respond(self.conversation, self.asked.fragments, basis.intent)
            return
        with transaction.atomic():
            receipt = issue(inquiry, basis)
            self._show(receipt)
        self.receipt = receipt
        written = write_draft(inquiry, basis, receipt)
        with self._settling():
            self._act_on(conclude(basis, receipt, written))

    @contextmanager
    def _settling(self) -> Iterator[None]:
        """Locks the conversation to write the outcome. Raises `Overtaken` if the claim was lost."""
        conversation = self.conversation
        with transaction.atomic():
            if conversation.lock().due_at != self.claimed:
                raise Overtaken
            questions.set_due(conversation, self.asked.more_wait)
            conversation.language, conversation.updated_at = self.language, timezone.now()
            save(conversation, "due_at", "language", "updated_at")
            yield

    def _show(self, receipt: Receipt) -> None:
        """Lets the asker read it while the answer is being worded. Raises `Overtaken` if the claim was lost.

        It takes no lock: storing suggestions waits for an import of their pages, which may need that lock.
        """
        asked = [each.pk for each in self.asked.fragments]
        still_claimed = Sql(_STILL_CLAIMED, asked, self.conversation.pk, self.claimed)
        if not update(Message, still_claimed, receipt_id=receipt.pk):
            raise Overtaken

    def _act_on(self, decision: Decision) -> None:
        receipt, draft = decision.receipt, decision.draft
        if receipt.erased_at:  # a text that it read was erased, so the question is answered anew
            self._cancel(Reason.SUPERSEDED)
            questions.route(self.conversation)
        elif draft is None and questions.was_handed_back(self.asked.fragments[0]):
            self._hand_off(receipt.stop_reason or Code.NO_EVIDENCE)
        elif receipt.clarification:
            release(self._attempt(receipt.clarification["question"], answering=True))
        elif receipt.suggestions and self.conversation.account.suggests:
            self._suggest(decision.unanswered)
        elif draft is None:
            self._hand_off(receipt.stop_reason)
        elif decision.unanswered:
            questions.stop_on(self._fragments())  # the answer settles only a part, so it closes nothing
            self._hold_or_send(self._attempt(draft.answer, answering=False), receipt.stop_reason)
            self._name_the_unanswered(decision.unanswered)
        else:
            self._hold_or_send(self._attempt(draft.answer, answering=True), receipt.stop_reason)

    def _suggest(self, unanswered: Sequence[str]) -> None:
        with translation.override(self.conversation.language):
            text = _(
                "These may hold the answer. Choose one to read it, or “None of these” to reach a person."
            )
        offer = {"kind": Attempt.Kind.SYSTEM, "slot": SUGGESTIONS_SLOT, "extras": {"notice": "suggestions"}}
        release(self._attempt(text, answering=not unanswered, **offer))
        if unanswered:
            questions.stop_on(self._fragments())
            self._name_the_unanswered(unanswered)

    def _hold_or_send(self, attempt: Attempt, stop_reason: str) -> None:
        if stop_reason:
            move(attempt, State.HELD, reason=stop_reason)  # `reply_outcomes` then hands off
        else:
            release(attempt)

    def _name_the_unanswered(self, unanswered: Sequence[str]) -> None:
        conversation, fragments = self.conversation, self.asked.fragments
        questions.route(conversation)
        if conversation.state != Conversation.State.AI:
            return
        with translation.override(conversation.language):
            question = {"question": " ".join(unanswered)}
            if conversation.goes_to_help_desk:
                text = _("No source was found for “%(question)s”.") % question
            else:
                text = _("No source was found for “%(question)s”. Our team will reply to that here.")
                text = f"{text % question} {away_notice()}".rstrip()
        quoted = next((each for each in fragments if unanswered[0] in each.text), fragments[-1])
        say(
            conversation,
            text,
            target=target_of(quoted),
            slot="notice:unanswered",
            original=quoted.capture,  # so that it is erased with the words that it quotes
            extras=offers.with_an_offer_of_a_person(conversation) | {"notice": "unanswered"},
        )
        forward(conversation)

    def _hand_off(self, reason: str) -> None:
        questions.stop_on(rows_of(self._concerned()))
        hand_off(self.conversation, reason, receipt=self.receipt)
        self._cancel(reason)

    def _cancel(self, reason: str) -> None:
        """Records in the ledger why this run sent no answer."""
        conversation, last = self.conversation, self.asked.fragments[-1]
        store_cancelled(
            reason,
            account=conversation.account,
            conversation=conversation,
            language=conversation.language,
            target=target_of(last),
            original=last.capture,
            receipt=self.receipt,
        )

    def _attempt(self, text: str, *, answering: bool, **fields: Any) -> Attempt:
        fields.setdefault("extras", offers.with_an_answer(self.conversation))
        last = self.asked.fragments[-1]
        return attempt_in(
            self.conversation,
            target=target_of(last),
            original=last.capture,
            receipt=self.receipt,
            text=text,
            answering=self._concerned() if answering else (),
            **fields,
        )

    def _concerned(self) -> Sequence[Message]:
        """What was asked and, if that pressed a suggestion, the question that it was offered for."""
        if not (offer := self.asked.fragments[0].offer):
            return self.asked.fragments
        pressed_for = Message.objects.filter(status=Message.Status.SUGGESTED, receipt=offer.receipt_id)
        return [*self.asked.fragments, *pressed_for]

    def _fragments(self) -> QuerySet[Message]:
        return rows_of(self.asked.fragments)


def _for_notices(language: str) -> str:
    """Notices exist in few languages, and fall back to English."""
    return language if language in dict(settings.LANGUAGES) else "en"
