"""From an observed thread to an inquiry. Each record reaches the drafter labelled with its use."""

import re
from collections.abc import Sequence

from delivery.channels.protocol import Identity
from delivery.models import Account
from delivery.public.observing import Observation
from delivery.public.opt_outs import has_opted_out
from provenance.models import Capture
from provenance.text.characters import language_of
from provenance.text.sentences import is_question, sentences
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.values import Turn, Use

ARTICLE_CHARACTERS = 8_000
TURN_CHARACTERS = 1_000
MAX_QUESTION_READINGS = 8
CUT = " [cut]"

_HANDLES_AND_LINKS = re.compile(r"(?<![A-Za-z0-9_/])@[A-Za-z0-9_-]+|https?://[!-~]+")
_HEADING = re.compile(r"^(?:#+ .*|\*\*.*\*\*)\s*$", re.MULTILINE)


def inquiry_for(account: Account, purpose: str, seen: Observation) -> Inquiry:
    others = [each for each in seen.others if not has_opted_out(account.channel, _author(each))]
    *earlier, target = turns(seen.original, others, is_article=seen.thread.is_article)
    question, *other_wordings = _wordings(account, seen, others)
    length = account.traits.answer_length
    return Inquiry(
        question,
        purpose,
        context=[Turn(turn.use, _searchable(turn.text)) for turn in earlier],
        via=Receipt.Via.PUBLIC,
        needs_review=account.mode == Account.Mode.REVIEW,
        captures=[*others, seen.original],
        # X counts Japanese twice.
        max_characters=length and (length // 2 if language_of(question) == "ja" else length),
        may_clarify=False,  # a target has one answer slot
        other_wordings=other_wordings,
        article=seen.original if seen.thread.is_article else None,
        target=target,
    )


def turns(original: Capture, others: Sequence[Capture], *, is_article: bool) -> list[Turn]:
    """The thread as a model reads it, ending with the target. Drafts are not captures, so none is here."""

    def turn(capture: Capture) -> Turn:
        is_asker = capture.author_id == original.author_id and not is_article
        use = Use.OUR_REPLY if capture.is_ours else Use.ASKER if is_asker else Use.OTHER_PERSON
        return Turn(use, _bounded(capture.readable, TURN_CHARACTERS))

    text = _bounded(f"{original.title}\n\n{original.readable}".strip(), ARTICLE_CHARACTERS)
    return [*map(turn, others), Turn(Use.ARTICLE if is_article else Use.ASKER, text)]


def _wordings(account: Account, seen: Observation, others: Sequence[Capture]) -> list[str]:
    """What is asked. An article is too long to search with, so the likeliest parts are tried in turn."""
    text = seen.original.readable[:ARTICLE_CHARACTERS]
    asking = [sentence for sentence in sentences(text) if is_question(sentence, as_typed=True)]
    parts = [text, *asking]
    if seen.thread.is_article:
        to_us = [each.readable for each in others if f"@{account.handle}".lower() in each.readable.lower()]
        parts = [*to_us[-1:], *asking[: MAX_QUESTION_READINGS - 3], seen.original.title, text]
    elif title := seen.original.title:  # an issue: its form's headings are questions, but not the asker's
        text = _HEADING.sub("", text)
        asking = [each for each in (title, *sentences(text)) if is_question(each, as_typed=True)]
        parts = [*asking[: MAX_QUESTION_READINGS - 2], title, text]
    readings = list(dict.fromkeys(filter(None, map(_searchable, parts))))[:MAX_QUESTION_READINGS]
    return readings or [seen.original.readable.strip()[:TURN_CHARACTERS]]


def _searchable(text: str) -> str:
    return " ".join(_HANDLES_AND_LINKS.sub("", text).split())[:TURN_CHARACTERS]


def _author(capture: Capture) -> Identity:
    return Identity(capture.author_id, capture.author)


def _bounded(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + CUT
