"""All that a receipt will hold, worked out before it is stored and outside any lock."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.utils import timezone

from provenance.ingest.websearch import discover
from provenance.kinds import Audience, visible_kinds
from receipts.blockers import Blocker, Code
from receipts.decisions import Trace
from receipts.inquiry import Inquiry
from receipts.llm import Deadline
from receipts.pipeline.evidence import from_article
from receipts.pipeline.model_consultation import Consultation
from receipts.pipeline.model_rewrite import rewrite
from receipts.pipeline.model_select import ModelSelection
from receipts.pipeline.select import Chosen
from receipts.pipeline.understand import understand
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import Purposes
from receipts.policy.requirements import Policy, evidence_blockers
from receipts.policy.rulings import Dispute, disputes, overruled_ids
from receipts.values import Clarification, Evidence


@dataclass(frozen=True)
class Basis:
    policy: Policy
    blockers: Sequence[Blocker]
    moderator: Moderator
    question: str = ""  # masked, like all that is stored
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
    deadline = Deadline.after(settings.COUNTERFOIL_ANSWER_TIMEOUT)
    consultation = Consultation(inquiry, mask, deadline)
    readings = understand(inquiry, mask)
    rewritten = rewrite(consultation, readings[0])
    wordings = [inquiry.question, *(each.whole for each in (*readings, rewritten) if each)]
    policy = purposes.tightened(policy, "\n".join(wordings))
    policy = replace(policy, needs_review=policy.needs_review or inquiry.needs_review)
    if inquiry.candidates is not None:
        chosen = Chosen(readings[0], inquiry.candidates)
    else:
        selection = ModelSelection(consultation, purposes, moderator, policy)
        chosen = selection.choose(readings, rewritten)
        # An internal question stays inside: it is not sent to a search engine.
        is_unanswered = not chosen.evidence and not chosen.clarification
        if is_unanswered and inquiry.audience == Audience.CUSTOMER and discover(mask(readings[0].whole)):
            chosen = selection.choose(readings, rewritten)
        policy = purposes.tightened(selection.policy, chosen.reading.whole)
        article = [from_article(inquiry.article, chosen.reading.whole)] if inquiry.article else []
        numbered = [replace(item, id=f"E{n}") for n, item in enumerate([*chosen.evidence, *article], 1)]
        chosen = replace(chosen, evidence=numbered)

    query = mask(chosen.reading.whole)
    evidence = [item for item in chosen.evidence if item.kind in visible_kinds(inquiry.audience)]
    withheld = [item.id for item in chosen.evidence if item not in evidence]
    disputed = disputes(query, evidence)
    overruled = frozenset({each.overruled_id for each in disputed} | overruled_ids(evidence))
    blockers = _blockers(policy, [item for item in evidence if item.id not in overruled], disputed)
    if withheld and not evidence:
        blockers.append(Blocker(Code.SOURCE_NOT_ALLOWED))
    return Basis(
        policy,
        [Blocker(Code.NEEDS_CLARIFICATION)] if chosen.clarification else blockers,
        moderator,
        question=mask(inquiry.question),
        evidence=evidence,
        withheld_ids=withheld,
        overruled_ids=overruled,
        disputed=disputed,
        related_ids=chosen.related_ids,
        clarification=chosen.clarification,
        trace=Trace(query, chosen.hits),
        is_reworded=consultation.is_open and chosen.reading not in readings,
        deadline=deadline,
    )


def _blockers(policy: Policy, standing: Sequence[Evidence], disputed: Sequence[Dispute]) -> list[Blocker]:
    blockers = evidence_blockers(policy, standing, timezone.now())
    ids = {item.id for item in standing}
    sides = [(each.conflict.first_id, each.conflict.second_id) for each in disputed if not each.ruling]
    if open_sides := [each for pair in sides if ids.issuperset(pair) for each in pair]:
        blockers.append(Blocker.about(Code.EVIDENCE_CONFLICT, open_sides))
    return blockers
