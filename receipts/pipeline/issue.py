"""The first step: fixing the evidence and the policy in a receipt, before anything is drafted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from provenance.ingest.websearch import discover
from provenance.kinds import Audience, visible_kinds
from provenance.models import Capture, Source
from provenance.text.characters import language_of, sha256
from receipts.blockers import Blocker, Code, one_per_code
from receipts.models import ConflictRecord, EvidenceRecord, Receipt
from receipts.pipeline.retrieve import numbered, searched_evidence, supplied_evidence
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import policy_for, purpose_named
from receipts.policy.requirements import Policy, evidence_blockers
from receipts.policy.rulings import Dispute, disputes
from receipts.requests import Request
from receipts.values import Evidence, Turn


@dataclass(frozen=True)
class Setting:
    """Where a question was asked."""

    via: str = Receipt.Via.PROGRAM
    language: str = ""  # by default, the question's
    needs_review: bool = False  # the account is stricter than the purpose
    other_purposes: Sequence[
        str
    ] = ()  # chosen for earlier fragments of the question; their policies hold too
    context: Sequence[Turn] = ()
    captures: Sequence[Capture] = ()  # what the question and the context were read from
    observed: Sequence[Evidence] = ()  # joins what search finds, such as the article that is replied to
    max_characters: int | None = None


def open_receipt(request: Request, setting: Setting | None = None) -> Receipt:
    setting = setting or Setting()
    purpose = purpose_named(request.purpose)
    receipt = Receipt(
        via=setting.via,
        purpose=purpose.code,
        audience=request.audience,
        language=setting.language or language_of(request.question),
    )
    if not request.ai_consent:
        return _stored(receipt, purpose.policy, [Blocker(Code.CONSENT_DECLINED)], setting)

    mask = Moderator().mask
    receipt.question = mask(request.question)
    policy = policy_for(purpose, receipt.question, setting.other_purposes)
    if request.candidates is None:
        context = [replace(turn, text=mask(turn.text)) for turn in setting.context]
        reading, found = searched_evidence(receipt.question, policy, request.audience, context)
        # An internal question stays inside: it is not sent to a search engine.
        if not found and request.audience == Audience.CUSTOMER and discover(receipt.question):
            reading, found = searched_evidence(receipt.question, policy, request.audience, context)
        if reading != receipt.question:
            receipt.question, policy = reading, policy_for(purpose, reading, setting.other_purposes)
        found = numbered([*found, *setting.observed])
    else:
        found = supplied_evidence(request)
    policy = replace(policy, needs_review=policy.needs_review or setting.needs_review)

    evidence = [item for item in found if item.kind in visible_kinds(request.audience)]
    receipt.withheld_ids = [item.id for item in found if item not in evidence]
    disputed = disputes(receipt.question, evidence)
    blockers = judge_evidence(policy, evidence, disputed)
    if receipt.withheld_ids and not evidence:
        blockers.append(Blocker(Code.SOURCE_NOT_ALLOWED))
    return _stored(receipt, policy, blockers, setting, evidence, disputed)


def judge_evidence(
    policy: Policy, evidence: Sequence[Evidence], disputed: Sequence[Dispute]
) -> list[Blocker]:
    overruled = {dispute.overruled_id for dispute in disputed}
    blockers = evidence_blockers(
        policy, [item for item in evidence if item.id not in overruled], timezone.now()
    )
    sides = [
        (dispute.conflict.first_id, dispute.conflict.second_id) for dispute in disputed if not dispute.ruling
    ]
    if open_sides := [each for pair in sides if overruled.isdisjoint(pair) for each in pair]:
        blockers.append(Blocker.about(Code.EVIDENCE_CONFLICT, open_sides))
    return blockers


def add_blockers(receipt: Receipt, blockers: Sequence[Blocker]) -> None:
    if blockers:
        columns = _blocker_columns([*receipt.blocker_list, *blockers])
        vars(receipt).update(columns)
        Receipt.objects.filter(pk=receipt.pk, erased_at=None).update(**columns)


def _blocker_columns(blockers: Sequence[Blocker]) -> dict[str, Any]:
    merged = one_per_code(blockers)
    return {
        "blockers": [asdict(blocker) for blocker in merged],
        "stop_reason": merged[0].code if merged else "",
    }


def _any_erased(captures: Sequence[Capture]) -> bool:
    sources = Source.objects.filter(pk__in=[capture.source_id for capture in captures]).order_by("pk")
    return bool(captures) and any(sources.select_for_update(no_key=True).values_list("erased_at", flat=True))


@transaction.atomic
def _stored(
    receipt: Receipt,
    policy: Policy,
    blockers: Sequence[Blocker],
    setting: Setting,
    evidence: Sequence[Evidence] = (),
    disputed: Sequence[Dispute] = (),
) -> Receipt:
    receipt.policy = asdict(policy)
    vars(receipt).update(_blocker_columns(blockers))
    if _any_erased(setting.captures):  # since the question was read
        receipt.question, receipt.erased_at = "", timezone.now()
    receipt.save(force_insert=True)
    if setting.captures:
        receipt.context.add(*setting.captures)
    overruled = {dispute.overruled_id for dispute in disputed}
    records = {
        item.id: EvidenceRecord(
            **{**vars(item), "id": None, "claim": asdict(item.claim) if item.claim else None},
            receipt=receipt,
            ref=item.id,
            excerpt_hash=sha256(item.excerpt),
            overruled=item.id in overruled,
        )
        for item in evidence
    }
    EvidenceRecord.objects.bulk_create(records.values())
    ConflictRecord.objects.bulk_create(
        ConflictRecord(
            receipt=receipt,
            key=dispute.key,
            first=records[dispute.conflict.first_id],
            second=records[dispute.conflict.second_id],
            first_claim=asdict(dispute.conflict.first_claim),
            second_claim=asdict(dispute.conflict.second_claim),
            ruling=dispute.ruling,
        )
        for dispute in disputed
    )
    return receipt
