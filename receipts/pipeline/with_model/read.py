"""A model reads the message: its kind, its language, its questions, and what to search for."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from provenance.kinds import visible_kinds
from provenance.models import Source
from provenance.text.characters import language_of
from receipts.inquiry import Inquiry
from receipts.pipeline.intent import SMALL_TALK, Intent, known_intent
from receipts.pipeline.results import Query, Question, Reading
from receipts.pipeline.with_model.asking import Model, turns_of
from receipts.validation import Text

MAX_QUESTIONS = 5
MAX_QUERIES = 3  # for each question
LONGEST_QUERY = 500
SAMPLE_TITLES = 10
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8})?(?![a-z])")

INSTRUCTIONS = f"""\
Read a message to a support team. Do not answer it.
- "kind": "question" if it asks, reports or requests anything, or replies to a question of ours, and \
whenever unsure. "wants_person" if it asks for a human; "not_helpful" if it only says that we failed; \
"angry" if it only vents.
- "language": its BCP 47 tag; "default_language" if it shows none.
- "questions": each separate thing that it asks now, usually one. "as_written" is that part of the message, \
copied. "standalone" restates it in the asker's language, with the subject and details that the conversation \
supplies, and without what was already answered. "queries" are {MAX_QUERIES} short, differently worded \
searches in the words that a help page would use, in the language of "sample_page_titles". Keep the asker's \
error codes, products and versions in each, and invent no code or version."""


class _Asked(BaseModel):
    as_written: Text = ""
    standalone: Text
    queries: list[Text]


class _Read(BaseModel):
    kind: Literal[
        "question", "greeting", "thanks", "farewell", "acknowledgement", "wants_person", "not_helpful",
        "angry", "asks_if_bot",
    ]  # fmt: skip
    language: Text
    questions: list[_Asked] = []


def read(model: Model, inquiry: Inquiry, titles: Sequence[str]) -> Reading:
    """`titles` show the model which language the sources are in."""
    default = inquiry.language or language_of(inquiry.question)
    data = {
        "sample_page_titles": [model.mask(title) for title in titles],
        "default_language": default,
        "conversation": model.shown_turns(turns_of(inquiry)),
        "message": model.mask(inquiry.question),
    }
    reply = model.ask("read", INSTRUCTIONS, _Read, data)
    tag = _LANGUAGE_TAG.match(reply.language.strip().lower().replace("_", "-"))
    language = default if not tag else tag[0][:2] if tag[0][:3] in ("en-", "ja-") else tag[0]
    intent = Intent(reply.kind) if inquiry.may_be_small_talk else Intent.QUESTION
    asked = [each for each in reply.questions if each.standalone.strip()]
    if intent in (*SMALL_TALK, Intent.ANGRY) and asked:  # "OK. And how many?"
        intent = Intent.QUESTION
    elif intent in SMALL_TALK or (inquiry.may_be_small_talk and not asked):
        known = known_intent(inquiry.question)
        intent = known if known and known not in SMALL_TALK else intent  # "???" is never shrugged off
    if intent != Intent.QUESTION:
        return Reading(intent, language, by_model=True)
    if not asked or len(asked) > MAX_QUESTIONS:  # it is answered as a whole, so that no part is dropped
        queries = [query for each in asked for query in each.queries[:1]]
        asked = [_Asked(standalone=inquiry.question, queries=queries)]
    questions = [_question(each, inquiry, len(asked)) for each in asked]
    return Reading(Intent.QUESTION, language, questions, by_model=True)


def sample_titles(audience: str) -> list[str]:
    """A few titles from across the sources. They are the same for every question."""
    documents = Source.objects.filter(
        role=Source.Role.DOCUMENT, kind__in=visible_kinds(audience), withdrawn_at=None, erased_at=None
    )
    ids = list(documents.order_by("pk").values_list("pk", flat=True))
    spread = ids[:: len(ids) // SAMPLE_TITLES + 1]
    titles = documents.filter(pk__in=spread).order_by("pk").values_list("title", flat=True)
    return [title[:60] for title in titles]


def _question(asked: _Asked, inquiry: Inquiry, count: int) -> Question:
    is_verbatim = count > 1 and asked.as_written.strip() and asked.as_written in inquiry.question
    as_written = asked.as_written if is_verbatim else inquiry.question
    written = [" ".join(text.split())[:LONGEST_QUERY] for text in asked.queries[:MAX_QUERIES]]
    texts = [asked.standalone.strip()[: 4 * LONGEST_QUERY], *written, as_written]
    return Question(as_written, [Query(text) for text in dict.fromkeys(texts) if text])
