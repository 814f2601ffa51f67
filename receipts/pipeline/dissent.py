"""Statements that an answer would make in passing, and that another page disputes.

The question need not lead to that page, so each sentence is looked up by its own words.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from provenance.kinds import Kind, visible_kinds
from provenance.scope import narrow
from provenance.search.candidates import read_candidates
from provenance.search.index import SOURCE_SHIFT, token
from provenance.search.postings import postings
from receipts.inquiry import Inquiry
from receipts.pipeline.evidence import from_hit
from receipts.pipeline.results import Chosen
from receipts.policy.rulings import disputes, overruled_ids
from receipts.statements.conflicts import (
    MOST_EXCERPTS,
    amount_in_conflict,
    fact_in_conflict,
    repeats,
    stated_amounts,
    stated_facts,
    texts_in_conflict,
)
from receipts.values import Conflict, Draft, Evidence

# Passages for each sentence. More are read than compared, since many are of another version or audience.
_READ, _COMPARED = 40, 6


@dataclass(frozen=True)
class _Stated:
    sentence: str
    item: Evidence
    terms: list[str]
    fewest: int  # of its terms, that a passage must hold to be compared
    in_conflict: Callable[[str, Evidence, Evidence], Conflict | None]


@dataclass(frozen=True)
class Dissent:
    sentence: str
    item: Evidence
    rival: Evidence
    conflict: Conflict

    def is_needed(self, query: str, draft: Draft | None) -> bool:
        """Whether the draft makes the statement. With no draft yet, whether the question asks for it."""
        if draft is None:
            return bool(texts_in_conflict(query, [replace(self.item, excerpt=self.sentence), self.rival]))
        answer = "\n".join([draft.text, *draft.limitations])
        claim = self.conflict.first_claim
        claim = replace(claim, value=claim.value.rstrip(".。"))  # A marker may stand before the full stop.
        return repeats(replace(self.item, excerpt=answer), claim, self.sentence)


def dissent_from(inquiry: Inquiry, query: str, evidence: Sequence[Evidence]) -> list[Dissent]:
    """The disputed statements that staff have not ruled on. No FAQ is disputed, and no forum disputes one."""
    compared = [item for item in evidence[:MOST_EXCERPTS] if item.kind != Kind.FAQ]
    stated = [each for item in compared for each in _stated_in(item)]
    if inquiry.candidates is None and stated:
        rivals = _passages_with(stated, inquiry, query)
    else:
        rivals = [[item for item in compared if item.kind != Kind.COMMUNITY]] * len(stated)
    found = []
    for each, others in zip(stated, rivals, strict=True):
        for rival in others:
            conflict = each.in_conflict(each.sentence, each.item, rival)
            if conflict and _is_open(conflict, each.item, rival):
                found.append(Dissent(each.sentence, each.item, rival, conflict))
                break
    return found


def with_dissent(chosen: Chosen, dissent: Sequence[Dissent]) -> Chosen:
    """Both sides go on the receipt."""
    evidence, conflicts = list(chosen.evidence), list(chosen.conflicts)
    for each in dissent:
        same = (
            item for item in evidence if item.url == each.rival.url and each.rival.excerpt in item.excerpt
        )
        if (rival := next(same, None)) is None:
            evidence.append(rival := replace(each.rival, id=f"E{len(evidence) + 1}"))
        if not any({one.first_id, one.second_id} == {each.item.id, rival.id} for one in conflicts):
            conflicts.append(replace(each.conflict, second_id=rival.id))
    return replace(chosen, evidence=evidence, conflicts=conflicts)


def _stated_in(item: Evidence) -> Iterator[_Stated]:
    for sentence, terms in stated_amounts(item).items():
        yield _Stated(sentence, item, terms, len(terms) // 2 + 1, amount_in_conflict)
    for sentence, terms in stated_facts(item).items():
        yield _Stated(sentence, item, terms, len(terms), fact_in_conflict)


def _passages_with(stated: Sequence[_Stated], inquiry: Inquiry, query: str) -> list[list[Evidence]]:
    """For each sentence's terms, the passages that hold most of them. The index is read once for all."""
    _count, holders = postings({token(term) for each in stated for term in each.terms})
    nearest = [_holding_most([holders[token(term)] for term in each.terms], each.fewest) for each in stated]
    _texts, selection = narrow(
        [query], visible_kinds(inquiry.audience) - {Kind.FAQ, Kind.COMMUNITY}, inquiry.scope
    )
    ids = {entry % (1 << SOURCE_SHIFT) for entries in nearest for entry in entries}
    current = {
        each.entry: each.hit
        for each in read_candidates(ids, {}, selection)
        if not (each.is_changelog or each.deprecation)  # they tell what used to be
    }
    hits = [[current[entry] for entry in entries if entry in current][:_COMPARED] for entries in nearest]
    rivals = {hit: replace(from_hit(hit, query), id="rival") for hit in set().union(*hits)}
    return [[rivals[hit] for hit in each] for each in hits]


def _holding_most(holders: Sequence[np.ndarray], fewest: int) -> list[int]:
    entries, held = np.unique(np.concatenate(holders), return_counts=True)
    best = np.argsort(-held, kind="stable")[:_READ]
    return entries[best[held[best] >= fewest]].tolist()


def _is_open(conflict: Conflict, item: Evidence, rival: Evidence) -> bool:
    return not (disputes([conflict], [item, rival])[0].ruling or overruled_ids([rival]))
