"""The check with no model: a sentence passes only as its source's own, with its figures compared by value."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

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
    verdicts = []
    quoted: list[Quote] = []
    for sentence in sentences:
        copies = _copies(sentence)
        if quote := next((each for each in copies if _keeps_its_place(each, sentence, quoted)), None):
            quoted.append(quote)
            verdicts.append(supported(sentence, [quote]))
        elif any(is_label(sentence.text, item) for item in sentence.sources):
            verdicts.append(Verdict(sentence.text, Support.NOT_A_CLAIM))
        elif copies:
            verdicts.append(held(sentence, _("It is quoted without the line that introduces it.")))
        else:
            verdicts.append(held(sentence, veto(sentence.text, sentence.sources) or why_held))
    return Judgement(verdicts)


def _copies(sentence: Sentence) -> list[Quote]:
    """To the letter if there are any, which spares reading every figure of every excerpt."""
    official_first = sorted(sentence.sources, key=lambda item: not item.is_official)
    units = [(item, span) for item in official_first for span in _spans(item.excerpt)]
    for is_same in (str.__eq__, _says_the_same):
        found = [
            Quote(item.id, start, end)
            for item, (start, end) in units
            if is_same(sentence.text, item.excerpt[start:end])
        ]
        if found:
            return found
    return []


def _says_the_same(ours: str, theirs: str) -> bool:
    if is_fenced(ours) or is_fenced(theirs):
        return ours.split() == theirs.split()
    (words, figures), (their_words, their_figures) = _taken_apart(ours), _taken_apart(theirs)
    return words == their_words and all(map(_is_same_value, figures, their_figures))


@lru_cache(maxsize=4096)
def _taken_apart(sentence: str) -> tuple[list[str], list[Quantity]]:
    """The words between its figures, and those figures."""
    text = comparable(sentence)
    figures = quantities(text)
    edges = [0, *(edge for each in figures for edge in (each.start, each.end)), len(text)]
    return [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)], figures


def _is_same_value(one: Quantity, other: Quantity) -> bool:
    # Without a unit it may be a code or a version, and 3.10 is not 3.1.
    is_respelt = not one.unit and one.digits and other.digits and one.digits != other.digits
    return (
        (one.dimension, one.parts) == (other.dimension, other.parts) and not is_respelt and agree(one, other)
    )


def _keeps_its_place(quote: Quote, sentence: Sentence, earlier: Sequence[Quote]) -> bool:
    """ "PDF" under "These are not supported:" says the opposite alone, and so may a row with no header."""
    excerpt = next(item.excerpt for item in sentence.sources if item.id == quote.evidence_id)
    needed = _introduction(excerpt, quote.start)
    return needed is None or any(
        each.evidence_id == quote.evidence_id and excerpt[each.start : each.end] == needed for each in earlier
    )


def _introduction(excerpt: str, start: int) -> str | None:
    """A row's header, or the sentence whose colon opens an item's list."""
    opens = excerpt.rfind("\n", 0, start) + 1
    above, line = excerpt[:opens].splitlines(), excerpt[opens:]
    if line.startswith("|"):
        rows = list(takewhile(lambda each: each.startswith("|"), reversed(above)))
        return rows[-1].strip() if rows else None
    if not _ITEM.match(line):
        return None
    lead_in = next((each for each in reversed(above) if each[:1].strip() and not _ITEM.match(each)), "")
    if not comparable(lead_in).endswith(":"):
        return None
    end = excerpt.rindex(lead_in, 0, start) + len(lead_in)
    return next((excerpt[a:b] for a, b in reversed(_spans(excerpt)) if b <= end), None)


def is_label(text: str, item: Evidence) -> bool:
    """Whether it is exactly the source's title, one of its headings, or its product and version."""
    names = [item.title, item.heading, *item.heading.split(" > ")]
    labels = {*names, *(SECTION_NUMBER.sub("", name) for name in names)}
    if item.version:
        labels.add(f"{item.product or _('Version')} {item.version}:")
    return comparable(text) in {comparable(label) for label in labels if label}


@lru_cache(maxsize=64)
def _spans(excerpt: str) -> list[Span]:
    return whole_sentence_spans(excerpt)
