"""What a site's style sheets hide is not read, and neither is a page that asks not to be listed."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from delivery.channels.testing.server import Response
from provenance.models import Source
from tests.fakes.site import FakeSite, page, redirect
from tests.importing import ingest, refresh
from tests.provenance.ingest.reading import sections, write

pytestmark = pytest.mark.django_db

NOINDEX = '<meta name="ROBOTS" content="follow, noindex">'
SITE = {
    "index.html": """<link rel="stylesheet" href="css/site.css?v=2"><link rel="stylesheet" href="gone.css">
        <link rel="stylesheet" href="css/print.css" media="print"><main class="article">
        <p>Plain.</p><p class="staff">Secret 1</p><p class="aside note">Secret 2</p>
        <p class="pale">Secret 3</p>
        <div class="hero"><p style="color: #fff">On blue.</p></div><p style="color: #fff">Secret 4</p>
        <p class="answer">Unfolds.</p><p class="wide">On large screens.</p>
        <p class="note">Note.</p></main>""",
    "css/site.css": """@import url("more.css"); .article .aside.note { display: none } .pale { color: white }
        main > .hero { background: #024 } .answer, .wide { display: none } .open .answer { display: block }
        @media (min-width: 40em) { .wide { display: block } } @media print { .staff { display: block } }""",
    "css/more.css": ".staff{display:none!important}",
    "css/print.css": "p { display: none }",
}


def texts():
    return [text for _heading, text in sections()]


@pytest.mark.parametrize("is_fetched", [False, True])
def test_linked_sheets_decide_what_is_seen(tmp_path, site, is_fetched):
    site.pages = {f"/{name}": content for name, content in SITE.items()}
    summary = ingest(f"{site.url}/index.html") if is_fetched else ingest(write(tmp_path, SITE))
    assert texts() == ["Plain.\n\nOn blue.\n\nUnfolds.\n\nOn large screens.\n\nNote."]
    left_out = [what for _where, what in summary.omissions]
    assert is_fetched or left_out.pop(0).endswith("gone.css")  # the published site may have it
    assert left_out == [f"Hidden text: Secret {n}" for n in (1, 2, 3, 4)]


PARTS = """<main><p>Plain.</p><div class="box" id="box"><input type="checkbox"><h2 hidden></h2>
    <p class="a b" id="it" data-for="team lead">Text.</p></div></main>"""


@pytest.mark.parametrize(
    "sheet",
    [
        ".box > p { display: none }",
        "h2 + p { display: none }",
        "div > :last-child { visibility: hidden }",
        "[data-for] { display: none }",
        'p[data-for~="lead"]:not(.c) { display: none }',
        ":is(.box, .crate) :where(p) { display: none }",
        "div:has(> input) p { display: none }",
        ".a { DISPLAY : NONE ! Important } #it { display: block }",
        ".a { display: none !important; display: block } .open .a { display: block }",
        "#it { display: none } @media (min-width: 40em) { .a { display: block } }",
        ".a { display: none } .sidebar .b { display: flex } .box .open { display: block }",
        ".a { display: none } body.logged-in .a { display: block }",
        "p::-moz-selection, .a { display: none }",
        '.c::after { content: "}" } .a { display: none }',
        "@media only screen { @supports (display: grid) { .a { display: none } } }",
        ".box { margin: 0; & > .a, .c { display: none } }",
        "@layer base { #it { display: block } } .a { display: none }",
        "@layer x, y; @layer y { .a { display: none } } @layer x { #it { display: block } }",
        ".box { background: navy } .box > p { color: hsl(240 100% 25%) }",
        "[data-for] { color: rgba(0, 0, 0, 0) }",
    ],
)
def test_a_rule_that_wins_the_cascade_hides(tmp_path, sheet):
    summary = ingest(write(tmp_path, {"a.html": f"<style>{sheet}</style>{PARTS}"}))
    assert (texts(), [what for _where, what in summary.omissions]) == (["Plain."], ["Hidden text: Text."])


@pytest.mark.parametrize(
    "sheet",
    [
        "main > .a { display: none }",
        ".a { display: none } .b { display: block }",
        "#it { display: none } .a { display: block !important }",
        ".a::before { display: none }",
        "@media print { .box > p { display: none } }",
        "@media (max-width: 40em) { .box > p { display: none !important } }",
        ".a { display: none; @media (width > 40em) { display: block } }",
        ".a:not(.show) { display: none }",
        ".box > p { display: none } .box.is-open > p { display: block }",
        ".box > .a { display: none } .box > .active { display: block }",
        ".box p { display: none } .box input:checked ~ p { display: block }",
        "div > p { display: none } div:hover > p { display: block }",
        ".a { display: none } [data-os=mac] .a { display: block }",
        ".a { color: white } .box::before { background: url(night.png) }",
        ".a { color: white; background: var(--brand) }",
        ".a { color: color(); background: oklch(0.5 0.1 20) }",
        "} .a { display: } @import; @media { [*|x], :nth-child(x), > { display: none",
        pytest.param("a{" * 3000, id="deep blocks"),
        pytest.param("a " * 3000 + "{ display: none }", id="long selector"),
    ],
)
def test_what_a_visitor_can_see_is_read(tmp_path, sheet):
    ingest(write(tmp_path, {"a.html": f"<style>{sheet}</style>{PARTS}"}))
    assert texts() == ["Plain.\n\nText."]


def test_an_important_rule_beats_an_element_s_own_style(tmp_path):
    sheet = "<style>.a { display: none !important } .b { display: block !important }</style>"
    body = '<p class="a" style="display: block">Secret.</p><p class="b" style="display: none">Seen.</p>'
    ingest(write(tmp_path, {"a.html": sheet + body}))
    assert texts() == ["Seen."]


def test_a_selector_that_would_take_for_ever_refuses_its_page(tmp_path):
    content = f"<style>nav {'div ' * 12} {{ display: none }}</style>{'<div>' * 100}Text."
    assert "too intricate" in ingest(write(tmp_path, {"a.html": content})).failures[0][1]


@pytest.mark.parametrize("is_redirected", [False, True])
def test_a_sheet_on_another_site_is_fetched_without_the_login(site, is_redirected):
    with FakeSite() as cdn:
        cdn.pages = {"/v1/a.css": "@import 'b.css' screen;", "/v1/b.css": "main > p { display: none }"}
        cdn.pages["/a.css"] = "main > p { display: none }"
        href = "/a.css" if is_redirected else f"{cdn.url}/v1/a.css".removeprefix("http:")
        site.pages = {"/a.css": redirect(f"{cdn.url}/a.css")}
        site.pages["/"] = f'<link rel="preload stylesheet" href="{href}"><main>Seen.<p>Secret.</p></main>'
        call_command("ingest", f"{site.url}/", token="t0ken", cookie="session=1")
    assert (texts(), site.visits("/")[0].headers["Cookie"]) == (["Seen."], "session=1")
    assert not any(each.headers.get(name) for each in cdn.requests for name in ("Authorization", "Cookie"))


def test_a_folder_s_sheet_on_another_site_is_reported_once_and_not_fetched(tmp_path, site):
    link = f'<link rel="stylesheet" href="{site.url}/a.css">'
    files = {"a.html": link + page("A", "One."), "z.html": link + page("Z", "Two.")}
    summary = ingest(write(tmp_path, files))
    assert (texts(), site.requests) == (["One.", "Two."], [])
    assert [what.rpartition(" ")[2] for _where, what in summary.omissions] == [f"{site.url}/a.css"]


def test_a_folder_s_page_is_read_again_when_its_sheet_arrives_or_changes(tmp_path):
    content = '<link rel="stylesheet" href="css/a.css?v=1"><main>Seen.<p>Secret.</p></main>'
    assert "css/a.css" in ingest(write(tmp_path, {"a.html": content})).omissions[0][1]
    assert not ingest(write(tmp_path, {"css/a.css": "@import url(b.css);", "css/b.css": ""})).omissions
    ingest(write(tmp_path, {"css/b.css": "p { display: none }"}))
    assert texts() == ["Seen."]


@pytest.fixture
def cdn(site):
    """Another site, whose sheet hides a paragraph of the page at `site`."""
    with FakeSite() as cdn:
        cdn.pages["/a.css"] = "p { display: none }"
        site.pages["/a"] = f'<link rel="stylesheet" href="{cdn.url}/a.css"><main>Seen.<p>Secret.</p></main>'
        yield cdn


def test_a_new_page_waits_while_another_site_says_that_it_is_failing(site, cdn):
    cdn.pages["/robots.txt"] = Response("", 500)
    assert "a.css" in ingest(f"{site.url}/a").failures[0][1]
    assert texts() == []


@pytest.mark.parametrize("path", ["/robots.txt", "/a.css"], ids=["unreachable", "refused"])
def test_a_page_that_was_read_without_a_sheet_says_so_and_is_soon_read_again(site, cdn, path):
    working = dict(cdn.pages)
    cdn.pages[path] = redirect(path) if path == "/robots.txt" else Response("", 403)
    for _import in range(2):
        summary = ingest(f"{site.url}/a")
        assert (summary.stored, "a.css" in summary.omissions[0][1]) == (1, True)
        assert not summary.new or Source.objects.get().due_at <= timezone.now() + timedelta(hours=1)
    cdn.pages = working
    refresh()
    assert (texts(), Source.objects.get().left_out) == (["Seen."], "Hidden text: Secret.")


@pytest.mark.parametrize("other", ["", '<link rel="stylesheet" href="never.css">'])
def test_a_changed_page_waits_a_day_for_a_sheet_that_it_had_before(site, cdn, other):
    site.pages |= {"/a": other + site.pages["/a"], "/never.css": Response("", 403)}
    ingest(f"{site.url}/a")
    site.pages["/a"], cdn.pages["/robots.txt"] = (
        site.pages["/a"].replace("Seen", "New"),
        redirect("/robots.txt"),
    )
    assert "a.css" in refresh().failures[0][1]
    assert texts() == ["Seen."]
    Source.objects.update(failing_since=timezone.now() - timedelta(days=1))
    assert "a.css" in refresh().omissions[-1][1]
    assert texts()[0].startswith("New.")


@pytest.mark.parametrize("href", ["/help/a.css", "https://example.com/help/a.css"])
def test_a_folder_s_sheet_is_found_by_its_published_address(tmp_path, href):
    content = f'<link rel="stylesheet" href="{href}"><main>Seen.<p>Secret.</p></main>'
    folder = write(tmp_path, {"x/a.html": content, "a.css": "p { display: none }"})
    ingest(folder, base_url="https://example.com/help/")
    assert texts() == ["Seen."]


def test_a_utility_class_for_wide_screens_shows_its_text(tmp_path):
    sheet = r"<style>.hidden{display:none} @media (min-width:48em){.md\:block{display:block}}</style>"
    body = '<main><p class="hidden md:block">Wide.</p><p class="hidden">Secret.</p></main>'
    ingest(write(tmp_path, {"a.html": sheet + body}))
    assert texts() == ["Wide."]


def test_a_sheet_is_fetched_once_and_a_page_waits_for_one_that_fails(site):
    link = '<link rel="stylesheet" href="/a.css">'
    site.pages = {"/": link + page("Home", "One.", "b"), "/b": link + page("B", "Two.")}
    site.pages["/a.css"] = Response("", 500)
    assert "a.css: The server answered HTTP 500" in ingest(f"{site.url}/").failures[0][1]
    site.pages["/a.css"], site.requests[:] = "p { margin: 0 }", []
    ingest(f"{site.url}/")
    assert (texts(), len(site.visits("/a.css"))) == (["One.", "Two."], 1)


def test_a_page_with_noindex_is_listed_and_withdrawn_and_its_links_are_followed(site):
    site.pages = {"/": page("Home", "Open.", "a", "b"), "/a": page("A", "Was open.", "c")}
    site.pages["/b"] = Response(page("B", "Unlisted."), headers={"X-Robots-Tag": "noindex"})
    site.pages["/c"] = Response(page("C", "Not for one crawler."), headers={"X-Robots-Tag": "bot: noindex"})
    assert "noindex" in dict(ingest(f"{site.url}/").skips)[f"{site.url}/b"]
    site.pages["/a"] = NOINDEX + site.pages["/a"]
    refresh()
    assert texts() == ["Open.", "Not for one crawler."]
    ingest(f"{site.url}/b")
    refresh()
    assert "Unlisted." in texts()


@pytest.mark.parametrize("is_fetched", [False, True])
@pytest.mark.parametrize("front", ["", NOINDEX])
def test_noindex_on_the_front_page_too_is_for_search_engines(tmp_path, site, front, is_fetched):
    files = {"index.html": front + page("Home", "One.", "z.html"), "z.html": NOINDEX + page("Z", "Two.")}
    site.pages = {f"/{name}": content for name, content in files.items()}
    summary = ingest(f"{site.url}/index.html") if is_fetched else ingest(write(tmp_path, files))
    refresh()
    assert (texts(), summary.skipped) == ((["One.", "Two."], 0) if front else (["One."], 1))


@pytest.mark.parametrize("field", ["noindex: true", "robots: noindex, nofollow"])
def test_noindex_in_front_matter(tmp_path, field):
    summary = ingest(write(tmp_path, {"a.md": f"---\n{field}\n---\nUnlisted."}))
    assert (texts(), summary.skipped) == ([], 1)
