from datetime import UTC, datetime

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from delivery.web.api.reply_html import as_html
from provenance.kinds import Kind
from receipts.values import Evidence

EVIDENCE = [Evidence(f"E{n}", Kind.OFFICIAL, "", "", "", datetime.now(UTC)) for n in (1, 2, 3)]


def parsed(text):
    return lxml.html.fragment_fromstring(as_html(text, EVIDENCE), create_parent="div")


def test_markers_become_citations_in_their_order_and_code_is_left_alone():
    page = parsed("Use `rows[E1]` [E3]. Then stop. [E1, E2] Not [E9].\n\n```\nrows[2]\n```")

    assert page.xpath("//cite/text()") == ["E3", "E1", "E2"]
    assert page.xpath("//code/text()") == ["rows[E1]", "rows[2]\n"]
    assert "[E9]" in page.text_content()


def test_a_marker_under_a_table_is_not_one_of_its_rows():
    page = parsed("| Plan | Size |\n|---|---|\n| Pro | 5 GB |\n[E1]")

    assert (len(page.xpath("//tr")), page.xpath("p/cite/text()")) == (2, ["E1"])


@pytest.mark.parametrize(
    "text",
    [
        "See https://docs.example.com/a_b?x=1&y=2.",
        "詳しくはhttps://docs.example.com/a_b?x=1&y=2をご覧ください。",
        "[the page](https://docs.example.com/a_b?x=1&y=2)",
        "<https://docs.example.com/a_b?x=1&y=2>",
    ],
)
def test_an_address_becomes_one_link(text):
    assert parsed(text).xpath("//a/@href") == ["https://docs.example.com/a_b?x=1&y=2"]


PIECES = [
    "<script>",
    "<img src=x onerror=a>",
    "![a](https://x.example/a)",
    "[a](javascript:b)",
    "[a](/admin/)",
]
PIECES += [
    "[E1]",
    "<cite>E2</cite>",
    '[a](https://x.example "',
    '")',
    "`",
    "\n",
    "\ue0000\ue001",
    "&#xe000;9&#xe001;",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_becomes_a_script_an_image_or_a_local_link(text):
    page = parsed(text)

    assert not page.xpath("//script | //img | //@onerror | //@src")
    assert all(link.startswith("https://") for link in page.xpath("//@href"))
    assert "E2" not in page.xpath("//cite/text()")
