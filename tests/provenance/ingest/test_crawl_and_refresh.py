import gzip
import signal
import threading

import pytest
from django.core.management import CommandError
from django.utils import timezone

from delivery.channels.testing.server import Response
from provenance.models import Capture, Import, Source
from provenance.outbound import USER_AGENT
from provenance.runtime.jobs import drain
from tests.delivery.at_the_desk import withdraw
from tests.fakes.site import page, redirect
from tests.importing import ingest, refresh
from tests.support import run


@pytest.fixture
def docs(site):
    home = page("Home", "Welcome.", "a", "b#top", "index.html", "/blog/x", "private/p", "logo.png")
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /docs/private/",
        "/docs/": home,
        "/docs/index.html": home,
        "/docs/a": page("A", "A group holds 200 members."),
        "/docs/b": page("B", "Files may be 2 GB."),
    }
    return site


@pytest.fixture
def source(docs):
    ingest(f"{docs.url}/docs/a")
    return Source.objects.select_related("current").get()


def titles():
    return sorted(Source.objects.filter(withdrawn_at=None).values_list("title", flat=True))


def test_a_site_is_crawled_under_its_prefix_as_robots_allows(docs):
    assert "3 new" in run("ingest", f"{docs.url}/docs/")
    assert titles() == ["A", "B", "Home"]
    assert not docs.visits("/blog/x") + docs.visits("/docs/private/p") + docs.visits("/docs/logo.png")
    del docs.pages["/docs/b"]
    assert "0 new, 0 changed, 2 unchanged, 1 gone, 0 failed" in run("ingest", f"{docs.url}/docs/")
    assert docs.visits("/docs/a")[-1].headers["If-None-Match"]


@pytest.mark.parametrize("name", ["counterfoil", "Counterfoil/1", USER_AGENT])
def test_robots_rules_for_counterfoil_by_name_are_obeyed(docs, name):
    docs.pages["/robots.txt"] = f"User-agent: {name}\nDisallow: /docs/b\nDisallow: /docs/private/"
    ingest(f"{docs.url}/docs/")
    assert titles() == ["A", "Home"]


def test_a_crawl_stops_at_the_page_limit_and_says_so(docs, settings):
    settings.COUNTERFOIL_CRAWL_MAX_PAGES = 2
    assert "limit of 2 pages" in run("ingest", f"{docs.url}/docs/")
    assert titles() == ["A", "Home"]


def test_an_interrupted_crawl_resumes(docs):
    def press_ctrl_c():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        has_stopped.wait(30)
        return Response("", 503)

    has_stopped, last_page = threading.Event(), docs.pages["/docs/b"]
    docs.pages["/docs/b"] = press_ctrl_c
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl+C
    try:
        with pytest.raises(CommandError, match="Interrupted"):
            ingest(f"{docs.url}/docs/")
    finally:
        signal.signal(signal.SIGINT, handler)
        has_stopped.set()
    docs.pages["/docs/b"] = last_page
    assert ingest(f"{docs.url}/docs/").new == 3
    assert len(docs.visits("/docs/a")) == 1


def test_a_sitemap_index_with_a_gzipped_sitemap(docs):
    listed = f"<urlset><url><loc>{docs.url}/docs/a</loc></url></urlset>"
    docs.pages["/map.gz"] = Response(gzip.compress(listed.encode()))
    docs.pages["/map.xml"] = f"<sitemapindex><sitemap><loc>{docs.url}/map.gz</loc></sitemap></sitemapindex>"
    ingest(f"{docs.url}/map.xml")
    assert titles() == ["A"]


def test_a_short_retry_after_is_waited_for_and_a_long_one_pauses(docs, monkeypatch):
    waits = []
    monkeypatch.setattr("provenance.ingest.fetching.visitor.time.sleep", waits.append)
    for path, seconds in (("/docs/a", 5), ("/docs/b", 600)):
        docs.pages[path] = [Response("", 429, {"Retry-After": seconds}), docs.pages[path]]
    ingest(f"{docs.url}/docs/")
    assert 4 < max(waits) <= 5
    assert (titles(), Import.objects.get().state) == (["A", "Home"], "paused")
    Import.objects.update(due_at=timezone.now())
    drain(["fetch"])
    assert (titles(), Import.objects.get().state) == (["A", "B", "Home"], "done")


