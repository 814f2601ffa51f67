"""From a message to its evidence: each question in it is read, searched for and selected on its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.utils import timezone

from provenance.ingest.websearch import discover
from provenance.kinds import Audience
from receipts.inquiry import Inquiry
from receipts.llm import Deadline
from receipts.pipeline.evidence import from_article
from receipts.pipeline.model_consultation import Consultation
from receipts.pipeline.model_rewrite import rewrite
from receipts.pipeline.model_select import ModelSelection
from receipts.pipeline.parts import parts_of, sides_of
from receipts.pipeline.select import Chosen, related
from receipts.pipeline.understand import Reading, understand
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import Purposes
from receipts.requirements import Policy, evidence_blockers
from receipts.values import Evidence, Part, Turn, Use

# Many passages name two things without comparing them, so a comparison needs more than the usual relevance.
_COMPARES_THEM = 0.6


@dataclass
class Finder:
    """For one message. `policy` tightens with every wording that is searched for, before it is."""

    purposes: Purposes
    moderator: Moderator
    policy: Policy
    deadline: Deadline
    is_reworded: bool = False  # the chosen reading is a model's
    parts: Sequence[Part] = ()  # when the message asks several things; one without evidence is unanswered

    def find(self, inquiry: Inquiry) -> Chosen:
        self.policy = self.purposes.tightened(self.policy, inquiry.question)
        is_one_message = inquiry.candidates is None and not inquiry.article and not inquiry.other_wordings
        parts = parts_of(inquiry.question) if is_one_message else []
        if len(parts) > 1 and (chosen := self._for_each(inquiry, parts)):
            return chosen
        chosen = self._for_one(inquiry)
        if inquiry.candidates is not None:
            return chosen
        is_sure = (
            chosen.clarification
            or chosen.by_model
            or any(item.relevance >= _COMPARES_THEM for item in chosen.evidence)
        )
        if is_one_message and not is_sure and (sides := sides_of(inquiry.question)):
            nothing = replace(chosen, evidence=(), related_ids=related(chosen.hits, self.policy))
            return self._for_each(inquiry, sides, in_turn=False) or nothing
        article = [from_article(inquiry.article, chosen.reading.whole)] if inquiry.article else []
        return replace(chosen, evidence=_numbered([*chosen.evidence, *article]))

    def _for_each(self, inquiry: Inquiry, parts: Sequence[str], *, in_turn: bool = True) -> Chosen | None:
        """`in_turn`: a part may continue the one before it, and may be answered without the others."""
        found = []
        for place, part in enumerate(parts):
            context = (
                [*inquiry.context, *(Turn(Use.ASKER, each) for each in parts[:place])] if in_turn else []
            )
            alone = replace(inquiry, question=part, context=context, may_clarify=False, may_discover=False)
            found.append(self._for_one(alone))
        answered = [
            each for each in found if not evidence_blockers(self.policy, each.evidence, timezone.now())
        ]
        if len(answered) < (1 if in_turn else len(parts)):
            return None
        once = {_place_of(item): item for each in answered for item in each.evidence}
        evidence = dict(zip(once, _numbered(list(once.values())), strict=True))
        self.parts = [
            Part(part, tuple(evidence[_place_of(item)].id for item in each.evidence if each in answered))
            for part, each in zip(parts, found, strict=True)
        ]
        self.is_reworded = False
        reading = Reading(" ".join(part.question for part in self.parts if part.evidence_ids))
        return Chosen(reading, list(evidence.values()), [hit for each in found for hit in each.hits])

    def _for_one(self, inquiry: Inquiry) -> Chosen:
        consultation = Consultation(inquiry, self.moderator.mask, self.deadline)
        readings = understand(inquiry)
        rewritten = rewrite(consultation, readings[0])
        wordings = [each.whole for each in (*readings, rewritten) if each]
        self.policy = self.purposes.tightened(self.policy, "\n".join(wordings))
        if inquiry.candidates is not None:
            return Chosen(readings[0], inquiry.candidates)
        selection = ModelSelection(consultation, self.purposes, self.moderator, self.policy)
        chosen = selection.choose(readings, rewritten)
        # An internal question stays inside: it is not sent to a search engine.
        may_discover = inquiry.may_discover and inquiry.audience == Audience.CUSTOMER
        is_unanswered = not chosen.evidence and not chosen.clarification
        if is_unanswered and may_discover and discover(self.moderator.mask(readings[0].whole)):
            chosen = selection.choose(readings, rewritten)
        self.policy = selection.policy
        self.is_reworded = consultation.is_open and chosen.reading not in readings
        return chosen


def _numbered(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [replace(item, id=f"E{number}") for number, item in enumerate(evidence, 1)]


def _place_of(item: Evidence) -> tuple[int | None, str]:
    return item.capture_id, item.excerpt
