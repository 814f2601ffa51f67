"""Reading a message by its words: what kind it is, its questions, and what each may continue."""

from collections.abc import Sequence

from provenance.text.characters import language_of
from receipts.inquiry import Inquiry
from receipts.pipeline.intent import Intent, intent_of
from receipts.pipeline.results import Question, Reading
from receipts.pipeline.without_model.follow_ups import our_question, queries_for
from receipts.pipeline.without_model.parts import parts_of
from receipts.values import Turn, Use


def read(inquiry: Inquiry) -> Reading:
    language = inquiry.language or language_of(inquiry.question)
    intent = intent_of(inquiry.question) if inquiry.may_be_small_talk else Intent.QUESTION
    answers_us = intent == Intent.ACKNOWLEDGEMENT and our_question(inquiry.context)
    if intent != Intent.QUESTION and not answers_us:
        return Reading(intent, language)
    return Reading(Intent.QUESTION, language, questions_in(inquiry))


def questions_in(inquiry: Inquiry) -> list[Question]:
    is_one_message = inquiry.candidates is None and not inquiry.article and not inquiry.other_wordings
    parts = parts_of(inquiry.question) if is_one_message else [inquiry.question]
    return [_question(inquiry, part, parts[:place]) for place, part in enumerate(parts)]


def _question(inquiry: Inquiry, part: str, parts_before: Sequence[str]) -> Question:
    context = [*inquiry.context, *(Turn(Use.ASKER, each) for each in parts_before)]
    wordings = [part, *inquiry.other_wordings]
    return Question(part, [query for wording in wordings for query in queries_for(wording, context)])
