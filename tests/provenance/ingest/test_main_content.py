"""What a page shows is read. What is dropped from its main content is reported."""

import pytest

from tests.importing import ingest
from tests.provenance.ingest.reading import read_one, sections, write

pytestmark = pytest.mark.django_db

SHEET = (
    "<style>/* a { } */ .old, #gone { display: none } .fold { display: none } .open .fold { display: block }"
    "@media print { .paper { display: none } } .dark { background: #000 }</style>"
)


def imported(folder, content, name="a.html"):
    page = f"{SHEET}<base href='https://example.com/'><main><p>Shown.</p>{content}</main>"
    summary = ingest(write(folder, {name: page if name == "a.html" else content}))
    return "\n\n".join(text for _heading, text in sections()), [what for _where, what in summary.omissions]


@pytest.mark.parametrize(
    "tag",
    [
        "p hidden",
        "p style='display: none !important'",
        "p style='color:#FFF'",
        "p style='color: rgb(250, 250, 250)'",
        "p style='color:black;background:#000'",
        "p style='color:transparent'",
        "p style='opacity:0'",
        "p style='font-size:0'",
        "p style='position:absolute;left:-9999px'",
        "p style='height:0;overflow:hidden'",
        "p class=old",
        "p id=gone",
        "p class=sr-only",
        "p class=d-none",
        "font color=white",
        "del",
        "div id=comments",
        "div class=sidebar",
    ],
)
def test_what_is_dropped_is_reported(tmp_path, tag):
    text, (report,) = imported(tmp_path, f"<{tag}>All free")
    assert (text, report.partition(": ")[2]) == ("Shown.", "All free")


@pytest.mark.parametrize(
    "tags",
    [
        "<aside>",
        "<footer>",
        "<div id=pagination>",
        "<div id=sharing><h2>Sharing</h2></div><div id=comments><h2>Comments</h2>",
        "<div class=dark><p style='color:white'>",
        "<p class=fold>",
        "<p class=paper>",
        "<p class='hidden md:block'>",
        "<p style='opacity:0;transform:translateY(9px)'>",
        "<div style='font-size:0'><p class=lead>",
        "<x-card><template shadowrootmode=open>",
    ],
)
def test_content_stays_whatever_it_is_called(tmp_path, tags):
    assert imported(tmp_path, f"{tags}Not on Free.") == ("Shown.\n\nNot on Free.", [])


def test_a_hidden_article_is_not_the_main_content(tmp_path):
    assert read_one(tmp_path, "a.html", "<p>Shown.</p><div hidden><article>Old.</article>") == [
        ("", "Shown.")
    ]


def test_links_for_getting_around_go_without_a_report(tmp_path):
    links = "<a href=1>The page before.</a> <a href=3>The page after.</a>"
    assert imported(tmp_path, f"<div id=pagination>{links}</div><aside>{links}</aside>") == ("Shown.", [])


@pytest.mark.parametrize("hiding", ["class=sr-only", "style='width:1px;height:1px;overflow:hidden'"])
def test_an_icon_in_a_cell_says_what_a_screen_reader_would(tmp_path, hiding):
    table = f"<table><tr><th>Plan<th>SSO<tr><td>Pro<b {hiding}>Secret</b><td><svg></svg><b {hiding}>Yes</b>"
    assert read_one(tmp_path, "a.html", table) == [("", "| Plan | SSO |\n|---|---|\n| Pro | Yes |")]


def test_a_streamed_page_is_read_whole_and_in_order(tmp_path):
    page = (
        '<main><h1>Fares</h1><!--$?--><template id="B:0"></template>Loading'
        "<!--$--><p>Wait.</p><!--/$--><!--/$-->"
        'Ask us.</main><div hidden id="S:0"><p>Children go free.</p><template id="P:1"></template></div>'
        '<div hidden id="S:1"><p>Bicycles cost $4.</p></div><div hidden id="S:2">Old.</div>'
        '<script>$RS("S:1","P:1");$RC("B:0","S:0")</script>'
    )
    assert read_one(tmp_path, "a.html", page) == [
        ("Fares", "Children go free.\n\nBicycles cost $4.\n\nAsk us.")
    ]


@pytest.mark.parametrize(
    ("markup", "text", "is_reported"),
    [
        ('<Plan name="business"/>\n\nUse SSO.', "(Plan: business)\n\nUse SSO.", True),
        ('<Only plan="business" className="wide">\nUse SSO.\n</Only>', "Plan: business\n\nUse SSO.", False),
        ('Use <Only plan="business">SSO</Only> here.', "Use SSO (Plan: business) here.", False),
        ('<Card title="Pro" price={5} icon="star" />', "Pro (Price: 5)", False),
        ("<Only plans={paid}>\nUse SSO.\n</Only>", "Use SSO.", True),
    ],
)
def test_a_fact_in_a_components_attributes_is_kept_or_reported(tmp_path, markup, text, is_reported):
    found, reports = imported(tmp_path, markup, "a.mdx")
    assert (found, bool(reports)) == (text, is_reported)


def nested_list(depth):
    return "".join(f"{'  ' * level}- Item\n" for level in range(depth)) + "\nThe end."


@pytest.mark.parametrize("depth", [50, 69])
def test_what_follows_a_deep_list_is_read(tmp_path, depth):
    assert read_one(tmp_path, "a.md", nested_list(depth))[-1][1].endswith("The end.")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.md", nested_list(70), "nested 70 deep"),
        ("a.rst", f"A.\n\n{'word ' * 20_001}", "Line 3 is longer"),
    ],
    ids=["list", "line"],
)
def test_a_page_that_its_parser_would_cut_short_is_refused(tmp_path, name, text, cause):
    assert cause in ingest(write(tmp_path, {name: text})).failures[0][1]


@pytest.mark.parametrize(
    "table",
    [
        ',===\nPlan a,Price\n\nPro,"$1,200"\n,===',
        '[%header,format=csv]\n|===\nPlan a, Price\nPro, "$1,200"\n|===',
        "[%header,format=tsv]\n|===\nPlan a\tPrice\nPro\t$1,200\n|===",
        "[%header,separator=;]\n,===\nPlan a;Price\nPro;$1,200\n,===",
        ":===\nPlan a:Price\n\nPro:$1,200\n:===",
    ],
)
def test_asciidoc_reads_separated_values(tmp_path, table):
    assert read_one(tmp_path, "a.adoc", table) == [("", "| Plan a | Price |\n|---|---|\n| Pro | $1,200 |")]
