import gzip
import socket
import time

import pytest

from provenance.ingest import ingest_url
from provenance.ingest.fetching import safe
from provenance.ingest.websearch import discover
from provenance.models import Source
from provenance.trust import set_rule
from tests.fakes.server import Response
from tests.fakes.site import FakeSite, page, redirect


def reason(url):
    summary = ingest_url(url)
    assert summary.stored == 0
    return (summary.failures + summary.skips)[0][1]


def test_a_private_address_is_refused_before_any_request(site, settings):
    settings.COUNTERFOIL_FETCH_ALLOW = []
    assert "COUNTERFOIL_FETCH_ALLOW" in reason(f"{site.url}/a")
    assert site.requests == []


def test_a_redirect_to_an_address_that_is_not_allowed_is_refused(site, monkeypatch):
    resolve = socket.getaddrinfo

    def stub(host, *rest):
        return [(2, 1, 6, "", ("127.0.0.2", 0))] if host == "intranet.test" else resolve(host, *rest)

    def connect_only_to_the_site(self, address, connect=socket.socket.connect):
        assert address == ("127.0.0.1", site.port)
        connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", stub)
    monkeypatch.setattr(socket.socket, "connect", connect_only_to_the_site)
    site.pages["/a"] = redirect("http://intranet.test/")
    assert "intranet.test is a private address" in reason(f"{site.url}/a")


def test_the_final_url_decides_the_kind_and_a_canonical_link_does_not(site):
    set_rule(f"127.0.0.1:{site.port}", "official")
    with FakeSite() as forum:
        site.pages["/a"] = redirect(f"{forum.url}/post")
        forum.pages["/post"] = f'<link rel="canonical" href="{site.url}/a">' + page("Post", "It worked.")
        ingest_url(f"{site.url}/a", kind="official")
    source = Source.objects.get()
    assert (source.url, source.kind) == (f"{forum.url}/post", "community")
    assert source.current.redirects == [f"{site.url}/a", f"{forum.url}/post"]
    assert forum.requests[-1].headers["Host"] == f"127.0.0.1:{forum.port}"


def test_size_counts_after_decompression(site):
    body = gzip.compress(b"a" * (safe.MAX_BYTES + 1))
    site.pages["/a"] = Response(body, headers={"Content-Encoding": "gzip"})
    assert "larger than 25 MB" in reason(f"{site.url}/a")


def test_redirects_and_time_are_limited(site, monkeypatch):
    site.pages = {f"/{step}": redirect(f"/{step + 1}") for step in range(20)}
    assert "more than 10" in reason(f"{site.url}/0")
    site.pages["/loop"] = redirect("/loop")
    assert "loop" in reason(f"{site.url}/loop")
    monkeypatch.setattr(safe, "MAX_SECONDS", 0.2)
    site.pages["/slow"] = lambda: time.sleep(1) or Response("late")
    assert "time limit" in reason(f"{site.url}/slow")


@pytest.mark.parametrize(("label", "codec"), [("Shift_JIS", "cp932"), ("EUC-JP", "euc_jis_2004")])
def test_a_charset_declared_only_in_a_meta_tag_is_used(site, label, codec):
    site.pages["/a"] = Response(f'<meta charset="{label}"><p>料金表①</p>'.encode(codec))
    ingest_url(f"{site.url}/a")
    assert Source.objects.get().passages.get().text == "料金表①"


def test_an_undecodable_page_is_not_evidence(site):
    site.pages["/a"] = Response(b'<meta charset="utf-8"><p>' + "料金表①".encode("cp932"))
    assert "cannot be decoded" in reason(f"{site.url}/a")


def test_a_search_hit_counts_only_once_its_page_is_captured(site, settings):
    assert discover("limits") == 0
    settings.COUNTERFOIL_SEARXNG_URL = site.url
    hits = [{"url": None}, {"url": f"{site.url}/gone"}, {"url": f"{site.url}/a", "content": "Up to 5."}]
    site.pages = {"/search": Response({"results": hits}), "/a": page("Limits", "Up to 200.")}
    assert discover("!! group :ja limits") == 1
    assert site.visits("/search")[0].query["q"] == "group ja limits"
    assert Source.objects.get(kind="community").passages.get().text == "Up to 200."
    site.pages["/search"] = Response("", 403)
    assert discover("limits") == 0
