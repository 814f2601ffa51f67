"""Tells two statements about one thing from statements about two things that only look alike."""

import re
from collections.abc import Iterator

from receipts.checks.conflicts.asked import Asked
from receipts.checks.grounding.polarity import has_opposite_word
from receipts.statements import scope
from receipts.statements.clauses import Sentence
from receipts.statements.quantities import agree
from receipts.statements.words import content_words, is_everyday, weight

_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:[A-Za-z]\w*[_.]\w+|[a-z]+[A-Z]\w*|[A-Z][A-Z0-9]+[\w-]*|--?[a-z][\w-]+)", re.A
)
_LITERAL = re.compile(rf"{_IDENTIFIER.pattern}|(?<=[a-z,] )[A-Z][a-z]+", re.A)
_KINDS_OF_PAGE = {"FAQ", "API", "README", "SLA", "TOS", "CHANGELOG"}
_QUALIFIED = re.compile(
    r"(?<!\bwe )(?<!\bto )(?<!can )(?<!you )(?<!not )(?<!will )\b([a-z][\w-]+) (?=([a-z]+))"
    r"|([ァ-ー]++|[\u3400-\u9fff]++|[a-z]++ ?(?![a-z]))(?:へ|で|から)?の?(?=([ァ-ー]+|[\u3400-\u9fff]+))",
    re.A,
)
_COMPOUND = re.compile(r"[ァ-ー]{5,}|[\u3400-\u9fff]{4,}")
_CONDITION = re.compile(
    r"\b(?:if|when|unless|while|after|before|until|once|during|except|without|inside|outside)\b([^,;]+)"
    r"|([^、。は]+)(?:場合|とき|時[はに]|際|なら|限り|[れけせめ]ば|たら|以外|以降|[ぎるす]と、)"
)


def similarity(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of their words that two statements have in common."""
    total = sum(map(weight, first)) + sum(map(weight, second))
    return 2 * sum(map(weight, first & second)) / total if total else 0.0


def scopes_meet(asked: Asked, first: scope.Scope, second: scope.Scope) -> bool:
    return not any(
        scope.differ(*pair) for pair in ((first, second), (first, asked.scope), (second, asked.scope))
    )


def about_different_things(first: Sentence, second: Sentence, *, disputed: str = "") -> bool:
    """Access and refresh tokens, CSV and PDF, v1 and v2. `disputed` is the kind of figure in question."""
    return (
        bool(own_literals(first, second) and own_literals(second, first))
        or qualified_differently(first, second)
        or (bool(disputed) and has_opposite_word(first.words, second.words))
        or any(_dated_differently(first, second, kind) for kind in {"version", "date"} - {disputed})
    )


def own_literals(sentence: Sentence, other: Sentence) -> list[str]:
    """The names and identifiers that the other sentence lacks."""
    text = sentence.text
    for figure in sentence.figures:
        if figure.quantity.kind != "count":  # The 8 of UTF-8 stays.
            text = text.replace(figure.quantity.text, " ")
    theirs = f"{other.title} {other.context} {other.text}".lower()
    planned = {name for _facet, name in sentence.scope}
    return [
        name
        for name in _LITERAL.findall(text)
        if name.lower() not in theirs and name.lower() not in planned and not is_everyday(name)
    ]


def qualified_differently(first: Sentence, second: Sentence) -> bool:
    ones, others = (
        {head for qualifier, head in _qualifiers(one) if qualifier not in other.words | other.context_words}
        for one, other in ((first, second), (second, first))
    )
    return bool(ones & others) or _sibling_pages(first, second)


def narrows_the_question(asked: Asked, sentence: Sentence) -> bool:
    """The page "Ident" speaks of "an ident server", and the question of "the server"."""
    return any(
        head in asked.words and qualifier not in asked.words and qualifier in sentence.context_words
        for qualifier, head in _qualifiers(sentence)
    )


def has_own_condition(asked: Asked, sentence: Sentence, other: Sentence) -> bool:
    """Whether it holds only in a case that neither the question nor the other sentence is about."""
    known = other.words | other.context_words | asked.words
    for match in _CONDITION.finditer(sentence.text.lower()):
        condition = match[1] or match[2]
        words = content_words(condition)
        if re.search(r"\d", condition) and match[0] not in other.text.lower():
            return True
        if sum(weight(word) for word in words if word not in known) > len(words) / 2:
            return True
    return False


def _qualifiers(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Each word with the word that it narrows down."""
    text = sentence.text.lower()
    pairs = [(match[1] or match[3], match[2] or match[4]) for match in _QUALIFIED.finditer(text)]
    for before, after in pairs:
        qualifier, head = content_words(before)[-1:], content_words(after)[:1]
        if qualifier and head and _narrows(qualifier[0]) and not re.search("(?<!s)s$|ed$", before):
            yield qualifier[0], head[0]
    for compound in _COMPOUND.findall(text):
        words = content_words(compound)
        if len(words) > 1 and _narrows(words[0]):
            yield words[0], words[-1]


def _narrows(word: str) -> bool:
    return weight(word) == 1 and word not in ("limit", "minimum", "default", "price", "support")


def _sibling_pages(first: Sentence, second: Sentence) -> bool:
    """A manual says the same words under `read_timeout` and `write_timeout`, or for MySQL and Oracle."""
    if _own_labels(first, second) and _own_labels(second, first):
        return True
    ones, others = (set(_IDENTIFIER.findall(one.heading.rpartition(" > ")[2])) for one in (first, second))
    if any("_" in name for name in ones - others) and any("_" in name for name in others - ones):
        return True  # each is the entry of its own setting, even if one mentions the other
    for labels in ((first.title, second.title), (first.heading, second.heading)):
        ones, others = (set(re.findall(r"[A-Za-z]+", label)) for label in labels)
        differing = ones ^ others
        if len(differing) == 2 < len(ones) == len(others) and not any(map(is_everyday, differing)):
            return True
    return False


def _own_labels(sentence: Sentence, other: Sentence) -> list[str]:
    labels = f"{sentence.title} | {sentence.heading}"
    versions = re.findall(r"(?i)(?:\bv|version |release |バージョン ?)(\d[\d.]*)", labels)
    theirs = f"{other.title} {other.context} {other.text}".lower()
    names = {*_IDENTIFIER.findall(labels), *versions} - _KINDS_OF_PAGE
    return [
        name for name in names if name.lower() not in theirs and not name.endswith((".md", ".txt", ".html"))
    ]


def _dated_differently(first: Sentence, second: Sentence, kind: str) -> bool:
    ones, others = (
        [figure.quantity for figure in one.figures if figure.quantity.kind == kind] for one in (first, second)
    )
    return bool(ones and others) and not any(agree(one, other) for one in ones for other in others)
