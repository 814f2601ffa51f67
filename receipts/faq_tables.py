"""Approving a table of questions and answers as FAQs. A bad row is named, and the others are still taken."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers import MAX_DOCUMENT_BYTES, suffix_of
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.decoding import decode
from provenance.ingest.readers.held_rows import reasons_to_hold
from provenance.ingest.readers.people import require_no_people
from provenance.ingest.readers.publication import end_in, why_not_today
from provenance.ingest.readers.tables import Columns, answer_table, as_markdown, columns_of, no_columns
from provenance.ingest.readers.workbooks import sheets_of
from provenance.kinds import Audience
from provenance.models import Capture, Source
from provenance.text.characters import sha256, storable
from provenance.text.question_terms import is_asking
from provenance.tombstones import keyed, with_keyed
from receipts.excerpts import MAX_EXCERPT
from receipts.faqs import FIRST_REVIEW, IMPORTED, approve_faq, withdraw_faq
from receipts.models import Faq, Purpose, Wording
from receipts.teaching.sameness import key_of

MOST_ROWS = 20_000
LONGEST_QUESTION = 4_000

_Titles = dict[str, set[int]]  # the ids of FAQs, by the key of a question that they were imported with


@dataclass
class Imported:
    added: list[Faq] = field(default_factory=list)
    updated: list[Faq] = field(default_factory=list)
    unchanged: int = 0
    left_out: list[str] = field(default_factory=list)  # on purpose, such as a draft
    problems: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {"added": len(self.added), "updated": len(self.updated), "unchanged": self.unchanged}
        return _("FAQs added: %(added)d. Updated: %(updated)d. Unchanged: %(unchanged)d.") % counts


@dataclass(frozen=True)
class _Row:
    place: str
    wordings: list[str]
    answer: str
    review_on: date
    why_held: str  # empty if it is published

    def named(self, remark: str) -> str:
        return f"{self.place} ({(self.wordings or [' '.join(self.answer.split())])[0][:60]}): {remark}"


def import_faqs(name: str, data: bytes, *, by: User | None = None) -> Imported:
    """If an FAQ for customers already has a row's question, the row updates that FAQ."""
    report = Imported()
    rows = list(_rows(name, data, report))
    if not (rows or report.left_out):
        raise Refused(_("It has no rows under its header."))
    held, rows = [row for row in rows if row.why_held], [row for row in rows if not row.why_held]
    if len(rows) > MOST_ROWS:
        raise Refused(_("It has more than %d rows.") % MOST_ROWS)
    answers = defaultdict(set)
    for row in filter(lambda row: row.answer, rows):
        for wording in row.wordings:
            answers[key_of(wording)].add(row.answer)
    titles, erased = _imported_titles(), _erased_answers()
    for row in rows:
        if problem := _problem(row, answers):
            report.problems.append(row.named(problem))
        elif keyed(sha256(row.answer)) in erased:
            report.left_out.append(row.named(_("An FAQ with this answer was erased.")))
        else:
            _approve(row, titles, report, by)
    if held:
        _leave_out(held, rows, titles, report)
    return report


def _tables(name: str, data: bytes, report: Imported) -> Iterator[tuple[str, dict[int, list[str]], Columns]]:
    """Each sheet's title, its rows by their numbers, and its columns."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise Refused(_("It is larger than %d MB.") % (MAX_DOCUMENT_BYTES // 1_000_000))
    if suffix_of(name) in (".csv", ".tsv", ".txt"):
        if (table := answer_table(decode(data))) is None:
            raise no_columns()
        yield "", dict(enumerate(table[0], 1)), table[1]
    elif suffix_of(name) in (".xlsx", ".xlsm"):
        sheets = sheets_of(data, ReadingContext(left_out=report.left_out))
        found = {title: columns_of([*rows.values()]) for title, rows in sheets.items()}
        if not any(found.values()):
            raise no_columns()
        report.left_out += [f"{title}: {no_columns()}" for title in sheets if not found[title]]
        yield from ((title, sheets[title], columns) for title, columns in found.items() if columns)
    else:
        raise Refused(_("Save it as CSV, TSV or Excel (.xlsx)."))


def _rows(name: str, data: bytes, report: Imported) -> Iterator[_Row]:
    for title, numbered, columns in _tables(name, data, report):
        rows, first = [*numbered.values()], columns.first_row
        header, texts = rows[first - 1] if first else [], {each for pair in columns.pairs for each in pair}
        if header:
            require_no_people(rows, first - 1, texts)
        reasons = reasons_to_hold(title, rows, first, [True] * len(rows[first:]), texts)
        for (number, cells), reason in zip([*numbered.items()][first:], reasons, strict=True):
            others = {
                name: cell.strip()
                for at, (name, cell) in enumerate(zip(header, cells, strict=False))
                if at not in texts
            }
            review_on = timezone.localdate() + FIRST_REVIEW
            if end := end_in(others):
                review_on = min(review_on, timezone.localdate(end - timedelta(seconds=1)))
            for pair in columns.pairs if cells != header else ():
                question, answer = (storable("".join(cells[at : at + 1])).strip() for at in pair)
                place = f"{title} {_('Row %d') % number}".strip()
                if question or answer:
                    why_held = reason or why_not_today(others)
                    yield _Row(place, _wordings(question), as_markdown(answer), review_on, why_held)


def _wordings(cell: str) -> list[str]:
    """Each line is a wording if every line is a question. Otherwise the whole cell is one wording."""
    lines = [" ".join(line.split()) for line in cell.splitlines() if line.strip()]
    return lines if all(map(is_asking, lines)) else [" ".join(lines)]


def _problem(row: _Row, answers: dict[str, set[str]]) -> str:
    if not row.wordings:
        return _("It has no question.")
    if not row.answer:
        return _("It has no answer.")
    if len(row.answer) > MAX_EXCERPT or len("\n".join(row.wordings)) > LONGEST_QUESTION:
        return _("A question or an answer can have %d characters.") % MAX_EXCERPT
    if any(len(answers[key_of(wording)]) > 1 for wording in row.wordings):
        return _("Another row gives this question another answer.")
    return ""


def _erased_answers() -> set[str]:
    """The keyed hashes of answers that were erased on purpose, and that no FAQ has now."""
    erased = Capture.objects.filter(source__role=Source.Role.FAQ, erased_at__isnull=False)
    if days := settings.COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS:
        # No cause is stored. Retention takes only a replaced capture, and only once it is this old.
        replaced = erased.exclude(source__current=F("pk"))
        expired = replaced.filter(last_seen_at__lt=F("erased_at") - timedelta(days=days))
        erased = erased.exclude(pk__in=expired)
    hashes = set(erased.values_list("sha256", flat=True))
    return hashes - with_keyed(Faq.objects.values_list("record__current__sha256", flat=True))


def _imported_titles() -> _Titles:
    """Staff may have reworded a question since. The capture's title has it as it was imported."""
    titles = defaultdict(set)
    imported = Capture.objects.filter(source__faq__isnull=False, method=IMPORTED, erased_at=None)
    for title, faq_id in imported.values_list("title", "source__faq"):
        titles[key_of(title)].add(faq_id)
    return titles


