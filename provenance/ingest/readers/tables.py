"""Tables of questions and answers, or titles and bodies. Other columns, such as staff notes, are left out."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document
from provenance.ingest.readers.facts import HEADER_WITHIN, as_answers, header_of, regularity
from provenance.ingest.readers.held_rows import Rows, reasons_to_hold
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.inline import one_line, paragraph, without_invisibles
from provenance.ingest.readers.markdown import markdown_nodes
from provenance.ingest.readers.people import require_no_people
from provenance.ingest.readers.publication import end_in, start_in, why_not_today, why_withheld
from provenance.ingest.readers.tree import Heading, Labelled, Node
from provenance.text.characters import fold
from provenance.text.links import without_links

MAX_ROWS = 100_000

_QUESTION = re.compile(
    r"(?:faq|customer)?(?:questions?|q)(?:text|title)?|(?:よくある)?ご?質問(?:内容|文|事項)?|問い?|お?問い?合わ?せ(?:内容)?"
)
_ANSWER = re.compile(r"(?:faq)?(?:answers?|a|response|reply)(?:text|body)?|ご?[回解]答(?:内容|文|例)?|答え?")
_TITLE = re.compile(r"(?:article|page)?(?:title|subject|headline)|(?:記事)?(?:タイトル|件名|題名|見出し)")
_BODY = re.compile(r"(?:article|html)?(?:body|content|text)(?:html|text)?|(?:記事)?(?:本文|内容)")
_LANGUAGE = re.compile(
    r"^(?:en|ja|jp)[\W_]+|[\W_]+(?:en|ja|jp)(?:[-_](?:us|gb|jp))?$|english|japanese|英語|日本語"
)
_ADDRESS = re.compile(r"(?:article|html|public|page)?(?:url|permalink)")
_CATEGORY = re.compile(r"category|topic|section|カテゴリー?|分類")
HTML = re.compile(r"</(?:p|div|li|a|b|strong|h[1-6]|td|pre)>|<br\s*/?>", re.I)


@dataclass(frozen=True)
class Columns:
    first_row: int
    pairs: list[tuple[int, int]]  # a question and its answer, in each language
    names: Sequence[str] = ()
    are_articles: bool = False

    def cell(self, row: Sequence[str], name: re.Pattern[str] | str) -> str:
        return next(
            (cell.strip() for cell, own in zip(row, self.names, strict=False) if re.fullmatch(name, own)), ""
        )


def read_csv(text: str, context: ReadingContext) -> Document:
    if table := answer_table(text):
        document = Document(text, [], "csv")
        own = add_entries(document, *table, context)
        document.original = as_csv(own) if document.articles else text
        return document
    delimiter = max(",\t;|", key=lambda each: regularity(csv_rows(text, each)))
    rows = csv_rows(text, delimiter)
    _require_usable_csv(text, delimiter, rows, Columns(_header_of_facts(rows) + 1, []))
    document = Document(text, [], "csv")
    add_facts(document, rows, context)
    return document


def answer_table(text: str) -> tuple[list[list[str]], Columns] | None:
    for find in (_named_columns, _unnamed_columns):
        for delimiter in ",\t;|":
            # The separator is the one under which the table has its two columns.
            rows = csv_rows(text, delimiter)
            if columns := find(rows):
                _require_usable_csv(text, delimiter, rows, columns)
                return rows, columns
    return None


def as_markdown(cell: str) -> str:
    """A cell's text as Markdown. Help desks export their answers as HTML."""
    if HTML.search(cell):
        return Document(cell, html_nodes(cell, ReadingContext()), "").readable
    return "\n".join(line.rstrip() for line in without_invisibles(cell).splitlines())


