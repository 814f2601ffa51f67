"""Questions for the test set, pasted from a note, a mail, a Markdown page or a spreadsheet."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from django.db import transaction
from django.utils.translation import gettext as _

from delivery.desk.models import SavedQuestion
from delivery.desk.trials.question_set import MOST_QUESTIONS
from provenance.errors import Refused
from provenance.kinds import Audience
from provenance.models import Source
from provenance.text.characters import fold, storable
from receipts.models import Purpose
from receipts.validation import MAX_QUESTION

# Bullets, tick boxes, numbers and "Q:". The start of "1.5 GB" or "-v" is none.
_LIST_MARKS = re.compile(
    r"^(?:(?:[-*+>–—]\s|#+\s|[•◦▪●○■□☐・①-⑳]|\[[ x]?\]|[(（]?\d{1,3}[.．)）、](?!\d)"
    r"|(?:q|ｑ|question|質問|問) ?\d*\s*[.．:：)）])\s*)+",
    re.IGNORECASE,
)
_ANSWER = re.compile(r"(?:a|ａ|answer|回答|答え?) ?\d*\s*[.．:：)）]", re.IGNORECASE)
_ASKED = re.compile(r"(?:q|ｑ|question|質問|問) ?\d*\s*[.．:：)）]", re.IGNORECASE)
_HEADING = re.compile(r"(?:test |customer )?(?:questions?|query)|質問(?:文|内容)?")
_ADDRESS = re.compile(r"https?://\S+")
_ADDRESS_AFTER_QUESTION = re.compile(r"(?:(?<=[?？。])[\s,;:→=>–—-]*|\s*[,;→]\s*)[(<]?(https?://\S+?)[)>]?$")
_WRAPPED = re.compile(r'(?:"([^"]+)"|“([^”]+)”|「([^」]+)」|\*\*([^*]+)\*\*),?')


@dataclass(frozen=True)
class PastedQuestion:
    question: str
    beside: Sequence[str]  # the rest of its row, which may name the right page


@dataclass
class Added:
    questions: list[SavedQuestion] = field(default_factory=list)
    repeats: int = 0
    unknown_pages: list[str] = field(default_factory=list)


@transaction.atomic
def add_pasted(text: str, purpose: Purpose) -> Added:
    """Adds all of the list or none of it, so that pasting it again after a refusal is safe."""
    pasted, added, pages = list(questions_in(text)), Added(), _pages_by_name()
    if not pasted:
        raise Refused(_("There is no question in that. Put one on each line."))
    alike = SavedQuestion.objects.filter(purpose=purpose, audience=Audience.CUSTOMER, product="", version="")
    known = {_comparable(each) for each in alike.values_list("question", flat=True)}
    room = MOST_QUESTIONS - SavedQuestion.objects.count()
    for each in pasted:
        if _comparable(each.question) in known:
            added.repeats += 1
            continue
        if len(each.question) > MAX_QUESTION:
            raise Refused(_("A question can have %(limit)s characters.") % {"limit": MAX_QUESTION})
        if len(added.questions) >= room:
            raise Refused(_("The test set holds at most %(limit)s questions.") % {"limit": MOST_QUESTIONS})
        known.add(_comparable(each.question))
        saved = SavedQuestion.objects.create(question=each.question, purpose=purpose)
        names = [name for cell in each.beside for name in _ADDRESS.findall(cell) or [cell]]
        saved.pages.set({page for name in names for page in pages.get(_page_name(name), ())})
        added.questions.append(saved)
        added.unknown_pages += [
            name for name in names if _ADDRESS.match(name) and _page_name(name) not in pages
        ]
    return added


def questions_in(text: str) -> Iterator[PastedQuestion]:
    rows = [[" ".join(cell.split()) for cell in row] for row in _rows(storable(text).lstrip("\ufeff"))]
    rows = [row for row in rows if any(map(_has_words, row))]
    column = _question_column(rows[0]) if rows else None
    for row in rows if column is None else rows[1:]:
        cells = row[column : column + 1] if column is not None else row
        worded = [cell for cell in cells if _has_words(cell)]
        if cell := next((each for each in worded if each.endswith(("?", "？"))), next(iter(worded), "")):
            question, beside = cell, [each for each in row if each and each != cell]
            if address := _ADDRESS_AFTER_QUESTION.search(question):
                question, beside = question[: address.start()], [address[1], *beside]
            if _has_words(question := _unwrapped(_LIST_MARKS.sub("", _unwrapped(question)))):
                yield PastedQuestion(question, beside)


def _rows(text: str) -> list[list[str]]:
    """A comma parts cells only under a row of headings, because questions have commas of their own."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if any("\t" in _LIST_MARKS.sub("", line) for line in lines):
        return _cells(text, "\t")
    if lines and "," in lines[0] and _question_column(_cells(lines[0], ",")[0]) is not None:
        return _cells(text, ",")
    if any(map(_ASKED.match, lines)) and any(map(_ANSWER.match, lines)):
        lines = list(filter(_ASKED.match, lines))
    return [line.strip("|").split("|") if line.startswith("|") else [line] for line in lines]


def _cells(text: str, delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
    except csv.Error:  # the quotation marks are the questions' own
        return [line.split(delimiter) for line in text.splitlines()]


def _question_column(row: Sequence[str]) -> int | None:
    return next(
        (place for place, cell in enumerate(row) if _HEADING.fullmatch(fold(cell).strip(" #*:"))), None
    )


def _has_words(cell: str) -> bool:
    return any(map(str.isalpha, _ADDRESS.sub("", _LIST_MARKS.sub("", cell))))


def _unwrapped(text: str) -> str:
    wrapped = _WRAPPED.fullmatch(text.strip())
    return ("".join(filter(None, wrapped.groups())) if wrapped else text).strip()


def _comparable(question: str) -> str:
    return " ".join(fold(question).split()).rstrip("?.。 ")


def _pages_by_name() -> dict[str, set[int]]:
    pages = defaultdict(set)
    live = Source.objects.filter(role=Source.Role.DOCUMENT, withdrawn_at=None, erased_at=None)
    for pk, *names in live.values_list("pk", "url", "title"):
        for name in filter(None, names):
            pages[_page_name(name)].add(pk)
    return pages


def _page_name(name: str) -> str:
    """An address as it is copied from a browser, or a title."""
    return fold(unquote(re.sub(r"^https?://([^#]*).*", r"\1", name))).rstrip("/,;")