def _faqs_for(row: _Row, titles: _Titles) -> list[Faq]:
    """The FAQs for customers that have the row's question, or were imported with it. The newest is first."""
    keys = {key_of(wording) for wording in row.wordings}
    worded = Wording.objects.of_faqs().filter(key__in=keys).values_list("source__faq", flat=True)
    ids = set(worded).union(*(titles.get(key, ()) for key in keys))
    return list(Faq.objects.filter(pk__in=ids, audience=Audience.CUSTOMER).order_by("-pk"))


def _was_imported(faq: Faq) -> bool:
    return Capture.objects.filter(source=faq.record_id, method=IMPORTED).exists()


@transaction.atomic
def _approve(row: _Row, titles: _Titles, report: Imported, by: User | None) -> None:
    purposes = list(Purpose.objects.order_by("pk").select_for_update(no_key=True))  # two imports take turns
    keys = {key_of(wording): wording for wording in row.wordings}
    if (faq := max(_faqs_for(row, titles), key=_was_imported, default=None)) is None:
        faq = Faq.objects.create(
            question="\n".join(keys.values()), answer=row.answer, review_on=row.review_on
        )
        faq.purposes.set(purposes)
        report.added.append(faq)
    else:
        new = [wording for key, wording in keys.items() if key not in map(key_of, faq.wordings)]
        is_back = faq.record and faq.record.withdrawn_at
        is_edited = faq.answer != row.answer and _has_staffs_answer(faq)
        # The row vouches neither for staff's answer nor for sources that may have changed meanwhile.
        if is_back and (is_edited or faq.sources.exists()):
            report.left_out.append(row.named(_("Its FAQ stays suspended until staff save it.")))
            return
        if is_edited and _once_had(faq, row.answer):  # An old file must not undo their edit.
            report.left_out.append(row.named(_("Staff have changed this answer since. Theirs stays.")))
            return
        if faq.answer == row.answer and not is_back and (not new or faq.state == Faq.State.SUSPENDED):
            report.unchanged += 1
            return
        faq.question, faq.answer, faq.review_on = "\n".join([*faq.wordings, *new]), row.answer, row.review_on
        report.updated.append(faq)
    approve_faq(faq, by=by, method=IMPORTED)


def _leave_out(held: list[_Row], published: list[_Row], titles: _Titles, report: Imported) -> None:
    """Withdraws the FAQs of the held rows, unless a published row has their question, even a faulty one."""
    staying = {faq.pk for row in published for faq in _faqs_for(row, titles)}
    for row in held:
        remarks = [row.why_held]
        for faq in _faqs_for(row, titles):
            is_the_rows = faq.answer == row.answer or _was_imported(faq)
            if is_the_rows and faq.pk not in staying and faq.record and withdraw_faq(faq.record):
                report.updated.append(faq)
                remarks.append(_("Its FAQ is now suspended."))
        report.left_out.append(row.named(" ".join(remarks)))


def _has_staffs_answer(faq: Faq) -> bool:
    return bool(faq.record and faq.record.current and faq.record.current.method != IMPORTED)


def _once_had(faq: Faq, answer: str) -> bool:
    return Capture.objects.filter(source=faq.record_id, sha256__in=with_keyed([sha256(answer)])).exists()
