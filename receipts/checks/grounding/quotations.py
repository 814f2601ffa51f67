"""Text taken word for word. Whole sentences need no further check, and a part must not shed its meaning."""

import re
from collections.abc import Sequence
from functools import lru_cache

from django.utils.translation import gettext as _

from receipts.checks.grounding.comparison import Comparison, labels_of
from receipts.statements.clauses import Sentence, read, whole_sentence_spans, words_of
from receipts.statements.negation import is_negative
from receipts.statements.prose import plain
from receipts.statements.qualifiers import scope_of
from receipts.values import Evidence

_LABEL = re.compile(r"[^:：\n]{1,160}[:：]\**\s*")
_LABEL_PIECE = re.compile(r"[^\W_]+(?:\.\d+)*")
_LABEL_WORDS = re.compile(r"(?i)\bversion\b|バージョン|\bv(?=\d)")
_BARE_ITEM = re.compile(r"(?:[-*+•・]|\d+[.)]) .{1,60}(?<![.。:])")
_NEXT_STATEMENT = re.compile(r"; |, (?:and|so|which|while) ")  # It has conditions of its own.
_RESTRICTION = re.compile(
    r"\b(?:if|unless|only|except|excluding|provided|as long as|until|subject to|when(?! you)|within \d"
    r"|(?:after|before|for the first) \d|but not|false|myth|mistake)"
    r"|場合|限り|のみ|だけ|なら[、ば]|以内|以外|を除|ただし|れば|わけでは|とは限"
)


def quotation(sentence: str, evidence: Sequence[Evidence], context: str) -> tuple[str, int, int] | None:
    """The excerpt's id and the span, if the sentence is a whole one of that excerpt, perhaps labelled."""
    quoted = sentence.strip()
    for item in evidence:
        if (span := _spans(item.excerpt).get(quoted)) and not _left_its_list(quoted, item, span[0], context):
            return item.id, *span
    label = _LABEL.match(quoted)
    for item in evidence:
        is_labelled = label and is_label(label[0], [item])
        bare = plain(quoted[label.end() :] if label and is_labelled else quoted).rstrip(".。")
        for stated in read(item) if bare else ():
            raw = item.excerpt[stated.start : stated.end]
            if stated.text.rstrip(".。") == bare and not _left_its_list(raw, item, stated.start, context):
                return item.id, stated.start, stated.end
    return None


def is_label(text: str, evidence: Sequence[Evidence]) -> bool:
    """Whether it only names a source, by its title, heading, product or version."""
    pieces = _pieces(text)
    return bool(pieces) and any(pieces <= _pieces(labels_of(item)) for item in evidence)


def cut_short(comparison: Comparison, context: str) -> str:
    """The reason to hold a part of a sentence that left its condition behind, or nothing."""
    part = comparison.claim.lower.rstrip(".。!")
    wholes = [sentence for sentence in comparison.sentences if part in sentence.lower]
    losses = [_loss(whole, part, context) for whole in wholes]
    if losses and all(losses):
        return _("The sources limit this with “%(words)s”.") % {"words": losses[0][:120]}
    return ""


def _loss(whole: Sentence, part: str, context: str) -> str:
    """What is dropped may be said in the question, or elsewhere in the draft."""
    start = whole.lower.index(part)
    before, after = (
        _NEXT_STATEMENT.split(text) for text in (whole.text[:start], whole.text[start + len(part) :])
    )
    for dropped in (before[-1], after[0]):
        words = words_of(dropped) - words_of(part)
        names_a_scope = 0 < len(words) <= len(scope_of(dropped)) * 2 and not scope_of(part)
        restricts = names_a_scope or _RESTRICTION.search(dropped.lower())
        if restricts and 2 * len(words & words_of(context)) <= len(words):
            return dropped.strip(" ,.、。")
    is_bare_item = whole.lower == part and whole.lead_in.endswith(":")
    return whole.lead_in if is_bare_item and _is_dropped_denial(whole.lead_in, context) else ""


def _left_its_list(quoted: str, item: Evidence, start: int, context: str) -> bool:
    """A bare item under "These are not supported:" says the opposite without that line."""
    if not _BARE_ITEM.fullmatch(quoted):
        return False
    above = (line.strip() for line in reversed(item.excerpt[:start].splitlines()))
    lead_in = plain(next((line for line in above if line and not _BARE_ITEM.match(line)), ""))
    return lead_in.endswith(":") and _is_dropped_denial(lead_in, context)


def _is_dropped_denial(lead_in: str, context: str) -> bool:
    return is_negative(lead_in) and not any(map(is_negative, context.splitlines()))


@lru_cache(maxsize=64)
def _spans(excerpt: str) -> dict[str, tuple[int, int]]:
    return {excerpt[start:end]: (start, end) for start, end in reversed(whole_sentence_spans(excerpt))}


def _pieces(label: str) -> set[str]:
    return set(_LABEL_PIECE.findall(_LABEL_WORDS.sub(" ", plain(label)).lower()))
