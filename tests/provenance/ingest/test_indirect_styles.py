"""Text that is hidden through a variable, or by a sheet that is not simply fetched."""

import pytest

from tests.fakes.site import FakeSite
from tests.importing import ingest
from tests.provenance.ingest.reading import sections, write

pytestmark = pytest.mark.django_db

BODY = '<main><p>Plain.</p><div class="box"><p class="a">Text.</p></div></main>'


def read(folder, head):
    ingest(write(folder, {"a.html": head + BODY}))
    return sections()[0][1]


@pytest.mark.parametrize(
    "sheet",
    [
        ":root { --shown: none } .a { display: var(--shown) }",
        ":root { --shown: block } .box { --shown: none } p { display: var(--shown) }",
        ".a { display: var(--unset, none) }",
        ":root { --Shown: NONE; --shown: block } .a { DISPLAY: VAR(--Shown) }",
        ":root { --c: #fff; --ink: var(--c) } main { --c: #000 } .a { color: var(--ink) }",
        ":root { --c: #000 } .box { --c: #fff } .a { color: var(--unset, var(--c)) }",
        ":root { --off: 0 } .a { opacity: var(--unset, var(--off)) }",
        ":root { --white: 255 255 255; --ink: rgb(var(--white)) } .a { color: var(--ink) }",
        ":root { --paper: navy } .box { background: var(--paper) } .a { color: var(--paper) }",
        ":root { --shown: none } .logged-in .box { --shown: block } .a { display: var(--shown) }",
    ],
)
def test_a_variable_hides(tmp_path, sheet):
    assert read(tmp_path, f"<style>{sheet}</style>") == "Plain."


@pytest.mark.parametrize(
    "sheet",
    [
        ":root { --shown: block } .a { display: var(--shown, none) }",
        ":root { --shown: none } .box.open { --shown: block } .a { display: var(--shown) }",
        ":root { --shown: none } .a { display: var(--shown) } .open .a { display: block }",
        ":root { --d: none; @media (width > 40em) { --d: block } } .a { display: var(--d) }",
        ":root { --paper: navy } .box { background: var(--paper) } .a { color: white }",
        ":root { --c: #000; --ink: var(--c) } main { --c: #fff } .a { color: var(--ink) }",
        ":root { --ink: var(--c) } main { --c: #fff } .a { color: var(--ink) }",
        ":root { --Ink: #000; --ink: #fff } .a { color: var(--Ink) }",
        ":root { --ink: #fff } .a { color: var(--Ink) }",
        ".a { --x: var(--y) var(--y); --y: var(--x) var(--x); display: var(--x) }",
    ],
)
def test_a_variable_that_lets_the_text_show_costs_nothing(tmp_path, sheet):
    assert read(tmp_path, f"<style>{sheet}</style>") == "Plain.\n\nText."


def test_a_sheet_in_a_data_url_hides(tmp_path):
    assert read(tmp_path, '<link rel="stylesheet" href="data:text/css,.a%7Bdisplay:none%7D">') == "Plain."


def test_a_sheet_that_its_site_s_robots_file_bars_is_reported_and_costs_no_page(site):
    site.pages = {"/": f'<link rel="stylesheet" href="/a.css">{BODY}', "/a.css": ".a { display: none }"}
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /a.css"
    summary = ingest(f"{site.url}/")
    assert (summary.stored, "a.css" in summary.omissions[0][1], site.visits("/a.css")) == (1, True, [])
    site.pages["/robots.txt"] = ""
    ingest(f"{site.url}/")
    assert sections()[0][1] == "Plain."


def test_a_font_service_s_robots_file_costs_no_page(site):
    with FakeSite() as fonts:
        fonts.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
        site.pages["/"] = f'<link rel="stylesheet" href="{fonts.url}/a.css">{BODY}'
        summary = ingest(f"{site.url}/")
    assert (summary.stored, "a.css" in summary.omissions[0][1]) == (1, True)
