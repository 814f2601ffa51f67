"""Reading a message without a language model: what kind it is, its questions, and what each may continue."""

from collections.abc import Callable, Sequence

from provenance.text.characters import language_of
from provenance.text.courtesy import without_salutation
from provenance.text.sentences import is_question
from provenance.text.yes_and_no import yes_or_no
from receipts.inquiry import Inquiry
from receipts.pipeline.intent import Intent
from receipts.pipeline.results import Question, Reading
from receipts.pipeline.without_model.classify import classify
from receipts.pipeline.without_model.follow_ups import our_question, queries_for
from receipts.pipeline.without_model.parts import parts_of
from receipts.values import Turn, Use


def read(inquiry: Inquiry, mask: Callable[[str], str]) -> Reading:
    language = inquiry.language or language_of(inquiry.question)
    intent = classify(inquiry.question, mask) if inquiry.may_be_small_talk else Intent.QUESTION
    if intent in (Intent.ACKNOWLEDGEMENT, Intent.UNCLEAR) and our_question(inquiry.context):
        intent = Intent.QUESTION  # it is the reply
    elif intent == Intent.UNCLEAR and _declines(inquiry):
        intent = Intent.ACKNOWLEDGEMENT
    return Reading(intent, language, questions_in(inquiry) if intent == Intent.QUESTION else ())


def _declines(inquiry: Inquiry) -> bool:
    """Whether it is a no to the likes of "Anything else?"."""
    asked = any(turn.use == Use.OUR_REPLY and is_question(turn.text) for turn in inquiry.context[-1:])
    return asked and yes_or_no(inquiry.question) is False


def questions_in(inquiry: Inquiry) -> list[Question]:
    is_one_message = inquiry.candidates is None and not inquiry.article and not inquiry.other_wordings
    message = without_salutation(inquiry.question)
    parts = parts_of(message) if is_one_message else [message]
    return [_question(inquiry, part, parts[:place]) for place, part in enumerate(parts)]


def _question(inquiry: Inquiry, part: str, parts_before: Sequence[str]) -> Question:
    context = [*inquiry.context, *(Turn(Use.ASKER, each) for each in parts_before)]
    wordings = [part, *inquiry.other_wordings]
    return Question(part, [query for wording in wordings for query in queries_for(wording, context)])
