"""When a model may ask the asker something, and what. It reaches a customer with no evidence behind it."""

import re
from collections.abc import Sequence

from provenance.text.characters import fold, language_of
from provenance.text.sentences import is_question, sentences
from provenance.text.terms import terms
from receipts.checks.citations import links_in
from receipts.inquiry import Inquiry
from receipts.policy.moderation import MASK, Moderator
from receipts.requirements import Policy
from receipts.values import Clarification, Evidence, Use

MAX_QUESTION = 160  # bytes of UTF-8, like the next
MAX_CHOICE = 60
CHOICES = range(2, 5)

# It asks the reader to pick. "Did you know that…?" would tell them something.
_ASKS_WHICH = re.compile(
    r"^(?:which|what (?:kind|type|sort)|(?:do|did) you mean"
    r"|are you (?:asking|using|on)|is (?:this|it) about)\b"
    r"|どの|どちら|どれ|いずれ|それとも|のことで(?:す|しょう)か"
)
_SLIPS_IN_A_CLAIM = re.compile(
    r"\b(?:since|because|given|now that|although|as (?:we|all|it)|we|our|will|free|guarantee\w*)\b"
    r"|[;—]|, (?:which|as|so)\b|ので(?!す|しょ)|(?:です|ます)(?:が|から|けど)|ため、|無料|保証"
)
_MARKUP_OR_ADDRESS = re.compile(rf"[\[\]<>`*@/\\]|{MASK}|[a-z0-9]\.[a-z]{{2}}")
_SECRET = re.compile(
    r"\b(?:pass(?:word|code|phrase)|pin|secret|token|key|credential|card|cvv|cvc|otp|code|ssn|number|address)"
    r"|パスワード|暗証|トークン|キー|秘密|カード|コード|番号|住所|アドレス"
)
_ASKS_WHAT_IS_MEANT = re.compile(r"\b(?:mean|asking about)\b|について|のこと")
_FIGURE = re.compile(r"[a-z$€£¥]*\d[a-z\d.,%]*(?<![.,])")


def may_clarify(inquiry: Inquiry, policy: Policy) -> bool:
    """Nobody reviews a clarification, and a second in a row would be an interrogation."""
    ours = [turn.text for turn in inquiry.context if turn.use == Use.OUR_REPLY]
    just_asked = bool(ours) and any(map(is_question, sentences(ours[-1])))
    return inquiry.may_clarify and not policy.needs_review and not just_asked


def checked_clarification(
    question: str, choices: Sequence[str], inquiry: Inquiry, offered: Sequence[Evidence], moderator: Moderator
) -> Clarification | None:
    question = " ".join(question.split())
    choices = list(dict.fromkeys(" ".join(choice.split()) for choice in choices))
    labels = " ".join(f"{item.title} {item.heading} {item.product} {item.version}" for item in offered)
    known = set(terms(" ".join([inquiry.question, labels, *(item.excerpt for item in offered)])))
    whole = "\n".join([question, *choices])
    is_sound = (
        _only_asks(question, inquiry)
        and len(choices) in CHOICES
        and all(_only_names(choice, known) for choice in choices)
        and not (links_in(whole) or _MARKUP_OR_ADDRESS.search(fold(whole)))
        and not _SLIPS_IN_A_CLAIM.search(fold(whole))
        # A version or a title may hold a figure. One from a passage's text would be an answer, unchecked.
        and _figures(whole) <= _figures(labels)
        and not moderator.blockers(whole)
    )
    return Clarification(question, tuple(choices)) if is_sound else None


def _only_asks(question: str, inquiry: Inquiry) -> bool:
    folded = fold(question)
    # "Which password do you mean?" is fair when they asked about one.
    secrets = set(_SECRET.findall(folded))
    if _ASKS_WHAT_IS_MEANT.search(folded):
        secrets -= set(_SECRET.findall(fold(inquiry.question)))
    return (
        len(question.encode()) <= MAX_QUESTION
        and len(sentences(question)) == 1
        and is_question(question)
        and language_of(question) == (inquiry.language or language_of(inquiry.question))
        and bool(_ASKS_WHICH.search(folded))
        and not secrets
    )


def _only_names(choice: str, known: set[str]) -> bool:
    """A label for something that the passages or the asker mention, and no sentence."""
    is_sentence = re.search(
        r"[.!。！]$|\b(?:is|are|was|were|has|have|can|cannot)\b|(?:です|ます|ません)$", choice
    )
    words = set(terms(choice))
    return bool(words) and words <= known and len(choice.encode()) <= MAX_CHOICE and not is_sentence


def _figures(text: str) -> set[str]:
    return {figure.removeprefix("v") for figure in _FIGURE.findall(fold(text))}
