import io
import json

import openpyxl
import pytest
from django.core.management import CommandError

from provenance.models import Passage, Source, TrustRule
from tests.importing import import_page, ingest
from tests.provenance.ingest.reading import read_one, write
from tests.support import run

pytestmark = pytest.mark.django_db


@pytest.fixture
def read(tmp_path):
    def passages(name, content):
        read_one(tmp_path, name, content)
        return list(Passage.objects.order_by("position").values_list("heading", "fragment", "text"))

    return passages


def test_markdown_loses_its_markup_and_keeps_tables_and_code(read):
    text = (
        "---\ntitle: Guide\n---\n# Limits {#top}\n::: tip\nUp to **200**\n[members](/m).\n:::\n\n"
        '<div><button @click="go">Go</button></div>\n\n'
        "## Plans & prices\n|a|b|\n|-|-|\n|1|`x`|\n\n```py\nx = 1\n\n# y\n```\n"
    )
    assert read("a.md", text) == [
        ("Limits", "top", "Tip: Up to 200 members."),
        (
            "Limits > Plans & prices",
            "plans--prices",
            "| a | b |\n|---|---|\n| 1 | `x` |\n\n```py\nx = 1\n\n# y\n```",
        ),
    ]


def test_html_keeps_only_the_main_content(read):
    html = (
        '<nav>Home</nav><script>x()</script><div id="s1"><h2>料金<a href="#s1">¶</a></h2>'
        "<p>月額は\n千円です。</p>"
        "<p hidden>No</p><table><tr><td rowspan=2>Pro<td>1<tr><td>2</table></div><footer>©</footer>"
    )
    assert read("a.html", html) == [
        ("料金", "s1", "月額は千円です。\n\n|  |  |\n|---|---|\n| Pro | 1 |\n| Pro | 2 |")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("mark", [",", ";", "\t"])
def test_an_faq_table_as_spreadsheets_save_it(read, encoding, mark):
    rows = 'よくある質問\r\n\r\nメモ|回答|質問\r\n要確認|"はい, 可能です。"|返金できますか？\r\n||\r\n'
    assert read("faq.csv", rows.replace("|", mark).encode(encoding)) == [
        ("返金できますか？", "", "はい, 可能です。")
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("one\ntwo", "No header row"), ("Q,A\nWhy?,One, two", "Row 2"), ('Q,A\nWhy?,"One\nHow?,So', "Row 2")],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, rows, cause):
    (tmp_path / "faq.csv").write_text(rows)
    with pytest.raises(CommandError, match=cause):
        run("ingest", tmp_path / "faq.csv")


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Café plans cost €5.", "utf-8"),
        ("The Pro plan costs £25 a month and is billed yearly. Students pay less than that.", "cp1252"),
        ("专业版每月收费25元。退款将在十四天内处理。", "gbk"),
        ("Тариф Про стоит 25 рублей в месяц. Возврат в течение 14 дней.", "cp1251"),
    ],
)
def test_an_encoding_that_is_not_declared_is_detected(read, name, text, encoding):
    assert read(name, f"{text}\n\n".encode(encoding) * 5)[0][2].startswith(text)


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.csv", "a.jsonl"])
def test_an_encoding_that_cannot_be_told_is_not_guessed(tmp_path, name):
    summary = ingest(write(tmp_path, {name: "Pro costs £25.".encode("cp1252")}))
    assert (summary.stored, "encoding cannot be told" in summary.failures[0][1]) == (0, True)


def test_a_large_file_may_hold_its_first_accent_late(tmp_path):
    row = json.dumps({"url": "https://example.com/a", "text": "Café."}, ensure_ascii=False)
    assert read_one(tmp_path, "a.jsonl", f"{' ' * 1_100_000}\n{row}") == [("", "Café.")]


def test_a_workbook_reads_as_it_is_displayed(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["FAQ"], [], ["QUESTION ", "Answer"], ["Discount?", 0.15]):
        book.active.append(row)
    book.active["B4"].number_format = "0%"
    book.save(file)
    assert read("faq.xlsx", file.getvalue()) == [("Discount?", "", "15%")]


def test_a_folder_is_followed_and_a_bad_file_or_nul_byte_stops_nothing(tmp_path):
    write(tmp_path, {"a.md": "One.", "b.md": "Tw\x00o." + "\n" * 100, "index.md": "Three.", "c.pdf": "junk"})
    command = ("ingest", tmp_path, "--base-url", "https://docs.example.com/v1")
    assert "3 new, 0 changed, 0 unchanged, 0 gone, 1 failed" in run(*command)
    assert Source.objects.get(url="https://docs.example.com/v1/").passages.get().text == "Three."
    (tmp_path / "a.md").write_text("Uno.")
    (tmp_path / "index.md").unlink()
    assert "0 new, 1 changed, 1 unchanged, 1 gone" in run(*command)
    assert sorted(Passage.objects.values_list("text", flat=True)) == ["Two.", "Uno."]


def test_a_bad_row_is_named_and_withdraws_nothing(tmp_path):
    rows = [json.dumps({"url": f"https://docs.example.com/faq#{n}", "text": "A\x00."}) for n in range(2)]
    (tmp_path / "a.jsonl").write_text("\n".join(rows))
    assert ingest(tmp_path).new == 2
    (tmp_path / "a.jsonl").write_text(f"{rows[0]}\n\n{rows[1][:-3]}")
    summary = ingest(tmp_path)
    assert (summary.failures[0][0], summary.gone, summary.unchanged) == ("a.jsonl:3", 0, 1)


def test_an_empty_export_withdraws_nothing(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"url": "https://docs.example.com/a", "text": "A."}))
    ingest(tmp_path)
    (tmp_path / "a.jsonl").write_text("\n")
    summary = ingest(tmp_path)
    assert (summary.failed, summary.gone) == (1, 0)


@pytest.mark.parametrize("text", ['{"openapi": "3.0.0",\n,}', "openapi: 3.0.0\n\tinfo: a"])
def test_a_slip_in_json_or_yaml_is_named_by_its_line(tmp_path, text):
    (tmp_path / "api.yaml").write_text(text)
    assert "line 2" in ingest(tmp_path).failures[0][1]


def test_rules_reclassify_stored_sources_but_never_an_internal_import(admin_client):
    import_page(url="https://docs.example.com/a", title="A", text="Public.")
    import_page(url="https://docs.example.com/b", title="B", text="Secret.", kind="internal")
    import_page(url="https://docs.example.com/b", title="B", text="Still secret.")
    kinds = Source.objects.order_by("title").values_list("kind", "first_hand")
    run("trust", "DOCS.example.com", "--kind", "official")
    assert list(kinds.all()) == [("official", True), ("internal", False)]
    admin_client.post(f"/admin/provenance/trustrule/{TrustRule.objects.get().pk}/delete/", {"post": "yes"})
    assert list(kinds.all()) == [("community", False), ("internal", False)]


def test_a_short_file_of_symbols_is_still_utf8(read):
    assert read("a.txt", "£5") == [("", "", "£5")]
