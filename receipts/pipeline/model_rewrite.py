"""Having a model turn a long post or a follow-up into a query that stands alone."""

import re
import unicodedata

from pydantic import BaseModel

from provenance.text.characters import fold
from receipts.pipeline.model_consultation import Consultation
from receipts.pipeline.understand import Reading
from receipts.requests import Short

SHORT_QUESTION = 160  # bytes of UTF-8, so about 30 English words or 50 Japanese characters
MAX_QUERY = 300
FEW_IDENTIFIERS = 3  # more come from a pasted log, where most are beside the point

INSTRUCTIONS = """\
You turn a support question into one query for a search of the documentation. Do not answer it.
- The query stands alone: replace "it" or "that" by what the conversation shows they mean. If the question \
changes the subject, leave the old subject out.
- Leave out greetings and background, correct typing mistakes, and use the words that a manual would use.
- Copy error codes, versions and the names of products and settings exactly. Add none.
- Write one short question, in the language of the asker."""

_TOKEN = re.compile(r"[A-Za-z0-9_]+(?:[.-][A-Za-z0-9_]+)*")
_IDENTIFYING = re.compile(r"[A-Za-z]-?\d|\d{3}|\d\.\d|\w_\w|[a-z]{2}[A-Z]")


class _Rewritten(BaseModel):
    query: Short


def rewrite(consultation: Consultation, by_rules: Reading) -> Reading | None:
    inquiry = consultation.inquiry
    is_alone = not inquiry.context and not inquiry.article and not inquiry.other_wordings
    if not consultation.is_open or (is_alone and len(inquiry.question.encode()) <= SHORT_QUESTION):
        return None
    reply = consultation.ask("rewrite", INSTRUCTIONS, _Rewritten)
    return reading_of(reply.query, by_rules, consultation) if reply else None


def reading_of(query: str, by_rules: Reading, consultation: Consultation) -> Reading | None:
    """A model's query, held to the asker's identifiers: search can only refuse a near miss of one it sees."""
    query = " ".join(query.split())
    if not query or len(query) > MAX_QUERY:
        return None
    said = fold(consultation.said)
    if any(not _holds(said, each) for each in _identifiers(query)):
        return None
    asked = _identifiers(consultation.mask(by_rules.text))
    if not asked and not _identifiers(query):
        asked = _identifiers(consultation.mask(by_rules.subject))
    dropped = [each for each in asked if not _holds(fold(query), each)]
    if len(asked) <= FEW_IDENTIFIERS:
        return Reading(" ".join([query, *dropped]))
    return Reading(query) if dropped != asked else None


def _identifiers(text: str) -> list[str]:
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text))
    return list(dict.fromkeys(filter(_IDENTIFYING.search, tokens)))


def _holds(folded: str, identifier: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(fold(identifier))}(?![a-z0-9])", folded))
