import gzip
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from delivery.channels.testing.server import Response
from provenance.models import Source
from tests.fakes.site import FakeSite, page, redirect
from tests.importing import ingest
from tests.receipts.asking import codes, decision
from tests.support import trust

TIME_LIMIT = "provenance.ingest.fetching.safe.MAX_SECONDS"


def reason(url):
    summary = ingest(url)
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
    trust(f"127.0.0.1:{site.port}", "official")
    with FakeSite() as forum:
        site.pages["/a"] = redirect(f"{forum.url}/post")
        forum.pages["/post"] = f'<link rel="canonical" href="{site.url}/a">' + page("Post", "It worked.")
        ingest(f"{site.url}/a", kind="official")
    source = Source.objects.get()
    assert (source.url, source.kind) == (f"{forum.url}/post", "community")
    assert source.current.redirects == [f"{site.url}/a", f"{forum.url}/post"]
    assert forum.requests[-1].headers["Host"] == f"127.0.0.1:{forum.port}"


def test_size_counts_after_decompression(site):
    body = gzip.compress(b"a" * (25_000_001))
    site.pages["/a"] = Response(body, headers={"Content-Encoding": "gzip"})
    assert "larger than 25 MB" in reason(f"{site.url}/a")


def test_redirects_and_time_are_limited(site, monkeypatch):
    site.pages = {f"/{step}": redirect(f"/{step + 1}") for step in range(20)}
    assert "more than 10" in reason(f"{site.url}/0")
    site.pages["/loop"] = redirect("/loop")
    assert "loop" in reason(f"{site.url}/loop")
    monkeypatch.setattr(TIME_LIMIT, 0.2)
    site.pages["/slow"] = lambda: time.sleep(1) or Response("late")
    assert "time limit" in reason(f"{site.url}/slow")


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_fetch_that_times_out_hangs_up(site, monkeypatch, start):
    def drip(server):
        with server.accept()[0] as connection:
            connection.sendall(start)
            for _ in range(1000):
                time.sleep(0.02)
                connection.sendall(b"x")

    monkeypatch.setattr(TIME_LIMIT, 1)
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        dripping = pool.submit(drip, server)
        assert "time limit" in reason(f"http://127.0.0.1:{server.getsockname()[1]}/a")
        assert isinstance(dripping.exception(), ConnectionError)


@pytest.mark.parametrize(("label", "codec"), [("Shift_JIS", "cp932"), ("EUC-JP", "euc_jis_2004")])
def test_a_charset_declared_only_in_a_meta_tag_is_used(site, label, codec):
    site.pages["/a"] = Response(f'<meta charset="{label}"><p>料金表①</p>'.encode(codec))
    ingest(f"{site.url}/a")
    assert Source.objects.get().passages.get().text == "料金表①"


def test_an_undecodable_page_is_not_evidence(site):
    site.pages["/a"] = Response(b'<meta charset="utf-8"><p>' + "料金表①".encode("cp932"))
    assert "cannot be decoded" in reason(f"{site.url}/a")


def test_a_search_hit_counts_only_once_its_page_is_captured(site, settings):
    assert codes(decision("limits")) == ["no_evidence"]
    assert site.requests == []
    settings.COUNTERFOIL_SEARXNG_URL = site.url
    hits = [{"url": None}, {"url": f"{site.url}/gone"}, {"url": f"{site.url}/a", "content": "Up to 5."}]
    site.pages = {"/search": Response({"results": hits}), "/a": page("Limits", "Up to 200.")}
    decision("!! group :ja limits")
    assert site.visits("/search")[0].query["q"] == "group ja limits"
    assert Source.objects.get(kind="community").passages.get().text == "Up to 200."
    site.pages["/search"] = Response("", 403)
    assert codes(decision("Which pizza is best?")) == ["no_evidence"]
    assert (len(site.visits("/search")), Source.objects.count()) == (2, 1)


@pytest.mark.parametrize(
    ("reply", "logged"),
    [
        (Response({"results": [], "unresponsive_engines": [["brave", "timeout"]]}), "brave"),
        (Response("", 429), "pass_ip"),
    ],
)
def test_a_search_outage_is_logged_with_its_cause(site, settings, caplog, reply, logged):
    settings.COUNTERFOIL_SEARXNG_URL, site.pages["/search"] = site.url, reply
    assert (codes(decision("limits")), Source.objects.count()) == (["no_evidence"], 0)
    assert logged in caplog.text


def test_a_hosts_next_address_is_tried(site, monkeypatch):
    resolve, connect, tried = socket.getaddrinfo, socket.socket.connect, []

    def two_addresses(host, *rest):
        return (
            [(2, 1, 6, "", (each, 0)) for each in ("127.0.0.2", "127.0.0.1")]
            if host == "two.test"
            else resolve(host, *rest)
        )

    def only_the_second_answers(self, address):
        tried.append(address[0])
        if address != ("127.0.0.1", site.port):
            raise ConnectionRefusedError
        connect(self, address)

    monkeypatch.setattr("django.conf.settings.COUNTERFOIL_FETCH_ALLOW", ["127.0.0.0/30"])
    monkeypatch.setattr(socket, "getaddrinfo", two_addresses)
    monkeypatch.setattr(socket.socket, "connect", only_the_second_answers)
    site.pages["/a"] = page("A", "Text.")
    assert ingest(f"http://two.test:{site.port}/a").new == 1
    assert tried[:2] == ["127.0.0.2", "127.0.0.1"]


def test_a_private_certificate_authority_can_be_named(site, monkeypatch, tmp_path):
    authority, context, server = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), FakeSite()
    authority.issue_cert("wiki.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server._server.socket = context.wrap_socket(server._server.socket, server_side=True)
    server.pages["/a"] = page("A", "Text.")
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port, *rest: [(2, 1, 6, "", ("127.0.0.1", port))])
    with server:
        assert "certificate" in reason(f"https://wiki.test:{server.port}/a")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        assert "certificate" in reason(f"https://other.test:{server.port}/a")
        assert ingest(f"https://wiki.test:{server.port}/a").new == 1
