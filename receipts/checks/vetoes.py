"""What code can show to be wrong in any language: a figure, a name or code that the sources lack.

No model's verdict overrules these.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from django.utils.translation import gettext as _

from provenance.text.characters import fold
from provenance.text.sentences import whole_sentence_spans
from receipts.checks.citations import links_in
from receipts.statements.prose import inline_code, is_fenced, plain
from receipts.statements.quantities import COUNT, VERSION, Quantity, agree, quantities
from receipts.values import Evidence

# A number up to this one may count what a source only lists, as in "three ways".
_SMALL_COUNT = 10

# Acronyms and capitalised names change with the language, so those are left to the model.
_UNTRANSLATABLE_NAME = re.compile(
    r"""(?<![\w.@/-])(?:
        [\w.+-]+@[\w-]+(?:\.[\w-]+)+          # an email address
      | --[a-z][\w-]*                         # a flag
      | (?<![^\s("'])(?:/[\w.{}-]*\w){2,}     # a path
      | [A-Za-z]\w+(?:\.[a-z]\w+)+            # a file, a host or a dotted name
      | [A-Za-z]\w*_\w+                       # snake_case
      | (?![vV]\d)[A-Za-z]+\d\w*              # S3, E1034
    )""",
    re.X | re.A,
)
_KANA = re.compile(r"[ぁ-ヿ]")
_CODE_TOKEN = re.compile(r"(?:(?<!\S)--?)?\w+(?:[./-]\w+)*", re.A)
_ESCAPE = re.compile(r"\\(?=[\W_])")  # Markdown's. Before a letter, a backslash is part of a Windows path.
_COMMENT = re.compile(r"(?:^|\s)(?:#|//) .*")


def veto(sentence: str, sources: Sequence[Evidence], *, support: str = "", asked: str = "") -> str:
    """The reason to hold the sentence, or nothing.

    `support` is what a checker quoted for it. `asked` is for a caveat, which may repeat the asker's words.
    """
    labels = [f"{item.title}\n{item.heading}\n{item.product} {item.version}" for item in sources]
    known = [*labels, *(item.excerpt for item in sources), asked]
    if is_fenced(sentence):
        return _unknown_code(sentence, known)
    for link in links_in(sentence):  # links have a check of their own
        sentence = sentence.replace(link, "")
    return _wrong_figure(sentence, known, support) or _unknown_name(sentence, known)


def _wrong_figure(sentence: str, known: Sequence[str], support: str) -> str:
    claimed = _figures(sentence)
    if not claimed:
        return ""
    quoted, stated = _figures(support), [each for text in known for each in _distinct_figures(text)]
    unclaimed = [each for each in quoted if not any(_gives(each, figure) for figure in claimed)]
    for figure in claimed:
        if any(_gives(each, figure) for each in quoted) or (figure.kind, figure.number) == (COUNT, 1):
            continue
        is_small = figure.number == 1 or (figure.kind == COUNT and figure.number <= _SMALL_COUNT)
        if not (is_small or any(_gives(each, figure) for each in stated)):
            return _("The sources do not give “%(value)s”.") % {"value": figure.text}
        # The 7 of "7 días" has a unit that we cannot read. Japanese, whose units we can, counts in digits.
        may_have_a_unit = figure.kind == COUNT and figure.digits and not _KANA.search(sentence)
        rivals = (
            each
            for each in unclaimed
            if each.dimension == figure.dimension or (may_have_a_unit and each.unit)
        )
        if rival := next(rivals, None):
            return _("The source says “%(theirs)s”, not “%(value)s”.") % {
                "theirs": rival.text,
                "value": figure.text,
            }
    return ""


@lru_cache(maxsize=256)  # Every sentence of a draft is checked against the same excerpts.
def _distinct_figures(text: str) -> list[Quantity]:
    return list({replace(each, start=0, end=0) for each in _figures(text)})


@lru_cache(maxsize=256)
def _folded_lines(text: str) -> list[str]:
    return [fold(line) for line in text.splitlines()]


def _figures(text: str) -> list[Quantity]:
    """The figures in a text. "Name 3" is not a version in every language, so it counts as a number."""
    return [
        replace(each, dimension=COUNT, number=each.parts[0], parts=())
        if each.kind == VERSION and each.text.isdigit()
        else each
        for start, end in whole_sentence_spans(text)
        for each in quantities(plain(text[start:end]))
    ]


def _gives(stated: Quantity, claimed: Quantity) -> bool:
    if claimed.parts and stated.parts:
        # Version 3 follows from 3.2, and 2027 from 5 January 2027, but not the other way round.
        padded = [*stated.parts, *[0] * len(claimed.parts)]
        is_as_precise = all(ours in (-1, theirs) for ours, theirs in zip(claimed.parts, padded, strict=False))
        return is_as_precise and agree(stated, claimed)
    if claimed.kind == COUNT and stated.kind != VERSION and claimed.number in stated.parts:
        return True  # of a date or a time, in a language whose months we cannot read
    # Many languages write a thousand as 1.000.
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", claimed.digits)
    return agree(stated, claimed) or bool(is_grouped and claimed.digits.replace(".", "") == stated.digits)


def _unknown_name(sentence: str, known: Sequence[str]) -> str:
    code = [token for span in inline_code(sentence) for token in _CODE_TOKEN.findall(span)]
    sources = "\n".join(_ESCAPE.sub("", line) for text in known for line in _folded_lines(text))
    for name in [*code, *_UNTRANSLATABLE_NAME.findall(plain(sentence))]:
        if not _occurs(name.lower(), sources):
            return _("The sources do not mention “%(name)s”.") % {"name": name}
    return ""


def _unknown_code(block: str, known: Sequence[str]) -> str:
    """Each line of a fenced block must be in the sources: as it is, or in the words of one line."""
    lines = [line for text in known for line in _folded_lines(text)]
    for line in block.strip().splitlines()[1:]:
        tokens = _CODE_TOKEN.findall(fold(_COMMENT.sub("", line)))
        if tokens and not any(all(_occurs(token, each) for token in tokens) for each in lines):
            return _("The sources do not contain the line “%(line)s”.") % {"line": line.strip()[:80]}
    return ""


def _occurs(name: str, text: str) -> bool:
    return name in text and bool(re.search(rf"(?<![a-z0-9_]){re.escape(name)}s?(?![a-z0-9_])", text))
