"""All that a receipt will hold, worked out before it is stored and outside any lock."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from provenance.kinds import visible_kinds
from provenance.text.characters import language_of
from receipts.blockers import Blocker, Code
from receipts.decisions import Trace
from receipts.inquiry import Inquiry
from receipts.llm import Deadline
from receipts.pipeline.find import Finder
from receipts.pipeline.intent import Intent
from receipts.pipeline.understand import intent_in
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import Purposes
from receipts.policy.rulings import Dispute, disputes, overruled_ids
from receipts.requirements import Policy, evidence_blockers
from receipts.values import Clarification, Evidence, Part


@dataclass(frozen=True)
class Basis:
    policy: Policy
    blockers: Sequence[Blocker]
    moderator: Moderator
    question: str = ""  # masked, like all that is stored
    parts: Sequence[Part] = ()
    evidence: Sequence[Evidence] = ()
    withheld_ids: Sequence[str] = ()
    overruled_ids: frozenset[str] = frozenset()
    disputed: Sequence[Dispute] = ()
    related_ids: Sequence[int] = ()
    clarification: Clarification | None = None
    trace: Trace = field(default_factory=Trace)
    is_reworded: bool = False  # the trace's query is a model's
    deadline: Deadline | None = None  # of the whole answer


def gather(inquiry: Inquiry) -> Basis:
    purposes, moderator = Purposes(), Moderator()
    policy = purposes.policy(inquiry.purpose, also=inquiry.other_purposes)
    if not inquiry.ai_consent:
        return Basis(policy, [Blocker(Code.CONSENT_DECLINED)], moderator)

    mask = moderator.mask
    if (intent := intent_in(inquiry)) != Intent.QUESTION:
        return _without_search(intent, inquiry, policy, moderator)

    deadline = Deadline.after(settings.COUNTERFOIL_ANSWER_TIMEOUT)
    finder = Finder(
        purposes,
        moderator,
        replace(policy, needs_review=policy.needs_review or inquiry.needs_review),
        deadline,
    )
    chosen, policy = finder.find(inquiry), finder.policy
    question, query = mask(inquiry.question), mask(chosen.reading.whole)
    parts = [replace(part, question=mask(part.question)) for part in finder.parts]
    evidence = [item for item in chosen.evidence if item.kind in visible_kinds(inquiry.audience)]
    withheld = [item.id for item in chosen.evidence if item not in evidence]
    disputed = disputes(query, evidence)
    overruled = frozenset({each.overruled_id for each in disputed} | overruled_ids(evidence))
    blockers = _blockers(policy, [item for item in evidence if item.id not in overruled], disputed)
    if withheld and not evidence:
        blockers.append(Blocker(Code.SOURCE_NOT_ALLOWED))
    blockers += moderator.fault_blockers()
    return Basis(
        policy,
        [Blocker(Code.NEEDS_CLARIFICATION)] if chosen.clarification else blockers,
        moderator,
        question=question,
        parts=parts,
        evidence=evidence,
        withheld_ids=withheld,
        overruled_ids=overruled,
        disputed=disputed,
        related_ids=chosen.related_ids,
        clarification=chosen.clarification,
        trace=Trace(query, chosen.hits),
        is_reworded=finder.is_reworded,
        deadline=deadline,
    )


def _without_search(intent: Intent, inquiry: Inquiry, policy: Policy, moderator: Moderator) -> Basis:
    """Small talk is no handoff. It gets a question back, since only an answer may be published."""
    said = moderator.mask(inquiry.question)
    handoffs = {Intent.WANTS_PERSON: Code.PERSON_REQUESTED, Intent.NOT_HELPFUL: Code.NOT_HELPFUL}
    if intent in handoffs:
        return Basis(policy, [Blocker(handoffs[intent])], moderator, said)
    with translation.override(inquiry.language or language_of(said)):
        reply = (
            _("Hello! What would you like to know?")
            if intent == Intent.GREETING
            else _("Is there anything else that I can help with?")
        )
    return Basis(policy, [Blocker(Code.NO_QUESTION)], moderator, said, clarification=Clarification(reply))


def _blockers(policy: Policy, standing: Sequence[Evidence], disputed: Sequence[Dispute]) -> list[Blocker]:
    blockers = evidence_blockers(policy, standing, timezone.now())
    ids = {item.id for item in standing}
    sides = [(each.conflict.first_id, each.conflict.second_id) for each in disputed if not each.ruling]
    if open_sides := [each for pair in sides if ids.issuperset(pair) for each in pair]:
        blockers.append(Blocker.about(Code.EVIDENCE_CONFLICT, open_sides))
    return blockers
