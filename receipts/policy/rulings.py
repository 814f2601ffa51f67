"""Staff rule on a conflict once. The ruling holds until either source changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.contrib.auth.models import User

from provenance.text.characters import fold, sha256
from receipts.checks.conflicts import find_conflicts
from receipts.models import ConflictRecord, Ruling
from receipts.values import Claim, Conflict, Evidence


@dataclass(frozen=True)
class Dispute:
    conflict: Conflict
    key: str
    ruling: Ruling | None
    overruled_id: str  # empty when there is no ruling, or staff found that the two agree


def disputes(question: str, evidence: Sequence[Evidence]) -> list[Dispute]:
    by_id = {item.id: item for item in evidence}
    found = []
    for conflict in find_conflicts(question, evidence):
        first = fingerprint(by_id[conflict.first_id], conflict.first_claim)
        second = fingerprint(by_id[conflict.second_id], conflict.second_claim)
        key = sha256("".join(sorted([first, second])))
        ruling = Ruling.objects.filter(key=key).order_by("id").last()
        loser = (
            {first: conflict.second_id, second: conflict.first_id}.get(ruling.upheld, "") if ruling else ""
        )
        found.append(Dispute(conflict, key, ruling, loser))
    return found


def rule_on(
    conflict: ConflictRecord, upheld: Literal["first", "second", "both"], *, by: User, note: str = ""
) -> Ruling:
    """`both` says that the two sources do not really disagree."""
    sides = {
        "first": fingerprint(conflict.first.value, Claim(**conflict.first_claim)),
        "second": fingerprint(conflict.second.value, Claim(**conflict.second_claim)),
        "both": "",
    }
    return Ruling.objects.create(key=conflict.key, upheld=sides[upheld], note=note, decided_by=by)


def fingerprint(evidence: Evidence, claim: Claim) -> str:
    version = evidence.capture_id or f"{evidence.url}\n{evidence.excerpt}"
    return sha256(f"{version}\n{fold(claim.value)}")
