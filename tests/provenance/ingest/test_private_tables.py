"""Ordinary tables are read whole. What is for staff, or about people, is not."""

import json

import pytest

from tests.importing import ingest
from tests.provenance.ingest.reading import read_one, sections, write
from tests.provenance.ingest.test_tables_of_facts import workbook
from tests.support import run
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db

HELP = "https://help.example.com/"


@pytest.mark.parametrize(
    "rows",
    [
        "Plan,Groups,Storage\nFree,3,1 GB\nPro,50,1 TB",
        "Role,Access,Limit\nViewer,Read only,10\nEditor,Read and write,5",
        "Plan,Users,Agents,Private projects,Price per agent\nFree,3,1,No,$0\nPro,10,5,Yes,$20",
        "Plan,Email,Phone\nFree,Yes,No\nPro,Yes,Yes",
        "Region,Status\nEU,Live\nAsia,Scheduled for May",
        "Feature,Plans\nSSO,Team only",
        "Office,Phone,Hours\nLeeds,+44 113 496 0000,9-5\nYork,+44 190 496 0000,10-4",
        "Department,Email\nSales,sales@acme.com\nBilling,billing@acme.com",
        "窓口,電話番号,受付時間\n東京,03-1234-5678,平日\n大阪,06-1234-5678,毎日",
        "項目,対象\n製品仕様,法人のお客様",
        "From,To,Fare\nLeeds,York,$9",
        "Error,Resolution\nLocked out,Do not share your password",
    ],
)
def test_an_ordinary_table_keeps_every_cell(tmp_path, rows):
    header, *body = (row.split(",") for row in rows.split("\n"))
    facts = ["; ".join(map(": ".join, zip(header, row, strict=True))) for row in body]
    assert [text for _heading, text in read_one(tmp_path, "a.csv", rows)] == facts


@pytest.mark.parametrize("header", ["Question,Answer,Link", "Title,Body,URL"])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Contact email", "billing@acme.com"),
        ("Groups", "Billing"),
        ("Order", "1"),
        ("Published", "2020-01-01"),
    ],
)
def test_an_ordinary_column_beside_an_answer_changes_nothing(tmp_path, header, name, value):
    found = read_one(tmp_path, "a.csv", f"{header},{name}\nPay?,By card.,{HELP}a,{value}")
    assert [text for _heading, text in found] == ["By card."]


@pytest.mark.parametrize("header", ["Question,Answer,Link", "Title,Body,URL", "Code,Discount,Link"])
@pytest.mark.parametrize(
    ("name", "public", "limited"),
    [
        ("Audience", "", "For agents only"),
        ("Audience", "Everyone", "Support team only"),
        ("Audience", "Customers", "Admins"),
        ("Visibility", "Public", ""),
        ("Visibility,Visibility", "Public,", "Partners,"),
        ("Access", "Public", "Gold partners"),
        ("Internal?", "", "x"),
        ("Internal?", "No", "✓"),
        ("Public?", "✓", ""),
        ("Notes", "", "Agents only - do not share"),
    ],
)
def test_a_row_that_is_not_plainly_public_is_held_back_and_listed(tmp_path, header, name, public, limited):
    rows = f"{header},{name}\nOne,Open,{HELP}a,{public}\nTwo,Secret,{HELP}b,{limited}"
    summary = ingest(write(tmp_path, {"a.csv": rows}))
    assert ("Open" in str(sections()), "Secret" in str(sections())) == (True, False)
    assert "Two" in str(summary.omissions + summary.skips)


def test_beside_an_answer_a_column_named_staff_is_a_flag(tmp_path):
    assert read_one(tmp_path, "a.csv", "Q,A,Staff\nOne?,Open,\nTwo?,Secret,x") == [("One?", "Open")]


@pytest.mark.parametrize("header", ["Question,Answer", "Plan,Price"])
@pytest.mark.parametrize(
    "layout", ["INTERNAL ONLY,\n%s\nPro,Secret", "%s\nFree,Open\nInternal only,\nPro,Secret"]
)
def test_a_banner_holds_back_what_is_under_it(tmp_path, header, layout):
    summary = ingest(write(tmp_path, {"a.csv": layout % header}))
    assert ("Open" in str(sections()), "Secret" in str(sections())) == ("Open" in layout, False)
    assert "Pro: It is not shown" in str(summary.omissions + summary.skips)


@pytest.mark.parametrize("header", ["Question|Answer", "Plan|Price"])
def test_a_sheet_for_staff_is_held_back(tmp_path, header):
    book = workbook(**{"Prices": f"{header}\nPro|Open", "Internal - do not share": f"{header}\nPro|Secret"})
    assert "Internal - do not share" in str(ingest(write(tmp_path, {"a.xlsx": book})).omissions)
    assert ("Open" in str(sections()), "Secret" in str(sections())) == (True, False)


