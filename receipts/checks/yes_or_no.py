"""A draft's "Yes" or "No" claims that the question is true or false, so the rest has to bear it out."""

import re
from collections.abc import Sequence

from receipts.checks.grounding.polarity import denies
from receipts.statements import qualifiers
from receipts.statements.clauses import Sentence
from receipts.statements.framing import is_closed_question, without_manners
from receipts.statements.negation import is_negative
from receipts.statements.prose import plain
from receipts.statements.words import weight

_PARTICLE = re.compile(
    r"(?i)(?:(?P<yes>yes|yep|sure|certainly|absolutely|of course|correct|はい|ええ|もちろん(?:です)?)"
    r"|no|nope|いいえ)(?:,? (?:you|it|they|we|there) (?:can|do|does|is|are|will)(?: ?not|n?'t)?)?"
    r" ?(?:[.,!:;—。、]|$) ?"
)
_NEGATIVE_FORM = re.compile(r"(?i)n't\b|\bcannot\b|\bnot\b|ません|ない")
_QUALIFIED = re.compile(r"(?i)\b(?:only|but|unless|if|except|instead|must)\b|\d|のみ|だけ|しか|場合|ただし")


def is_belied(question: str, sentences: Sequence[str]) -> bool:
    """Whether the draft opens with a yes or a no that its own statements contradict."""
    opening = _PARTICLE.match(plain(sentences[0])) if sentences else None
    # Languages and people differ on what "yes" means after "Can't I…?".
    if not opening or _NEGATIVE_FORM.search(question):
        return False
    asked = Sentence(without_manners(plain(question)))
    stated = [
        Sentence(text) for text in (opening.string[opening.end() :], *map(plain, sentences[1:])) if text
    ]
    clauses = [(clause, sentence) for sentence in stated for clause in sentence.clauses]
    if not clauses or not asked.clauses:
        return False
    clause, sentence = max(clauses, key=lambda pair: sum(map(weight, pair[0].words & asked.words)))
    is_closed = is_closed_question(asked.text)
    agrees = clause.is_negative == is_negative(asked.text)
    if not opening["yes"]:
        repeats_it = asked.words <= sentence.words and not qualifiers.differ(asked.scope, clause.scope)
        return is_closed and agrees and repeats_it and not _QUALIFIED.search(sentence.text)
    if not agrees and clause.words & asked.words:
        return not clause.is_negative or any(denies(clause, part) for part in asked.clauses)
    return is_closed and (qualifiers.differ(asked.scope, clause.scope) or _is_out_of_bounds(asked, sentence))


def _is_out_of_bounds(asked: Sentence, sentence: Sentence) -> bool:
    """As when 500 members were asked for, and the limit is 200."""
    return any(
        wanted.size < limit.size if limit.bound == "least" else wanted.size > limit.size
        for wanted in (figure.quantity for figure in asked.figures)
        for limit in (figure.quantity for figure in sentence.figures)
        if wanted.dimension == limit.dimension and not wanted.parts and limit.bound
    )
