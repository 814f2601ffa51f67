"""Sources that staff attach to their own reply. They get a receipt, so that a later change recalls it too."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from django.core import signing
from django.utils.translation import gettext as _

from delivery.models import Conversation
from provenance.errors import Refused
from provenance.kinds import Kind, visible_kinds
from provenance.models import Capture
from provenance.search import configured_searcher
from provenance.text.characters import storable
from receipts.excerpts import excerpt_for
from receipts.inquiry import Inquiry
from receipts.models import EvidenceRecord, Receipt
from receipts.pipeline import issue
from receipts.pipeline.results import Basis
from receipts.policy.moderation import Moderator
from receipts.policy.requirements import Policy
from receipts.records.originals import status_now
from receipts.validation import MAX_QUESTION
from receipts.values import CommunityUse

MAX_ATTACHED = 10
SEARCH_LIMIT = 5
_CARRIED = ("capture_id", "kind", "title", "heading", "url", "excerpt", "first_hand")


def search(conversation: Conversation, words: str) -> list[EvidenceRecord]:
    """Unsaved records of the passages that this conversation's audience may see."""
    words = storable(words)[:MAX_QUESTION]
    kinds = visible_kinds(conversation.account.audience) - {Kind.FAQ}
    return [
        EvidenceRecord(
            **{name: getattr(hit, name) for name in _CARRIED if name != "excerpt"},
            excerpt=excerpt_for(words, hit.text),
            retrieved_at=hit.retrieved_at,
        )
        for hit in configured_searcher().search(words, kinds=kinds, limit=SEARCH_LIMIT)
    ]


def token(conversation_id: object, record: EvidenceRecord) -> str:
    """Signed for one conversation, so that a form can attach only what its own screen offered."""
    carried = {name: getattr(record, name) for name in _CARRIED}
    return _signer(conversation_id).sign_object(carried, compress=True)


def still_valid(conversation: Conversation, tokens: Sequence[str]) -> list[EvidenceRecord]:
    records = []
    for each in dict.fromkeys(tokens):
        with suppress(signing.BadSignature, Capture.DoesNotExist):
            record = EvidenceRecord(**_signer(conversation.pk).unsign_object(each))
            record.capture = capture = Capture.objects.select_related("source").get(pk=record.capture_id or 0)
            record.retrieved_at, record.updated_at = capture.last_seen_at, capture.updated_at
            is_visible = record.kind in visible_kinds(conversation.account.audience)
            if is_visible and status_now(record) == EvidenceRecord.Status.CURRENT:
                records.append(record)
    return records


def receipt_for(
    conversation: Conversation, tokens: Sequence[str], *, beside: Receipt | None = None
) -> Receipt | None:
    """`beside` is the receipt of an edited draft. Its cited evidence is carried over under the same ids."""
    if not tokens:
        return None
    if len(set(tokens)) > MAX_ATTACHED:
        raise Refused(_("Attach at most %(limit)s sources.") % {"limit": MAX_ATTACHED})
    records = still_valid(conversation, tokens)
    if len(records) != len(set(tokens)):
        raise Refused(
            _("An attached source has changed or was withdrawn. Find it again, or send without it.")
        )
    earlier = beside.evidence_with_originals() if beside else []
    evidence = [
        each.value for each in earlier if each.cited and status_now(each) == EvidenceRecord.Status.CURRENT
    ]
    taken = {each.ref for each in earlier}  # a held staff reply has attached sources of its own
    free_ids = (f"S{number}" for number in count(1) if f"S{number}" not in taken)
    evidence += [replace(record.value, id=next(free_ids)) for record in records]
    # A person chose these, so no rule of a purpose was applied to them.
    policy = Policy(conversation.purpose, False, CommunityUse.BASIS.value, True, 0, None)
    inquiry = Inquiry(
        "",
        conversation.purpose,
        audience=conversation.account.audience,
        via=Receipt.Via.STAFF,
        language=conversation.language,
    )
    receipt = issue(inquiry, Basis(policy, [], Moderator(), evidence=evidence))
    receipt.evidence.update(cited=True)
    return receipt


def _signer(conversation_id: object) -> signing.Signer:
    return signing.Signer(salt=f"attached-source:{conversation_id}")