@pytest.mark.parametrize(
    "rows",
    [
        "Question,Answer,Customer,Date\nBroken?,Refunded.,Ann Lee,2026-01-01",
        "Question,Answer,Contact email\nBroken?,Refunded.,ann@example.com\nLate?,Sorry.,bob@example.org",
        "ID,Created,From,Description,Resolution\n1001,2026-01-01,Ann Lee,Broken,Refunded",
        "Name,Company,Balance\nAnn Lee,Acme,$400",
        'Question,Answer\nBroken?,"Hi Ann, we refunded it."\nLate?,"Dear Mr. Ito, sorry."\nLost?,Resent.',
        "質問,回答\n壊れました,山田様、返金いたしました。",
        "Question,Answer\nBroken? ann@example.com,Refunded.\nLate? bob@example.org,Sorry.",
        "Country,Email\nUK,ann@example.com\nJapan,bob@example.org",
        "City,Owner,Phone\nLeeds,Ann Lee,+44 113 496 0000\nLeeds,Bob Ito,+44 113 496 0001",
        "Office,Name,Phone\nLeeds,Ann Lee,+44 113 496 0000",
        "Question,Answer,Customer\nBroken?,Refunded,at once,Ann",
        'Question,Answer,Customer\nBroken?,Refunded,Ann\nLate?,"Sorry,Bob',
        "Question,Answer,Reply,Customer\nBroken?,Refunded,Thanks,Ann",
    ],
)
def test_tickets_and_customer_lists_are_refused(tmp_path, rows):
    assert "people or tickets" in ingest(write(tmp_path, {"a.csv": rows})).failures[0][1]
    assert sections() == []


@pytest.mark.parametrize("header", ["Question,Answer,Link", "Title,Body,URL"])
def test_a_table_that_is_refused_for_privacy_is_withdrawn_until_it_is_mended(tmp_path, header):
    rows = f"{header},%s\nBroken?,Refunded.,{HELP}a,Ann\nLate?,Sorry.,{HELP}b,Bob"
    ingest(write(tmp_path, {"a.csv": rows % "Tag"}))
    before = sections()
    ingest(write(tmp_path, {"a.csv": rows % "Tag" + ",stray"}))
    assert sections() == before
    summary = ingest(write(tmp_path, {"a.csv": rows % "Customer" + ",stray"}))
    assert (summary.failed, "not withdrawn" in summary.error, sections()) == (1, False, [])
    ingest(write(tmp_path, {"a.csv": rows % "Tag"}))
    assert sections() == before != []


@pytest.mark.parametrize("envelope", ["From ann@example.com Mon Jan  4 09:00:00 2027\r\n", ""])
def test_mail_that_is_saved_as_text_is_refused_and_withdrawn(tmp_path, envelope):
    assert read_one(tmp_path, "a.txt", "From: Facilities\nSubject: Parking\n\nAsk parking@example.com.")
    mail = f"{envelope}From: Ann Lee <ann@example.com>\r\nSubject: Refund\r\n\r\nMy card was charged twice."
    summary = ingest(write(tmp_path, {"a.txt": mail}) / "a.txt")
    assert ("tickets import" in summary.failures[0][1], sections()) == (True, [])


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_an_erased_row_is_not_kept_in_its_files_capture(tmp_path, name):
    rows = f"Title|Body|URL\nRefunds|Zanzibar|{HELP}a\n|More on Zanzibar|\nPlain|Open|"
    for more in ("", "\nNew|Added|"):
        content = workbook(Help=rows + more) if name == "a.xlsx" else rows + more
        ingest(write(tmp_path, {name: content}))
        if not more:
            run("erase", "--source", f"{HELP}a")
        assert tables_holding("Zanzibar") == []
    assert sections() == [("Plain", "Open"), ("New", "Added")]


@pytest.mark.parametrize(("greeted", "stored"), [(1, 4), (2, 0)])
def test_rows_that_are_replies_to_people_are_refused_and_withdrawn(tmp_path, greeted, stored):
    def imported(texts):
        rows = (json.dumps({"url": f"https://a.example/{at}", "text": text}) for at, text in enumerate(texts))
        return ingest(write(tmp_path, {"a.jsonl": "\n".join(rows)}))

    texts = [f"Pier {number} is open." for number in range(4)]
    imported(texts)
    summary = imported([f"Hi Sigrid,\n\n{text}" for text in texts[:greeted]] + texts[greeted:])
    assert (summary.stored, summary.gone) == (stored, 4 - stored)
