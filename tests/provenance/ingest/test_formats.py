import io
import json
from datetime import datetime

import openpyxl
import pytest
from openpyxl.styles import Font
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from provenance.models import Passage, Source
from tests.importing import ingest
from tests.provenance.ingest.reading import read_one, sections, write, zipped

pytestmark = pytest.mark.django_db


def pdf_of(*pages):
    """A page is a list of `(x, y, text)`, drawn in that order."""

    def entry(**values):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in values.items()})

    pdf, file = PdfWriter(), io.BytesIO()
    for lines in pages:
        page, content = pdf.add_blank_page(600, 800), ContentStream(None, pdf)
        font = entry(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        fixed = entry(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Courier"))
        page[NameObject("/Resources")] = entry(Font=entry(F=font, C=fixed))
        content.set_data(
            " ".join(
                f"BT /{'C' if text[0] == '$' else 'F'} 10 Tf {x} {y} Td ({text}) Tj ET"
                for x, y, text in lines
            ).encode()
        )
        page.replace_contents(content)
    pdf.write(file)
    return file.getvalue()


def drawn_row_by_row(*rows):
    return [
        (50 + 260 * column, 700 - 13 * row, text)
        for row, cells in enumerate(rows)
        for column, text in enumerate(cells)
    ]


def workbook_of(rows, arrange):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    arrange(book.active)
    book.save(file)
    return file.getvalue()


def test_a_pdf_is_cited_by_page_and_a_sentence_runs_over_the_break(tmp_path):
    texts = ["A closed account is kept for", "ninety days.", "Third page."]
    pages = [
        [(50, 780, "Handbook"), (50, 100 if not n else 700, text), (50, 20, f"Page {n + 1}")]
        for n, text in enumerate(texts)
    ]
    assert read_one(tmp_path, "a.pdf", pdf_of(*pages)) == [
        ("p. 1", "A closed account is kept for ninety days."),
        ("p. 3", "Third page."),
    ]
    assert [each.fragment for each in Passage.objects.order_by("position")] == ["page=1", "page=3"]


def test_a_pdf_is_read_column_by_column_and_its_tables_row_by_row(tmp_path):
    left = [
        "The pump must be oiled by a trained",
        "member of the staff at least once in",
        "each calendar year.",
    ]
    right = [
        "The belt must be changed whenever it",
        "has run for two thousand hours or it",
        "shows any cracks.",
    ]
    table = drawn_row_by_row(["Plan", "Seats"], ["Free", "3"], ["Pro", "50"])
    assert read_one(
        tmp_path,
        "a.pdf",
        pdf_of(
            drawn_row_by_row(*zip(left, right, strict=True)), [(x, y - 200, text) for x, y, text in table]
        ),
    ) == [
        ("p. 1", f"{' '.join(left)}\n\n{' '.join(right)}"),
        ("p. 2", "| Plan | Seats |\n|---|---|\n| Free | 3 |\n| Pro | 50 |"),
    ]


def test_a_procedure_over_a_page_break_leaves_what_follows_on_its_own_page(tmp_path):
    pages = (
        [(50, 700, "1. Open it.")],
        [(50, 600, "Wait for the lamp."), (50, 500, "2. Shut it."), (50, 400, "Done.")],
    )
    assert read_one(tmp_path, "a.pdf", pdf_of(*pages))[-1] == ("p. 2", "Done.")


def test_code_in_a_pdf_keeps_its_lines(tmp_path):
    words = "To begin with, type both of these commands into a terminal:"
    page = drawn_row_by_row([words], ["$ make install"], ["$ lantern init"])
    assert read_one(tmp_path, "a.pdf", pdf_of(page)) == [
        ("p. 1", f"{words}\n\n```\n$ make install\n$ lantern init\n```")
    ]


def test_word_keeps_headings_and_tables_and_not_hidden_text(tmp_path):
    def words(text, style="", look=""):
        return f"<w:p><w:pPr>{style}</w:pPr><w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r></w:p>"

    rows = "".join(
        f"<w:tr><w:tc>{words(one)}</w:tc><w:tc>{words(other)}</w:tc></w:tr>"
        for one, other in [("Part", "Years"), ("Lid", "2")]
    )
    body = (
        words("Warranty", '<w:pStyle w:val="Heading1"/>')
        + words("Unseen", look="<w:vanish/>")
        + f"<w:tbl>{rows}</w:tbl>"
    )
    names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    file = zipped({"word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>"})
    assert read_one(tmp_path, "a.docx", file) == [("Warranty", "| Part | Years |\n|---|---|\n| Lid | 2 |")]


def test_a_notebook_is_read_with_what_it_printed(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["# Sums\n", "Add:"]},
        {"cell_type": "code", "source": "1 + 1", "outputs": [{"data": {"text/plain": ["2"]}}]},
    ]
    assert read_one(tmp_path, "a.ipynb", json.dumps({"cells": cells})) == [
        ("Sums", "Add:\n\n```\n1 + 1\n```\n\n```\n2\n```")
    ]


def test_openapi_has_a_section_for_each_operation(tmp_path):
    spec = """
openapi: 3.1.0
info: {title: Pets}
paths:
  /pets:
    get:
      summary: List pets
      parameters: [{name: limit, in: query, schema: {type: integer, default: 20}}]
    post:
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
    delete: {summary: Purge, x-internal: true}
components: {schemas: {Pet: {required: [mate], properties: {mate: {$ref: '#/components/schemas/Pet'}}}}}
"""
    (listing, of_listing), (adding, of_adding) = read_one(tmp_path, "api.yaml", spec)
    assert (listing, adding) == ("Pets > List pets `GET /pets`", "Pets > `POST /pets`")
    assert "| `limit` | query | integer | no | Default: 20. |" in of_listing
    assert "| `mate` | body |  | yes |" in of_adding


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.995, "0.0%", "99.5%"),
        (12.5, '"$"#,##0.00', "$12.50"),
        (1234.5, "#,##0円", "1,235円"),
        (-5, "[$€-407]#,##0_);[Red]\\([$€-407]#,##0\\)", "(€5)"),
        (42, "00000", "00042"),
        (600001, "000-0000", "060-0001"),
        (600001, "[<=999]000;[<=9999]000\\-00;000\\-0000", "060-0001"),
        (2025550123, "[<=9999999]###-####;(###) ###-####", "(202) 555-0123"),
        (1.5, "# ?/?", "1.5"),
        (0.1 + 0.2, "General", "0.3"),
        (datetime.fromisoformat("2027-04-05"), 'yyyy"年"m"月"d"日"', "2027年4月5日"),
        (datetime.fromisoformat("2027-04-05 14:30"), "mmm d, h:mm AM/PM", "Apr 5, 2:30 PM"),
        (datetime.fromisoformat("2027-04-05"), "mm-dd-yy", "2027-04-05"),
    ],
)
def test_a_cell_reads_as_it_is_shown(tmp_path, value, code, shown):
    book = workbook_of(
        [["Q", "A"], ["When?", value]], lambda sheet: setattr(sheet["B2"], "number_format", code)
    )
    assert read_one(tmp_path, "a.xlsx", book) == [("When?", shown)]


