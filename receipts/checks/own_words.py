"""The check with no model: a sentence passes only as its source's own, with its figures compared by value."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from django.utils.translation import gettext as _

from provenance.passages import Span
from provenance.text.sentences import whole_sentence_spans
from receipts.checks.judgement import Judgement, Sentence, held, supported
from receipts.checks.vetoes import veto
from receipts.statements.prose import comparable, is_fenced
from receipts.statements.quantities import Quantity, agree, quantities
from receipts.values import Evidence, Quote, Support, Verdict

SECTION_NUMBER = re.compile(r"^(?:[A-Z]?[\d.]*\.|\d+(?:\.\d+)+) ")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)]) |\s*・")


def by_own_words(sentences: Sequence[Sentence], why_held: str) -> Judgement:
    """A list item or row must come with its introduction: "PDF" means little without "Not supported:"."""
    verdicts = []
    introduction = None  # the last one that the draft has quoted
    for sentence in sentences:
        copies = [(each, _setting(each, sentence)) for each in _copies(sentence)]
        fitting = [each for each in copies if not each[1].is_item or each[1].follows(introduction)]
        if fitting:
            quote, setting = fitting[0]
            introduction = introduction if setting.is_inside else setting.introduction
            verdicts.append(supported(sentence, [quote]))
        elif any(is_label(sentence.text, item) for item in sentence.sources):
            introduction = None
            verdicts.append(Verdict(sentence.text, Support.NOT_A_CLAIM))
        elif copies:
            verdicts.append(held(sentence, _("It is quoted without the line that introduces it.")))
        else:
            verdicts.append(held(sentence, veto(sentence.text, sentence.sources) or why_held))
    return Judgement(verdicts)


def _copies(sentence: Sentence) -> list[Quote]:
    """Where the sources say this sentence. Exact copies are tried first, since reading figures is slow."""
    sources = sorted(sentence.sources, key=lambda item: not item.is_official)
    exact = [
        Quote(item.id, *span) for item in sources for span in _spans(item.excerpt).get(sentence.text, ())
    ]
    if exact:
        return exact
    words, figures = _taken_apart(sentence.text)
    return [
        Quote(item.id, *span)
        for item in sources
        for span, theirs in _by_words(item.excerpt).get(words, ())
        if all(map(_is_same_value, figures, theirs))
    ]


@lru_cache(maxsize=128)
def _spans(excerpt: str) -> dict[str, list[Span]]:
    spans = defaultdict(list)
    for start, end in whole_sentence_spans(excerpt):
        spans[excerpt[start:end]].append((start, end))
    return spans


@lru_cache(maxsize=128)
def _by_words(excerpt: str) -> dict[tuple[str, ...], list[tuple[Span, list[Quantity]]]]:
    found: dict[tuple[str, ...], list[tuple[Span, list[Quantity]]]] = defaultdict(list)
    for text, spans in _spans(excerpt).items():
        words, figures = _taken_apart(text)
        found[words] += [(span, figures) for span in spans]
    return found


def _taken_apart(sentence: str) -> tuple[tuple[str, ...], list[Quantity]]:
    """The words between its figures, and those figures. Code is taken as it is written."""
    if is_fenced(sentence):
        return (" ".join(sentence.split()),), []
    text = comparable(sentence)
    figures = quantities(text)
    edges = [0, *(edge for each in figures for edge in (each.start, each.end)), len(text)]
    return tuple(text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)), figures


def _is_same_value(one: Quantity, other: Quantity) -> bool:
    # Without a unit it may be a code or a version, and 3.10 is not 3.1.
    is_respelt = not one.unit and one.digits and other.digits and one.digits != other.digits
    return (
        (one.dimension, one.parts) == (other.dimension, other.parts) and not is_respelt and agree(one, other)
    )


class _Setting(NamedTuple):
    introduction: str | None  # the table header or "…:" sentence above it, or itself if it is one
    is_item: bool = False  # of a list, or a table's row
    is_inside: bool = False  # within a list or a table

    def follows(self, introduction: str | None) -> bool:
        """A table's header introduces its rows alone, and not a list after them."""
        return self.introduction == introduction or (not self.introduction and str(introduction)[0] == "|")


def _setting(quote: Quote, sentence: Sentence) -> _Setting:
    excerpt = next(item.excerpt for item in sentence.sources if item.id == quote.evidence_id)
    opens = excerpt.rfind("\n", 0, quote.start) + 1
    above, line = excerpt[:opens].splitlines(), excerpt[opens:]
    own = comparable(excerpt[quote.start : quote.end])
    if line.startswith("|"):
        rows = list(takewhile(lambda each: each.startswith("|"), reversed(above)))
        return _Setting(comparable(rows[-1]), True, True) if rows else _Setting(own)
    if not _ITEM.match(line):
        return _Setting(own if own.endswith(":") else None, is_inside=line[0].isspace())
    lead_in = next((each for each in reversed(above) if each[:1].strip() and not _ITEM.match(each)), "")
    if not comparable(lead_in).endswith(":"):
        return _Setting(None, True, True)
    before = excerpt[: excerpt.rindex(lead_in, 0, opens) + len(lead_in)]
    return _Setting(comparable(before[slice(*whole_sentence_spans(before)[-1])]), True, True)


def version_label(item: Evidence) -> str:
    """The line above a quotation that says which version it is from."""
    return f"{item.product or _('Version')} {item.version}:"


def is_label(text: str, item: Evidence) -> bool:
    """Whether it is exactly the source's title, one of its headings, or its product and version."""
    names = [item.title, item.heading, *item.heading.split(" > ")]
    labels = {*names, *(SECTION_NUMBER.sub("", name) for name in names)}
    if item.version:
        labels.add(version_label(item))
    return comparable(text).strip("*") in {comparable(label).strip("*") for label in labels if label}
