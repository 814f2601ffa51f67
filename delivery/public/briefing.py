"""From an observed thread to a receipt and a draft. Each record reaches the drafter labelled with its use."""

import re
from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone, translation

from delivery.channels.protocol import Identity
from delivery.models import Account
from delivery.public.observing import Observation
from delivery.public.opt_outs import has_opted_out
from provenance.kinds import Audience
from provenance.models import Capture
from provenance.text.characters import language_of
from provenance.text.sentences import sentences
from provenance.trust import TrustRules
from receipts.blockers import Blocker, Code
from receipts.drafters import Brief, drafter
from receipts.models import DraftRecord, Purpose, Receipt
from receipts.pipeline.draft import record_draft, write_draft
from receipts.pipeline.excerpts import excerpt_for
from receipts.pipeline.issue import Setting, add_blockers, open_receipt
from receipts.pipeline.retrieve import searched_evidence
from receipts.requests import Request
from receipts.values import Evidence, Turn, Use

ARTICLE_CHARACTERS = 8_000
TURN_CHARACTERS = 1_000
MAX_QUESTION_READINGS = 8
CUT = " [cut]"

_HANDLES_AND_LINKS = re.compile(r"(?<![A-Za-z0-9_/])@[A-Za-z0-9_-]+|https?://[!-~]+")
_ASKS = re.compile(r"(?:[?？]|か。?)\W*$")


def draft_for(account: Account, purpose: Purpose, seen: Observation) -> tuple[Receipt, DraftRecord | None]:
    others = [each for each in seen.others if not has_opted_out(account.channel, _author(each))]
    context = turns(seen.original, others, is_article=seen.thread.is_article)
    earlier = [Turn(turn.use, _searchable(turn.text)) for turn in context[:-1]]
    question = _question(account, purpose, seen, others, earlier)
    language = language_of(question)
    length = account.traits.answer_length
    setting = Setting(
        via=Receipt.Via.PUBLIC,
        language=language,
        needs_review=account.mode == Account.Mode.REVIEW,
        context=earlier,
        captures=[*others, seen.original],
        observed=[_as_evidence(seen.original, question)] if seen.thread.is_article else [],
        max_characters=length and (length // 2 if language == "ja" else length),  # X counts Japanese twice
    )
    receipt = open_receipt(Request(question=question, purpose=purpose.code), setting)
    if setting.observed and drafter().quotes:
        return receipt, _quote_other_sources(receipt, setting, seen.original)
    return receipt, write_draft(receipt, replace(setting, context=context))


def turns(original: Capture, others: Sequence[Capture], *, is_article: bool) -> list[Turn]:
    """The thread as a model reads it, ending with the target. Drafts are no captures, so none is here."""

    def turn(capture: Capture) -> Turn:
        is_asker = capture.author_id == original.author_id and not is_article
        use = Use.OUR_REPLY if capture.is_ours else Use.ASKER if is_asker else Use.OTHER_PERSON
        return Turn(use, _bounded(capture.readable, TURN_CHARACTERS))

    text = _bounded(f"{original.title}\n\n{original.readable}".strip(), ARTICLE_CHARACTERS)
    return [*map(turn, others), Turn(Use.ARTICLE if is_article else Use.ASKER, text)]


def _question(
    account: Account, purpose: Purpose, seen: Observation, others: Sequence[Capture], earlier: Sequence[Turn]
) -> str:
    """What is asked. An article is too long to search with, so the likeliest parts are tried in turn."""
    text = seen.original.readable[:ARTICLE_CHARACTERS]
    asking = [sentence for sentence in sentences(text) if _ASKS.search(sentence)]
    parts = [text, *asking]
    if seen.thread.is_article:
        to_us = [each.readable for each in others if f"@{account.handle}".lower() in each.readable.lower()]
        parts = [*to_us[-1:], *asking[: MAX_QUESTION_READINGS - 3], seen.original.title, text]
    readings = list(dict.fromkeys(filter(None, map(_searchable, parts))))[:MAX_QUESTION_READINGS]
    for reading in readings:
        if searched_evidence(reading, purpose.policy, Audience.CUSTOMER, earlier)[1]:
            return reading
    return readings[0] if readings else seen.original.readable.strip()[:TURN_CHARACTERS]


def _as_evidence(article: Capture, question: str) -> Evidence:
    trust = TrustRules().classify(article.origin)
    return Evidence(
        id="",
        kind=trust.kind,
        first_hand=trust.first_hand,
        title=article.title,
        url=article.origin,
        excerpt=excerpt_for(question, article.readable),
        retrieved_at=article.last_seen_at,
        updated_at=article.updated_at,
        capture_id=article.pk,
    )


def _quote_other_sources(receipt: Receipt, setting: Setting, article: Capture) -> DraftRecord | None:
    """Quoting an article back to its own author would answer nothing."""
    if receipt.requires_human:
        return None
    policy, writer = receipt.applied_policy, drafter()
    records = receipt.evidence.filter(overruled=False).exclude(capture=article).exclude(url=article.origin)
    evidence = policy.usable([record.value for record in records], timezone.now())
    if not evidence:
        add_blockers(receipt, [Blocker(Code.NO_EVIDENCE)])
        return None
    brief = Brief(
        receipt.question, evidence, policy.official_required, receipt.language, (), setting.max_characters
    )
    with translation.override(receipt.language):
        return record_draft(receipt, writer.draft(brief), drafter=writer.name, quoted=True)


def _searchable(text: str) -> str:
    return " ".join(_HANDLES_AND_LINKS.sub("", text).split())[:TURN_CHARACTERS]


def _author(capture: Capture) -> Identity:
    return Identity(capture.author_id, capture.author)


def _bounded(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + CUT