def as_csv(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def add_facts(document: Document, rows: Rows, context: ReadingContext, title: str = "") -> None:
    start = _header_of_facts(rows)
    answers = as_answers(rows, start, context)
    if columns := _named_columns(answers):
        # Each row is judged by its own cells, which follow its question and answer.
        own = [*rows[:start], *(row[2:] for row in answers)]
        reasons = reasons_to_hold(title, own, start + 1, starts=[bool(row[0]) for row in answers[1:]])
        _add_rows(document, answers, columns, reasons, context)


def _header_of_facts(rows: Rows) -> int:
    if (start := header_of(rows)) is None:
        raise Refused(_("No header row names two or more columns, with rows under it."))
    return start


def columns_of(rows: Rows) -> Columns | None:
    return _named_columns(rows) or _unnamed_columns(rows)


def no_columns() -> Refused:
    return Refused(
        _(
            'No header row names "Question" and "Answer" columns, or "Title" and "Body" '
            "(質問 and 回答, or タイトル and 本文)."
        )
    )


def csv_rows(text: str, delimiter: str) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return list(_csv_reader(text, delimiter, strict=False))


def _csv_reader(text: str, delimiter: str, *, strict: bool) -> Any:
    lines = io.StringIO(text.replace("\x00", "").rstrip("\x1a"), newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _require_usable_csv(text: str, delimiter: str, rows: Rows, columns: Columns) -> None:
    if columns.first_row:  # checked first, because only this refusal withdraws an earlier import of the file
        require_no_people(rows, columns.first_row - 1, {column for pair in columns.pairs for column in pair})
    require_sound_csv(text, delimiter, rows, columns.first_row)


def require_sound_csv(text: str, delimiter: str, rows: Rows, first_row: int) -> None:
    """A stray separator or quotation mark would silently cut an answer short, or run two rows together."""
    width = len(rows[max(first_row - 1, 0)])
    for number, row in enumerate(rows[first_row:], start=first_row + 1):
        if any(cell.strip() for cell in row[width:]):
            reason = _(
                "Row %(row)d has more cells than the header. Put quotes around text that holds %(mark)r."
            )
            raise Refused(reason % {"row": number, "mark": delimiter})
    sound = 0
    try:
        for _row in _csv_reader(re.sub(r'" +', '"', text), delimiter, strict=True):
            sound += 1
    except csv.Error:
        raise Refused(_("Row %d has a quotation mark that is not closed properly.") % (sound + 1)) from None


def _named_columns(rows: Rows) -> Columns | None:
    for number, row in enumerate(rows[:HEADER_WITHIN]):
        names = [re.sub(r"\(.*\)|[\W_]", "", _LANGUAGE.sub("", fold(cell[:100]))) for cell in row]
        questions, answers, titles, bodies = (
            [column for column, name in enumerate(names) if pattern.fullmatch(name)]
            for pattern in (_QUESTION, _ANSWER, _TITLE, _BODY)
        )
        firsts, seconds = (questions or titles, answers) if answers else (titles or questions, bodies)
        if firsts and seconds:
            if len(firsts) != len(seconds):
                require_no_people(rows, number, [*firsts, *seconds])
                raise Refused(
                    _("Its question and answer columns do not pair up. Give each question one answer column.")
                )
            pairs = [(first, _partner(first, firsts, seconds, row)) for first in firsts]
            return Columns(number + 1, pairs, names, are_articles=not answers)
    return None


def _partner(first: int, firsts: list[int], seconds: list[int], header: Sequence[str]) -> int:
    """The answer column in the same language, or else in the same order."""

    def language(column: int) -> tuple[bool, list[str]]:
        name = fold(header[column])
        return name.isascii(), re.findall(r"(?<![a-z])(?:en|ja|jp)|英語|日本語", name)

    alike = [each for each in seconds if language(each) == language(first)]
    return alike[0] if len(alike) == 1 else seconds[firsts.index(first)]


def _unnamed_columns(rows: Rows) -> Columns | None:
    """With no header, a table is accepted only if it has two columns and the first holds questions."""
    filled = [row for row in rows if any(row)]
    asks = [row for row in filled if len(row) > 1 and row[0].strip().endswith(("?", "？", "か。", "か"))]
    is_pair = filled and asks[:1] == filled[:1] and not any(any(row[2:]) for row in filled)
    if is_pair and 2 * len(asks) > len(filled) and rows[0]:
        return Columns(rows.index(filled[0]), [(0, 1)])
    return None


def add_entries(
    document: Document, rows: Rows, columns: Columns, context: ReadingContext, title: str = ""
) -> Rows:
    """Returns the rows to store with the file. A row with a URL is stored apart, so that it can be erased."""
    texts = {column for pair in columns.pairs for column in pair}
    if columns.first_row:
        require_no_people(rows, columns.first_row - 1, texts)
    starts = [
        any("".join(row[first : first + 1]).strip() for first, _second in columns.pairs)
        for row in rows[columns.first_row :]
    ]
    reasons = reasons_to_hold(title, rows, columns.first_row, starts, texts)
    return _add_rows(document, rows, columns, reasons, context)


def _add_rows(
    document: Document, rows: Rows, columns: Columns, reasons: list[str], context: ReadingContext
) -> Rows:
    if len(rows) > MAX_ROWS:
        raise Refused(_("It has more than %d rows.") % MAX_ROWS)
    header = rows[columns.first_row - 1] if columns.first_row else None
    elsewhere: set[int] = set()
    for pair in columns.pairs:
        article: Document | None = None
        nodes: list[Node] = []
        category, withheld, asked = "", "", ""
        for number, reason in enumerate(reasons, start=columns.first_row):
            row = rows[number]
            question, answer = (row[column].strip() if column < len(row) else "" for column in pair)
            if row == header or not (question or answer):
                continue
            settings = {
                name: cell.strip()
                for column, (name, cell) in enumerate(zip(header or (), row, strict=False))
                if column not in pair
            }
            url = columns.cell(row, _ADDRESS) if columns.are_articles and len(columns.pairs) == 1 else ""
            body = _body(answer, ReadingContext(url or context.url), columns.are_articles)
            # A row with no question continues the answer above, and is withheld if that is.
            withheld = reason or why_not_today(settings) or ("" if question or url else withheld)
            end, asked = end_in(settings), question or asked
            if url and context.project:  # a fetched table may not claim addresses for its rows
                # Tables have their own rules, so drop the fields that front matter's rules would act on.
                kept = {name: cell for name, cell in settings.items() if not why_withheld({name: cell})}
                article = Document(
                    answer, body, document.method, one_line(question), settings=kept, withheld=withheld
                )
                document.articles.append((url, article))
                elsewhere.add(number)
                continue
            article = None if question else article
            if article:
                elsewhere.add(number)
            document.is_dated |= bool(end or start_in(settings))
            if withheld:
                context.report(f"{asked[:100]}: {withheld}")
                continue
            if article:
                article.nodes += body
                article.original += f"\n\n{answer}"
                continue
            if end:
                document.ends[without_links(one_line(asked))] = end
            # A merged cell is filled only in its first row.
            if columns.cell(row, _CATEGORY) not in ("", category):
                nodes.append(Heading(2, category := columns.cell(row, _CATEGORY)))
            if not question and nodes and isinstance(nodes[-1], Labelled):  # the answer above goes on
                nodes[-1].nodes += body
            else:
                nodes.append(Labelled(question, body))
        document.nodes.append(Labelled("", nodes))
    return [row for number, row in enumerate(rows) if number not in elsewhere]


def _body(text: str, context: ReadingContext, is_article: bool) -> list[Node]:
    if HTML.search(text):
        return html_nodes(text, context)
    return markdown_nodes(text, context) if is_article else paragraph(*text.splitlines())
