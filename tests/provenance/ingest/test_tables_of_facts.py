import io

import openpyxl
import pytest

from tests.importing import ingest
from tests.provenance.ingest.reading import read_one, sections, write

pytestmark = pytest.mark.django_db

REGIONS = "Region|Data centre|Uptime\nEU|Frankfurt|99,9%\nUS||99,5%"
FACTS = [("EU", "Region: EU; Data centre: Frankfurt; Uptime: 99,9%"), ("US", "Region: US; Uptime: 99,5%")]


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows.split("\n"):
            sheet.append(row.split("|"))
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", REGIONS.replace("|", ";")),
        ("a.tsv", "Our regions\n\n" + REGIONS.replace("|", "\t")),
        ("a.xlsx", workbook(Regions=REGIONS)),
    ],
    ids=["csv", "tsv", "xlsx"],
)
def test_each_row_can_be_read_alone(tmp_path, name, content):
    assert read_one(tmp_path, name, content) == FACTS


def test_rows_and_columns_for_staff_are_held_back(tmp_path):
    rows = "No.,Plan,Seats,Internal notes,Draft\n1,Pro,50,Haggle,\n2,Max,500,,yes"
    assert len(ingest(write(tmp_path, {"a.csv": rows})).omissions) == 2
    assert sections() == [("Pro", "No.: 1; Plan: Pro; Seats: 50")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Customer name,Plan\nAnn Lee,Pro", "people or tickets"),
        ("Name,Reach at\nAnn Lee,ann@example.com", "people or tickets"),
        ("Name,Tel.\nAnn Lee,+44 20 7946 0000", "people or tickets"),
        ("氏名,プラン\n山田,Pro", "people or tickets"),
        ("Ticket #,Description,Priority\n7,My card was charged twice,High", "people or tickets"),
        ("Message,Reply\nMy card was charged twice,Refunded", "pair up"),
        ("EU,99.9%\nUS,99.5%", "No header row"),
        ("Plan,Price\nFree,$0\nPro,$1,200", "Row 3"),
    ],
)
def test_people_tickets_and_unclear_tables_are_refused(tmp_path, rows, cause):
    summary = ingest(write(tmp_path, {"a.csv": rows}))
    assert cause in summary.failures[0][1]
    assert sections() == []


def test_sheets_are_named_and_one_of_people_is_left_out(tmp_path):
    book = workbook(Regions=REGIONS, Buyers="Name|E-mail\nAnn|ann@example.com")
    assert ingest(write(tmp_path, {"a.xlsx": book})).omissions[0][1].startswith("Buyers")
    assert sections() == [(f"Regions > {name}", text) for name, text in FACTS]


def test_working_papers_beside_a_sheet_of_answers_are_not_read(tmp_path):
    assert read_one(tmp_path, "a.xlsx", workbook(Scratch=REGIONS, Help="Q|A\nFree?|No.")) == [
        ("Free?", "No.")
    ]


def test_a_row_that_groups_the_columns_is_not_their_header(tmp_path):
    table = "Place,,Cost\nRegion,City,Price\nEU,Oslo,12\nUS,Ohio,9"
    assert read_one(tmp_path, "a.csv", table)[0] == ("EU", "Region: EU; City: Oslo; Price: 12")
