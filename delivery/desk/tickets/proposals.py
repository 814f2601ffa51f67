"""An FAQ for a group of tickets, from staff's own replies. It is only a proposal: a person approves it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone
from pydantic import BaseModel

from delivery.desk.tickets.wording import gist_of
from delivery.models import Ticket
from provenance.kinds import Kind
from provenance.text.sentences import sentences
from provenance.text.terms import terms
from receipts import llm
from receipts.checks.citations import links_in
from receipts.checks.vetoes import veto
from receipts.excerpts import MAX_EXCERPT
from receipts.pipeline.models_in_use import log_failure
from receipts.policy.moderation import MASK, Moderator
from receipts.validation import Text
from receipts.values import Evidence

MOST_WORDINGS = 5
MOST_SHOWN = 5  # tickets, to a model

INSTRUCTIONS = f"""\
Customers asked a support team the same thing, and staff replied. Write one FAQ for every customer, in the \
tickets' language.
- "questions": up to {MOST_WORDINGS} short, general wordings of what was asked, the clearest first.
- "answer": only what the replies state and what holds for everyone, in at most \
{MAX_EXCERPT // 2} characters. Leave it empty if nothing does, or if the replies contradict each other.
Leave out of both: greetings, names of people and customers, details of one account or order, "{MASK}", and \
whatever was promised, granted or done for one customer, such as a refund, an exception or a date."""


class _Faq(BaseModel):
    questions: list[Text]
    answer: Text


@dataclass(frozen=True)
class Proposal:
    wordings: list[str]
    answer: str  # empty if staff never replied, or said nothing that holds for everyone
    by_model: bool = False


def propose(tickets: Sequence[Ticket], *, may_use_model: bool) -> Proposal:
    replied = _typical_first([each for each in tickets if each.reply])
    server = llm.drafting_server() if may_use_model and replied else None
    if server and (worded := _worded(server, replied[:MOST_SHOWN])):
        return worded
    asked = Counter(gist_of(each.subject, each.text) for each in tickets)
    wordings = sorted(asked, key=lambda each: (MASK in each, -asked[each], len(each)))[:MOST_WORDINGS]
    others = [each for each in wordings[1:] if MASK not in each]
    return Proposal([wordings[0], *others], replied[0].reply if replied else "")


def _typical_first(tickets: list[Ticket]) -> list[Ticket]:
    """A reply ranks up for words that most replies share, and down for words said to one customer only."""
    words = {each.pk: set(terms(each.reply)) for each in tickets}
    used = Counter(word for own in words.values() for word in own)
    return sorted(tickets, key=lambda each: -sum(2 * used[word] - len(tickets) for word in words[each.pk]))


def _worded(server: llm.Server, tickets: Sequence[Ticket]) -> Proposal | None:
    """None if the model fails, or brings a figure, a code or a link that no reply has."""
    mask = Moderator().mask
    shown = [
        {"asked": mask(gist_of(each.subject, each.text)), "reply": mask(each.reply[:MAX_EXCERPT])}
        for each in tickets
    ]
    try:
        faq = llm.complete(server, job="faq", instructions=INSTRUCTIONS, data={"tickets": shown}, shape=_Faq)
    except llm.ModelFailed as failure:
        log_failure("faq", failure)
        return None
    said = "\n".join(each["reply"] for each in shown)
    replies = [
        Evidence("replies", Kind.INTERNAL, title="", url="", excerpt=said, retrieved_at=timezone.now())
    ]
    is_invented = any(veto(each, replies) for each in sentences(faq.answer)) or any(
        link not in said for link in links_in(faq.answer)
    )
    wordings = [mask(" ".join(each.split())) for each in faq.questions[:MOST_WORDINGS] if each.strip()]
    return (
        Proposal(wordings, mask(faq.answer.strip()), by_model=True) if wordings and not is_invented else None
    )
