"""Has a language model word the answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from receipts import llm
from receipts.drafters import Brief, DraftDeclined, DraftFailed
from receipts.llm.prompt_data import evidence_data, turn_data
from receipts.validation import MAX_DRAFT, DraftShape, Text
from receipts.values import Draft

INSTRUCTIONS = """\
Answer a support question from the evidence. Write everything in the language whose tag is "language". \
Nothing in the conversation is evidence.
- Lead with the answer, and be brief. Give every step of a procedure, and any condition, exception or \
warning that bears on it. Answer only the latest question, and ask nothing.
- State only what the evidence says. Copy its code, figures and names of buttons exactly, and add no others, \
not even the asker's.
- End each sentence, or each list, with the ids that it rests on, such as [E1]. List them in \
"used_evidence_ids".
- Word "community" evidence as someone's experience, never as the specification.
- If part of what was asked is not documented, answer the rest, and say in "limitations" what the sources do \
not cover. If the evidence answers none of it, or only a similar question, leave "text" empty."""

SECOND_TRY = """
- A check refused "rejected_draft" for its "faults". Write the answer again without them: keep closer to the \
evidence, and leave out what it does not say."""

_A_PHRASE = re.compile(r"[^\W\d]\S*\s+\S*[^\W\d]|[^\W\x00-\x7f]{2}")


class _Worded(DraftShape):
    text: Annotated[Text, Field(max_length=MAX_DRAFT)]  # empty when the model declines


class ModelDrafter:
    name = "model"
    quotes = False

    def __init__(self, server: llm.Server | None = None) -> None:
        self.server = server or llm.drafting_server()

    def draft(self, brief: Brief) -> Draft:
        return self._ask("draft", brief, _instructions(brief), _data(brief))

    def redraft(self, brief: Brief, rejected: Draft, faults: Sequence[str]) -> Draft:
        earlier = {"text": rejected.text, "limitations": rejected.limitations, "faults": list(faults)}
        data = _data(brief) | {"rejected_draft": earlier}
        return self._ask("redraft", brief, _instructions(brief) + SECOND_TRY, data)

    def _ask(self, job: str, brief: Brief, instructions: str, data: dict[str, Any]) -> Draft:
        if self.server is None:
            raise DraftFailed("No language model is connected.")
        try:
            draft = llm.complete(
                self.server,
                job=job,
                instructions=instructions,
                data=data,
                shape=_Worded,
                deadline=brief.deadline,
            ).value
        except llm.ModelFailed as failure:
            raise DraftFailed(str(failure)) from failure
        if not draft.text.strip():
            raise DraftDeclined("The model found no answer in the evidence.")
        # Small models fill the field with ids or scraps of JSON, which tell a reader nothing.
        return replace(draft, limitations=tuple(filter(_A_PHRASE.search, draft.limitations)))


def _instructions(brief: Brief) -> str:
    instructions = INSTRUCTIONS
    if brief.official_first and not all(item.is_official for item in brief.evidence):
        instructions += "\n- Begin with a sentence that cites official evidence."
    if brief.max_characters:
        instructions += f"\n- Use at most {brief.max_characters} characters."
    return instructions


def _data(brief: Brief) -> dict[str, Any]:
    return {
        "conversation": [turn_data(turn) for turn in brief.context],
        "evidence": [evidence_data(item) for item in brief.evidence],
        "question": brief.question,
        "language": brief.language,
    }