def test_each_change_is_a_new_capture_but_a_response_token_is_none(docs, source):
    first = docs.pages["/docs/a"]
    for html in (page("A", "A group holds 500 members."), first, first + "<script>token=7</script>"):
        docs.pages["/docs/a"] = html
        run("refresh")
    assert Capture.objects.count() == 3
    assert source.passages.get().text == "A group holds 200 members."


@pytest.mark.parametrize(
    "outage",
    [
        Response(page("Maintenance", "Back soon."), 503),
        Response("", 503, {"Retry-After": 3600}),
        page("Down for maintenance", "Back soon."),
        redirect("/login"),
        "",
    ],
)
def test_an_error_page_neither_replaces_a_capture_nor_makes_it_fresh(docs, source, outage):
    good, docs.pages["/docs/a"], docs.pages["/login"] = docs.pages["/docs/a"], outage, page("Hi", "Sign in.")
    assert "1 failed" in run("refresh")
    assert "1 failed" in run("refresh")
    assert Capture.objects.get().last_seen_at == source.current.last_seen_at
    assert Source.objects.get(failing_since__isnull=False).is_live
    docs.pages["/docs/a"] = good
    run("refresh")
    assert Capture.objects.get().last_seen_at > source.current.last_seen_at
    assert Source.objects.get().failing_since is None


@pytest.mark.parametrize("status", [404, 410])
def test_a_missing_page_is_withdrawn_until_it_returns(docs, source, status):
    docs.pages["/docs/a"] = [Response("", status), docs.pages["/docs/a"]]
    assert refresh().gone == 1
    assert not source.passages.exists()
    refresh()
    assert source.passages.exists()


def test_a_page_that_staff_withdrew_stays_out(docs, source):
    withdraw(source)
    refresh()
    ingest(source.url)
    assert not source.passages.exists()


def test_a_moved_internal_page_stays_internal(docs):
    run("ingest", f"{docs.url}/docs/a", "--kind", "internal")
    docs.pages["/docs/a"] = redirect("/docs/b", 301)
    refresh()
    assert list(Source.objects.filter(withdrawn_at=None).values_list("title", "kind")) == [("B", "internal")]


def test_the_schedule_refreshes_due_pages_and_finds_new_ones(docs):
    ingest(f"{docs.url}/docs/")
    docs.pages |= {"/docs/a": page("A", "Now 500.", "c"), "/docs/c": page("C", "New.")}
    Source.objects.filter(title="A").update(due_at=timezone.now())
    drain(["fetch"])
    assert Source.objects.get(title="A").passages.get().text == "Now 500."
    Import.objects.update(due_at=timezone.now())
    drain(["fetch"])
    assert "C" in titles()
    assert len(docs.visits("/docs/b")) == 1


def test_importing_an_internal_page_as_official_hands_it_to_the_trust_rules(docs):
    run("trust", f"127.0.0.1:{docs.port}", "--kind", "official")
    for kind in ("internal", "official"):
        run("ingest", f"{docs.url}/docs/a", "--kind", kind)
        assert Source.objects.get().kind == kind


def test_a_site_that_is_missing_everywhere_stays_until_that_is_confirmed(docs):
    run("ingest", f"{docs.url}/docs/")
    docs.pages.clear()
    with pytest.raises(CommandError, match="--withdraw-missing"):
        run("ingest", f"{docs.url}/docs/")
    assert refresh().gone == 0
    Source.objects.update(due_at=timezone.now())
    drain(["fetch"])
    assert titles() == ["A", "B", "Home"]
    assert "3 gone" in run("ingest", f"{docs.url}/docs/", "--withdraw-missing")
