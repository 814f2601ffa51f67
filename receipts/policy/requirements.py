"""What a purpose allows. Applied to the evidence before drafting, and again to what the draft cites."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from provenance.kinds import Kind
from receipts.blockers import Blocker, Code
from receipts.values import CommunityUse, Evidence


@dataclass(frozen=True)
class Policy:
    purpose: str
    official_required: bool
    community_use: str
    needs_review: bool
    min_relevance: float
    max_age_days: int | None = None
    tightened_by: Sequence[str] = ()

    def allows(self, evidence: Evidence) -> bool:
        return evidence.kind != Kind.COMMUNITY or self.community_use != CommunityUse.FORBIDDEN

    def is_stale(self, evidence: Evidence, now: datetime) -> bool:
        if self.max_age_days is None or evidence.kind == Kind.FAQ:  # an FAQ has its own review date
            return False
        return now - evidence.retrieved_at > timedelta(days=self.max_age_days)

    def usable(self, evidence: Sequence[Evidence], now: datetime) -> tuple[Evidence, ...]:
        return tuple(item for item in evidence if self.allows(item) and not self.is_stale(item, now))

    def tightened(self, other: "Policy") -> "Policy":
        """The stricter of the two on every point, so a rule can never loosen the asker's choice."""
        ages = [age for age in (self.max_age_days, other.max_age_days) if age is not None]
        strictness = [use.value for use in CommunityUse].index
        return replace(
            self,
            official_required=self.official_required or other.official_required,
            community_use=max(self.community_use, other.community_use, key=strictness),
            needs_review=self.needs_review or other.needs_review,
            min_relevance=max(self.min_relevance, other.min_relevance),
            max_age_days=min(ages, default=None),
            tightened_by=(*self.tightened_by, other.purpose),
        )


def evidence_blockers(policy: Policy, evidence: Sequence[Evidence], now: datetime) -> list[Blocker]:
    """Why this evidence could not carry any answer."""
    if not evidence:
        return [Blocker(Code.NO_EVIDENCE)]
    blockers = []
    if policy.official_required and not any(item.is_official for item in evidence):
        blockers.append(Blocker(Code.OFFICIAL_SOURCE_REQUIRED))
    allowed = [item for item in evidence if policy.allows(item)]
    if not allowed:
        blockers.append(Blocker(Code.SOURCE_NOT_ALLOWED))
    needed = [item for item in allowed if item.is_official or not policy.official_required]
    if needed and all(policy.is_stale(item, now) for item in needed):
        blockers.append(Blocker.about(Code.STALE_EVIDENCE, [item.id for item in needed]))
    return blockers


def citation_blockers(
    policy: Policy, *, cited: Sequence[Evidence], basis: Sequence[Evidence], now: datetime
) -> list[Blocker]:
    """Why an answer may not go out. `basis` is what each of its claims really rests on, in order."""
    blockers = []
    if policy.official_required and cited:
        if not any(item.is_official for item in basis):
            blockers.append(Blocker(Code.OFFICIAL_SOURCE_REQUIRED))
        elif not basis[0].is_official:
            blockers.append(Blocker(Code.OFFICIAL_SOURCE_NOT_FIRST))
    if forbidden := [item.id for item in cited if not policy.allows(item)]:
        blockers.append(Blocker.about(Code.SOURCE_NOT_ALLOWED, forbidden))
    if stale := [item.id for item in cited if policy.is_stale(item, now)]:
        blockers.append(Blocker.about(Code.STALE_EVIDENCE, stale))
    return blockers
