"""Putting one question's calls to a model, with all that people wrote masked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from receipts import llm
from receipts.inquiry import Inquiry
from receipts.llm.completions import Shape
from receipts.llm.prompt_data import evidence_data, turn_data
from receipts.policy.moderation import Moderator
from receipts.values import Evidence, Turn


@dataclass(frozen=True)
class Model:
    server: llm.Server
    moderator: Moderator
    deadline: llm.Deadline

    def mask(self, text: str) -> str:
        return self.moderator.mask(text)

    def ask(self, job: str, instructions: str, shape: type[Shape], data: Mapping[str, Any]) -> Shape:
        """Raises `ModelFailed`."""
        return llm.complete(
            self.server, job=job, instructions=instructions, data=data, shape=shape, deadline=self.deadline
        )

    def shown_turns(self, turns: Sequence[Turn]) -> list[dict[str, str]]:
        return [turn_data(replace(turn, text=self.mask(turn.text))) for turn in turns]

    def shown_evidence(self, evidence: Sequence[Evidence]) -> list[dict[str, str]]:
        # An address tells a reader little that the title does not, and only a drafter may need it.
        return [evidence_data(replace(masked_evidence(item, self.moderator), url="")) for item in evidence]


def turns_of(inquiry: Inquiry) -> list[Turn]:
    return [*inquiry.context, *filter(None, [inquiry.target])]


def masked_evidence(item: Evidence, moderator: Moderator) -> Evidence:
    mask = moderator.mask_for(item)
    return replace(
        item,
        title=mask(item.title),
        heading=mask(item.heading),
        url=mask(item.url),
        excerpt=mask(item.excerpt),
    )
