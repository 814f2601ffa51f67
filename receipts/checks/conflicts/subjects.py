"""Tells two statements about one thing from statements about two things that only look alike."""

import re
from collections.abc import Iterator
from itertools import pairwise

from receipts.checks.conflicts.asked import AskedFor
from receipts.statements import qualifiers
from receipts.statements.clauses import Sentence, words_of
from receipts.statements.quantities import agree
from receipts.statements.words import content_words, is_everyday, substance, weight

_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:[A-Za-z]\w*[_.]\w+|[a-z]+[A-Z]\w*|[A-Z][a-z]*[A-Z0-9]+[\w-]*|--?[a-z][\w-]+)", re.A
)
_LITERAL = re.compile(rf"{_IDENTIFIER.pattern}|(?<=[a-z,] )[A-Z][a-z]+", re.A)
_KIND_OF_PAGE = re.compile(r"FAQ|API|README|SLA|TOS|CHANGELOG|.*\.(?:md|txt|html)")
_QUALIFIED = re.compile(
    r"(?<!\bwe )(?<!\bto )(?<!can )(?<!you )(?<!not )(?<!will )\b([a-z][\w-]+)(?<![^s]s)(?<!ed) (?=([a-z]+))",
    re.A,
)
_COMPOUND = re.compile(r"[a-z]* ?(?:[ァ-ー\u3400-\u9fff]+(?:(?:へ|で|から)?の)?)+")
_UNITS = (
    "second minute hour day daily week weekly month monthly year two 秒 分 時間 日 日間 年 年間 毎 毎分 月"
)
_CONDITION = re.compile(
    r"\b(?:if|when|unless|while|after|before|until|once|during|except|without|inside|outside|that)\b([^,;]+)"
    r"|([^、。は]+)(?:場合|とき|時[はに]|際|なら|限り|[れけせめ]ば|たら|以外|以降|[ぎるす]と、)"
)


def own_matter(asked: AskedFor, words: frozenset[str], other: Sentence) -> float:
    """About how many telling words these have that neither the question nor the other statement has."""
    return substance(words - other.all_words - asked.words - words_of(_UNITS))


def scopes_meet(asked: AskedFor, first: qualifiers.Scope, second: qualifiers.Scope) -> bool:
    return not any(
        qualifiers.differ(*pair) for pair in ((first, second), (first, asked.scope), (second, asked.scope))
    )


def about_different_things(asked: AskedFor, first: Sentence, second: Sentence, disputed: str = "") -> bool:
    """Access and refresh tokens, CSV and PDF, v1 and v2. `disputed` is the kind of figure in question."""
    return (
        bool(own_literals(first, second) and own_literals(second, first))
        or qualified_differently(asked, first, second)
        or any(_dated_differently(first, second, kind) for kind in {"version", "date"} - {disputed})
    )


def own_literals(sentence: Sentence, other: Sentence) -> list[str]:
    """The names and identifiers that the other sentence lacks."""
    text = sentence.text
    for figure in sentence.figures:
        if figure.quantity.kind != "count":  # The 8 of UTF-8 stays.
            text = text.replace(figure.quantity.text, " ")
    planned = {name for _facet, name in sentence.scope}
    return [name for name in _lacking(_LITERAL.findall(text), other) if name.lower() not in planned]


def qualified_differently(asked: AskedFor, first: Sentence, second: Sentence) -> bool:
    """By the words before a noun, or by their headings: `read_timeout` and `write_timeout`."""
    sides = ((first, second), (second, first))
    ones, others = (set(_own_qualifiers(*side)) for side in sides)
    return (
        bool({head for _, head in ones} & {head for _, head in others})
        or any(_narrows(asked, one, own) for one, own in ((first, ones), (second, others)))
        or all(_own_labels(*side) for side in sides)
    )


def has_own_condition(asked: AskedFor, sentence: Sentence, other: Sentence) -> bool:
    """Whether it holds only in a case that neither the question nor the other sentence is about."""
    known = other.all_words | asked.words
    for match in _CONDITION.finditer(sentence.lower):
        words = content_words(match[1] or match[2])
        if re.search(r"\d", match[0]) and match[0] not in other.lower:
            return True
        if sum(weight(word) for word in words if word not in known) > len(words) / 2:
            return True
    return False


def _narrows(asked: AskedFor, sentence: Sentence, qualifiers: set[tuple[str, str]]) -> bool:
    """The page "Ident" speaks of "an ident server", and the question of "the server"."""
    named = sentence.context_words - asked.words
    return any(head in asked.words and qualifier in named for qualifier, head in qualifiers)


def _own_qualifiers(sentence: Sentence, other: Sentence) -> Iterator[tuple[str, str]]:
    """Each word that the other sentence lacks, with the word that it narrows down."""
    known = other.all_words | words_of(f"limit minimum default price {_UNITS}")
    phrases = [*map(" ".join, _QUALIFIED.findall(sentence.lower)), *_COMPOUND.findall(sentence.lower)]
    for phrase in phrases:
        for qualifier, head in pairwise(content_words(phrase)):
            if weight(qualifier) == 1 and qualifier not in known:
                yield qualifier, head


def _own_labels(sentence: Sentence, other: Sentence) -> list[str]:
    labels = f"{sentence.title} | {sentence.context}"
    names = _IDENTIFIER.findall(labels) + re.findall(
        r"(?i)(?:version |release |バージョン ?)(\d[\d.]*)", labels
    )
    ours, theirs = (set(re.findall(r"[A-Za-z]+", one.title + " " + one.heading)) for one in (sentence, other))
    if len(ours - theirs) == 1 < len(ours & theirs):  # "Connecting to MySQL" and "Connecting to Oracle"
        names += ours - theirs
    return [name for name in _lacking(names, other) if not _KIND_OF_PAGE.fullmatch(name)]


def _lacking(names: list[str], other: Sentence) -> list[str]:
    theirs = f"{other.title} {other.context} {other.text}".lower()
    return [
        name for name in names if name.lower() not in theirs and not (name.isalpha() and is_everyday(name))
    ]


def _dated_differently(first: Sentence, second: Sentence, kind: str) -> bool:
    ones, others = (
        [figure.quantity for figure in one.figures if figure.quantity.kind == kind] for one in (first, second)
    )
    return bool(ones and others) and not any(agree(one, other) for one in ones for other in others)
