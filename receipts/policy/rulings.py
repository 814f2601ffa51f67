"""Staff rule on a conflict once. The ruling holds until either source changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Min, OuterRef, Q, Subquery
from django.dispatch import Signal
from django.utils.translation import gettext as _

from provenance.credentials import key_mark, keyed_hash
from provenance.errors import Refused
from provenance.runtime.sql import exists
from provenance.text.characters import fold, sha256
from provenance.tombstones import keyed, stands_for
from receipts.models import ConflictRecord, EvidenceRecord, Ruling
from receipts.statements.conflicts import repeats
from receipts.values import Claim, Conflict, Evidence

ruled = Signal()  # with `conflict`, inside the transaction

KEPT = "kept:"


@dataclass(frozen=True)
class Dispute:
    conflict: Conflict
    key: str
    ruling: Ruling | None
    overruled_id: str  # empty when there is no ruling, or staff found that the two agree


def disputes(conflicts: Sequence[Conflict], evidence: Sequence[Evidence]) -> list[Dispute]:
    """The conflicts whose two sides are in `evidence`, each with its ruling."""
    by_id = {item.id: item for item in evidence}
    found = []
    for conflict in (each for each in conflicts if by_id.keys() >= {each.first_id, each.second_id}):
        first = fingerprint(by_id[conflict.first_id], conflict.first_claim)
        second = fingerprint(by_id[conflict.second_id], conflict.second_claim)
        key = sha256("".join(sorted([first, second])))
        keys = [key] if by_id[conflict.first_id].capture_id else [key, kept(key)]
        if ruling := Ruling.objects.filter(key__in=keys).order_by("id").last():
            losers = {first: conflict.second_id, second: conflict.first_id}
            loser = next((losers[side] for side in losers if stands_for(ruling.upheld, side)), "")
            found.append(Dispute(conflict, ruling.key, ruling, loser))
        else:
            found.append(Dispute(conflict, key, None, ""))
    return found


def kept(key: str) -> str:
    """A ruling's key once its candidates are erased. With the credential key, their next request finds it."""
    is_plain = ":" not in key
    return (KEPT + key_mark() + keyed_hash(key))[:64] if is_plain else key


def rekey(old: str, new: str) -> None:
    """Replaces a conflict's key everywhere, and hides which text its rulings upheld."""
    ConflictRecord.objects.filter(key=old).update(key=new)
    for pk, upheld in list(Ruling.objects.filter(key=old).values_list("pk", "upheld")):
        Ruling.objects.filter(pk=pk).update(key=new, upheld=keyed(upheld))


def overruled_ids(evidence: Sequence[Evidence]) -> set[str]:
    """The excerpts that say what staff ruled against, whatever was asked and whatever else was found."""
    return set(upheld_against(evidence))


def upheld_against(evidence: Sequence[Evidence]) -> dict[str, EvidenceRecord]:
    """By the id of each overruled excerpt, the one that staff found to be right."""
    if not evidence or not exists("receipts_ruling"):
        return {}
    captures = [item.capture_id for item in evidence if item.capture_id]
    urls = [item.url for item in evidence if not item.capture_id]
    latest = Ruling.objects.filter(key=OuterRef("key")).order_by("-id").values("upheld")[:1]
    # It starts from the rulings, which are few. One record of each conflict is enough.
    decided = ConflictRecord.objects.filter(key__in=Ruling.objects.values("key")).exclude(
        first_claim__value=""
    )
    conflicts = (
        ConflictRecord.objects.filter(
            Q(first__capture__in=captures)
            | Q(second__capture__in=captures)
            | Q(first__url__in=urls)
            | Q(second__url__in=urls),
            pk__in=decided.values("key").annotate(earliest=Min("pk")).values("earliest"),
        )
        .annotate(upheld=Subquery(latest))
        .select_related("first__capture__source", "second__capture__source")
        .defer(
            *(f"{side}__capture__{text}" for side in ("first", "second") for text in ("text", "extracted"))
        )
    )
    overruled: dict[str, EvidenceRecord] = {}
    for conflict in conflicts:
        first = conflict.first, Claim(**conflict.first_claim)
        second = conflict.second, Claim(**conflict.second_claim)
        for (winner, upheld), (loser, rejected) in ((first, second), (second, first)):
            if stands_for(conflict.upheld, fingerprint(winner.value, upheld)) and _is_unchanged(winner):
                overruled |= {item.id: winner for item in evidence if _says_again(item, loser, rejected)}
    return overruled


def _is_unchanged(record: EvidenceRecord) -> bool:
    source = record.capture.source if record.capture else None
    return source is None or (source.current_id == record.capture_id and not source.withdrawn_at)


def _says_again(item: Evidence, loser: EvidenceRecord, rejected: Claim) -> bool:
    """Whether the excerpt repeats the rejected claim. The rest of its page can still answer questions."""
    if item.capture_id:
        return item.capture_id == loser.capture_id and repeats(item, rejected, loser.excerpt)
    if item.url != loser.url:
        return False
    if item.claim and not rejected.extracted:
        return (fold(item.claim.key), fold(item.claim.value)) == (fold(rejected.key), fold(rejected.value))
    return repeats(item, rejected, loser.excerpt)


@transaction.atomic
def rule_on(
    conflict: ConflictRecord, upheld: Literal["first", "second", "both"], *, by: User, note: str = ""
) -> Ruling:
    """`both` says that the two sources do not really disagree."""
    if EvidenceRecord.Status.ERASED in (conflict.first.status, conflict.second.status):
        raise Refused(_("An excerpt was erased, so there is nothing to rule on."))
    sides = {
        "first": fingerprint(conflict.first.value, Claim(**conflict.first_claim)),
        "second": fingerprint(conflict.second.value, Claim(**conflict.second_claim)),
        "both": "",
    }
    ruling = Ruling.objects.create(key=conflict.key, upheld=sides[upheld], note=note, decided_by=by)
    ruled.send(Ruling, conflict=conflict)
    return ruling


def fingerprint(evidence: Evidence, claim: Claim) -> str:
    version = evidence.capture_id or f"{evidence.url}\n{evidence.excerpt}"
    return sha256(f"{version}\n{fold(claim.value)}")
