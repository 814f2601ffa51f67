"""A page is read again when its style sheet changes, and not when the sheet is lost."""

from datetime import timedelta

import pytest
from django.utils import timezone

from delivery.channels.testing.server import Response
from provenance.models import Source
from provenance.signals import source_changed
from tests.fakes.site import page
from tests.importing import ingest, refresh
from tests.provenance.ingest.reading import sections, write

pytestmark = pytest.mark.django_db

LINK = '<link rel="stylesheet" href="a.css">'
BODY = "<main>Seen.<p>Secret.</p></main>"
SHOWS, HIDES = "p { margin: 0 }", "p { display: none }"
LOST = {
    "missing": Response("Not found", 404),
    "refused": Response("", 403),
    "failing": Response("", 500),
    "empty": Response(""),
    "an error page": Response("<!doctype html><h1>Sorry</h1>"),
}


def text():
    return " ".join(text for _heading, text in sections())


@pytest.fixture(params=["with an ETag", "with none"])
def url(site, request):
    site.pages["/a"] = LINK + BODY if request.param == "with an ETag" else Response(LINK + BODY)
    return f"{site.url}/a"


@pytest.mark.parametrize("again", [ingest, lambda url: refresh()], ids=["ingest", "refresh"])
@pytest.mark.parametrize("sheet", ["/a.css", "/b.css"])
def test_a_fetched_page_follows_its_sheets(site, url, again, sheet):
    site.pages["/a.css"] = "@import 'b.css';"
    ingest(url)
    site.pages[sheet] = HIDES
    assert (again(url).changed, text()) == (1, "Seen.")
    assert again(url).unchanged == 1
    site.pages[sheet] = SHOWS
    assert (again(url).changed, "Secret." in text()) == (1, True)


def test_what_rests_on_the_page_is_told(site, url):
    site.pages["/a.css"], told = SHOWS, []
    ingest(url)

    def note(source, **_rest):
        told.append(source.key)

    source_changed.connect(note)
    site.pages["/a.css"] = HIDES
    refresh()
    source_changed.disconnect(note)
    assert told == [url]


@pytest.mark.parametrize("sheet", [SHOWS, LOST["failing"]])
def test_a_refresh_asks_once_whether_a_shared_sheet_has_changed(site, sheet):
    site.pages = {"/": LINK + page("Home", "One.", "b"), "/b": LINK + page("B", "Two."), "/a.css": SHOWS}
    ingest(f"{site.url}/")
    site.pages["/a.css"], site.requests[:] = sheet, []
    refresh()
    asked = [each for each in site.requests if each.path != "/robots.txt"]
    assert [each.path for each in asked] == ["/", "/a.css", "/b"]
    assert all(each.headers["If-None-Match"] for each in asked)


@pytest.mark.parametrize("how", LOST)
@pytest.mark.parametrize("other", [SHOWS, "h1 { margin: 0 }"], ids=["alone", "as another changes"])
def test_losing_a_sheet_publishes_nothing(site, url, how, other):
    site.pages |= {"/a.css": f"@import 'b.css'; {SHOWS}", "/b.css": HIDES}
    ingest(url)
    site.pages |= {"/a.css": f"@import 'b.css'; {other}", "/b.css": LOST[how]}
    for _day in range(2):
        assert ("b.css" in refresh().text, text()) == (True, "Seen.")
        Source.objects.exclude(failing_since=None).update(failing_since=timezone.now() - timedelta(days=2))
    site.pages["/b.css"] = SHOWS
    assert (refresh().changed, "Secret." in text()) == (1, True)


def test_an_edited_page_waits_for_a_sheet_that_has_gone_missing(site, url):
    site.pages["/a.css"] = HIDES
    ingest(url)
    site.pages = {"/a": LINK + BODY.replace("Seen", "New")}
    assert (refresh().failed, text()) == (1, "Seen.")


def test_a_page_from_before_sheets_were_recorded_is_read_again(site, url):
    site.pages["/a.css"] = SHOWS
    ingest(url)
    Source.objects.update(sheets=None)
    site.pages["/a.css"] = HIDES
    refresh()
    assert text() == "Seen."


@pytest.mark.parametrize(
    ("name", "content", "sheet"),
    [
        ("a.html", LINK + BODY, "a.css"),
        ("a.html", (LINK + BODY).encode("utf-16"), "a.css"),
        ("a.html", f'<link rel="stylesheet" href = " a&amp;b (1).css">{BODY}', "a&b (1).css"),
        ("a.html", f'<style>@import url( "a.css" );</style>{BODY}', "a.css"),
        ("a.md", f"{LINK}\n\n<div>Seen.</div>\n\nSecret.", "a.css"),
    ],
)
def test_a_file_follows_its_sheet_and_fails_without_it(tmp_path, name, content, sheet):
    ingest(write(tmp_path, {name: content, sheet: SHOWS}))
    assert (ingest(write(tmp_path, {sheet: HIDES})).changed, text()) == (1, "Seen.")
    (tmp_path / sheet).unlink()
    assert ("is missing" in ingest(tmp_path).failures[0][1], text()) == (True, "Seen.")
    assert ingest(write(tmp_path, {name: BODY})).changed == 1


@pytest.mark.parametrize(
    ("name", "mention"), [("a.md", f"```html\n{LINK}\n```\n\n"), ("a.html", '<a href="a.css">Sample</a>')]
)
def test_a_file_that_only_mentions_a_sheet_does_without_it(tmp_path, name, mention):
    ingest(write(tmp_path, {name: f"{mention}<p>Old.</p>", "a.css": SHOWS}))
    (tmp_path / "a.css").unlink()
    assert not ingest(write(tmp_path, {name: f"{mention}<p>New.</p>"})).failures
    assert "New." in text()


def test_a_file_imported_without_its_sheet_asks_for_the_folder(tmp_path):
    ingest(write(tmp_path, {"sub/a.html": LINK.replace("a.css", "../a.css?v=1") + BODY, "a.css": HIDES}))
    assert "import the folder that holds it" in ingest(tmp_path / "sub/a.html").failures[0][1]
    assert (ingest(tmp_path).failures, text()) == ([], "Seen.")