def test_hidden_and_struck_out_rows_are_left_out_and_named(tmp_path):
    def arrange(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet["A4"].font = Font(strike=True)

    book = workbook_of([["Q", "A"], ["One?", "1"], ["Two?", "2"], ["Three?", "3"]], arrange)
    assert ingest(write(tmp_path, {"a.xlsx": book})).omissions[0][1].endswith("3, 4")
    assert sections() == [("One?", "1")]


def test_a_bilingual_table_is_read_in_both_languages(tmp_path):
    rows = "Question (EN),質問,回答,Answer (EN)\nFree?,無料ですか？,はい。,Yes."
    assert read_one(tmp_path, "a.csv", rows) == [("Free?", "Yes."), ("無料ですか？", "はい。")]


def test_a_help_desks_articles_are_cited_at_their_own_urls(tmp_path):
    rows = "Title,Body,URL,Status\nRefunds,<p>In 5 days.</p>,https://help.example.com/1,published\nNew,Soon.,,Draft"
    assert read_one(tmp_path, "a.csv", rows) == [("", "In 5 days.")]
    assert Source.objects.values_list("title", "url").get() == ("Refunds", "https://help.example.com/1")


def test_a_zip_file_is_followed_like_a_folder(tmp_path):
    notion = zipped({f"Export/Billing {'a' * 32}.md": "<aside>\nPay monthly.\n</aside>"})
    confluence = (
        '<title>Space : Setup</title><div id="breadcrumbs">Up</div><div id="main-content">Plug it in.</div>'
    )
    ingest(write(tmp_path, {"a.zip": zipped({"Part-1.zip": notion, "space/setup.html": confluence})}))
    assert sections() == [("", "Note: Pay monthly."), ("", "Plug it in.")]
    assert Source.objects.order_by("key")[0].title == "Billing"
    summary = ingest(write(tmp_path, {"a.zip": zipped({"Part-1.zip": notion})}))
    assert (summary.unchanged, summary.gone) == (1, 1)
    summary = ingest(write(tmp_path, {"a.zip": b"junk"}))
    assert (summary.failed, summary.gone) == (1, 0)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.md": "x" * 2001}, "larger than"),
        (dict.fromkeys("abcd", "x"), "more than 3 files"),
        ({"b.zip": zipped({"c.zip": zipped({"a.md": "x"})})}, "no deeper"),
        ({"../a.md": "x"}, "leads outside"),
    ],
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, files, cause):
    monkeypatch.setattr("provenance.ingest.archives.MAX_UNPACKED_BYTES", 2000)
    monkeypatch.setattr("provenance.ingest.archives.MAX_FILES", 3)
    summary = ingest(write(tmp_path, {"a.zip": zipped(files)}))
    assert cause in summary.failures[0][1]
    assert summary.stored == 0
