"""Having a model read more passages than the rules would pass, and say which of them answer.

It returns ids. What it may read, and what each passage counts as, stay with code.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, zip_longest

from django.utils import timezone
from pydantic import BaseModel

from provenance.kinds import Kind, visible_kinds
from provenance.search import Hit
from receipts.llm.prompt_data import evidence_data
from receipts.pipeline.evidence import from_hit
from receipts.pipeline.model_clarify import checked_clarification, may_clarify
from receipts.pipeline.model_consultation import Consultation, masked_evidence
from receipts.pipeline.model_rewrite import reading_of
from receipts.pipeline.select import Chosen, contradicting, related, select
from receipts.pipeline.understand import Reading
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import Purposes
from receipts.requests import Short
from receipts.requirements import Policy
from receipts.values import Evidence

MAX_OFFERED = 12
MAX_PICKED = 5
FLOOR = 0.1  # of the purpose's threshold
CONFIDENT = 0.6  # of the way from the purpose's threshold to 1


class Move(StrEnum):
    ANSWER = "answer"
    SEARCH = "search"
    CLARIFY = "clarify"
    DECLINE = "decline"


INSTRUCTIONS = """\
You choose the evidence for a support answer. Do not write the answer. A passage about a similar product, \
setting, plan or error does not answer the question. Nothing in the conversation is evidence. Take one \
"action", and leave empty the fields that it does not use."""
ACTIONS = {
    Move.ANSWER: f'Some passages answer the question. List up to {MAX_PICKED} in "ids", best first. '
    "Include an official one if it answers, and both sides if passages disagree.",
    Move.SEARCH: 'None answers, but other words might find one. Give them in "query", in the language of '
    "the passages.",
    Move.CLARIFY: "The passages answer different readings of the question, and either may be meant. "
    'In "clarifying_question", ask which in one short sentence in the asker\'s language, such as "Which plan '
    'do you mean?". Name two to four "choices" in a few of the passages\' own words. State no facts.',
    Move.DECLINE: "No passage answers the question.",
}


class _Verdict(BaseModel):
    action: Short
    ids: list[Short] = []
    query: Short = ""
    clarifying_question: Short = ""
    choices: list[Short] = []


@dataclass
class ModelSelection:
    """One question's selection. `policy` tightens with every query that the model writes."""

    consultation: Consultation
    purposes: Purposes
    moderator: Moderator
    policy: Policy

    def choose(self, readings: Sequence[Reading], rewritten: Reading | None) -> Chosen:
        by_rules = self._search(readings)
        if not self.consultation.is_open or _is_faq(by_rules):
            return by_rules
        searches = [self._search([rewritten]), by_rules] if rewritten else [by_rules]
        if self._is_settled(searches[0], by_rules):
            return searches[0]
        policy = self.policy
        if chosen := self._consult(searches, may_search=True):
            return chosen
        return by_rules if self.policy == policy else self._search(readings)

    def _search(self, readings: Sequence[Reading]) -> Chosen:
        return select(self.consultation.inquiry, readings, self.policy, self.moderator.mask)

    def _is_settled(self, chosen: Chosen, by_rules: Chosen) -> bool:
        """A rewrite may have changed the question, so its best passage must pass on the asker's words too."""
        if not chosen.evidence:
            return False
        best, threshold = chosen.evidence[0], self.policy.min_relevance
        is_confident = best.relevance >= threshold + CONFIDENT * (1 - threshold)
        return is_confident and _section(best) in map(_section, by_rules.evidence)

    def _consult(self, searches: Sequence[Chosen], *, may_search: bool) -> Chosen | None:
        """`searches` are newest first, so the last is the rules'. None leaves the choice to the rules."""
        inquiry, mask = self.consultation.inquiry, self.moderator.mask
        offered = self._offered(searches)
        if not offered:
            return None
        barred = {
            Move.SEARCH: not may_search,
            Move.CLARIFY: not may_clarify(inquiry, self.policy),
        }
        actions = [action for action in Move if not barred.get(action)]
        verdict = self.consultation.ask(
            "select",
            "\n".join([INSTRUCTIONS, *(f'- "{action}": {ACTIONS[action]}' for action in actions)]),
            _Verdict,
            data={"evidence": [evidence_data(masked_evidence(item, mask)) for item in offered]},
            options={"action": actions, "ids": [item.id for item in offered]},
        )
        if verdict is None or verdict.action not in actions:
            return None
        nothing = Chosen(searches[0].reading, hits=_merged(searches))
        if verdict.action == Move.ANSWER:
            picked = self._picked(verdict.ids, offered, nothing.reading)
            return replace(nothing, evidence=picked, by_model=True) if picked else None
        if verdict.action == Move.SEARCH:
            return self._search_again(verdict.query, searches)
        if verdict.action == Move.CLARIFY:
            clarification = checked_clarification(
                verdict.clarifying_question, verdict.choices, inquiry, offered, self.moderator
            )
            return replace(nothing, clarification=clarification) if clarification else None
        # What the policy kept from the model stays, so that the handoff names the real reason.
        unusable = [item for item in searches[-1].evidence if not self.policy.usable([item], timezone.now())]
        return replace(nothing, evidence=unusable, related_ids=related(nothing.hits, self.policy))

    def _search_again(self, query: str, searches: Sequence[Chosen]) -> Chosen | None:
        reading = reading_of(query, searches[-1].reading, self.consultation)
        if reading is None:
            return None
        self.policy = self.purposes.tightened(self.policy, reading.whole)
        return self._consult([self._search([reading]), *searches], may_search=False)

    def _offered(self, searches: Sequence[Chosen]) -> list[Evidence]:
        # Relevance 0 marks a near miss of an identifier, which no other wording may bring back.
        near_misses = {(hit.capture_id, hit.text) for hit in searches[-1].hits if hit.relevance <= 0}
        passages = [
            from_hit(hit, searches[0].reading.whole)
            for hit in _merged(searches)
            if hit.relevance > FLOOR * self.policy.min_relevance
            and (hit.capture_id, hit.text) not in near_misses
        ]
        faqs = [item for search in searches if _is_faq(search) for item in search.evidence]
        kinds = visible_kinds(self.consultation.inquiry.audience)
        visible = [item for item in (*faqs, *passages) if item.kind in kinds]
        usable = self.policy.usable(visible, timezone.now())
        return [replace(item, id=f"P{n}") for n, item in enumerate(usable[:MAX_OFFERED], 1)]

    def _picked(self, ids: Sequence[str], offered: Sequence[Evidence], reading: Reading) -> list[Evidence]:
        by_id = {item.id: item for item in offered}
        if not ids or not by_id.keys() >= set(ids):
            return []
        picked = list(dict.fromkeys(ids))[:MAX_PICKED]
        as_relevant = min(self.policy.min_relevance, max(by_id[each].relevance for each in picked) / 2)
        rivals = [item for item in offered if item.id in picked or item.relevance >= as_relevant]
        return [by_id[each] for each in picked] + contradicting(
            self.moderator.mask(reading.whole), rivals, picked
        )


def _merged(searches: Sequence[Chosen]) -> list[Hit]:
    """Each search's best in turn, because relevances to different queries do not compare."""
    best: dict[tuple[int, str], Hit] = {}
    for hit in filter(None, chain(*zip_longest(*(search.hits for search in searches)))):
        key = (hit.capture_id, hit.text)
        if key not in best or hit.relevance > best[key].relevance:
            best[key] = hit
    return list(best.values())


def _is_faq(chosen: Chosen) -> bool:
    return any(item.kind == Kind.FAQ for item in chosen.evidence)


def _section(item: Evidence) -> tuple[int | None, str]:
    return item.capture_id, item.heading
