"""From what was chosen to what the receipt will say, under the audience, staff's rulings and the policy."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from provenance.kinds import visible_kinds
from receipts.blockers import Blocker, Code
from receipts.decisions import Trace
from receipts.inquiry import Inquiry
from receipts.pipeline.intent import Intent
from receipts.pipeline.results import Basis, Chosen, Reading
from receipts.policy.moderation import Moderator
from receipts.policy.requirements import Policy, evidence_blockers
from receipts.policy.rulings import Dispute, disputes, overruled_ids
from receipts.statements.conflicts import claims_in_conflict
from receipts.values import Clarification, Evidence


def basis_for(
    inquiry: Inquiry, reading: Reading, chosen: Chosen, policy: Policy, moderator: Moderator
) -> Basis:
    mask = moderator.mask
    question, query = mask(inquiry.question), mask(chosen.query)
    parts = [replace(part, question=mask(part.question)) for part in chosen.parts]
    evidence = [item for item in chosen.evidence if item.kind in visible_kinds(inquiry.audience)]
    withheld = [item.id for item in chosen.evidence if item not in evidence]
    disputed = disputes([*claims_in_conflict(evidence), *chosen.conflicts], evidence)
    overruled = frozenset({each.overruled_id for each in disputed} | overruled_ids(evidence))
    blockers = _blockers(policy, [item for item in evidence if item.id not in overruled], disputed)
    if withheld and not evidence:
        blockers.append(Blocker(Code.SOURCE_NOT_ALLOWED))
    clarification = chosen.clarification
    if clarification and moderator.blockers("\n".join(clarification.choices)):
        clarification = None
    blockers += moderator.fault_blockers()
    return Basis(
        policy,
        [Blocker(Code.NEEDS_CLARIFICATION)] if clarification else blockers,
        moderator,
        question=question,
        language=reading.language,
        parts=parts,
        evidence=evidence,
        withheld_ids=withheld,
        overruled_ids=overruled,
        disputed=disputed,
        clarification=clarification,
        trace=Trace(query, chosen.hits),
    )


def without_a_question(inquiry: Inquiry, reading: Reading, policy: Policy, moderator: Moderator) -> Basis:
    """Trouble and a request for a person are handed off. Small talk gets a fixed question back."""
    basis = Basis(policy, [], moderator, moderator.mask(inquiry.question), reading.intent, reading.language)
    handoffs = {
        Intent.WANTS_PERSON: Code.PERSON_REQUESTED,
        Intent.NOT_HELPFUL: Code.NOT_HELPFUL,
        Intent.ANGRY: Code.COMPLAINT,
        Intent.UNCLEAR: Code.UNCLEAR_MESSAGE,
    }
    if reading.intent in handoffs:
        return replace(basis, blockers=[Blocker(handoffs[reading.intent])])
    with translation.override(reading.language):
        reply = {
            Intent.GREETING: _("Hello! What would you like to know?"),
            Intent.ASKS_IF_BOT: _("I am an automated assistant. Ask me a question, or ask for a person."),
            Intent.THANKS: _("You are welcome. Is there anything else that I can help with?"),
        }.get(reading.intent, _("Is there anything else that I can help with?"))
    return replace(basis, blockers=[Blocker(Code.NO_QUESTION)], clarification=Clarification(reply))


def _blockers(policy: Policy, standing: Sequence[Evidence], disputed: Sequence[Dispute]) -> list[Blocker]:
    blockers = evidence_blockers(policy, standing, timezone.now())
    ids = {item.id for item in standing}
    sides = [(each.conflict.first_id, each.conflict.second_id) for each in disputed if not each.ruling]
    if open_sides := [each for pair in sides if ids.issuperset(pair) for each in pair]:
        blockers.append(Blocker.about(Code.EVIDENCE_CONFLICT, open_sides))
    return blockers
