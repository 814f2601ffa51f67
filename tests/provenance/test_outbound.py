import socket
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import transaction

from delivery.channels.testing.server import RESET, FakeServer, Response
from provenance import outbound
from provenance.outbound import NoReply, call
from tests.support import ROOT


class Service(FakeServer):
    def __init__(self, answer):
        super().__init__()
        self.respond = lambda request: answer()


@pytest.mark.parametrize(
    "answer",
    [
        lambda: RESET,
        lambda: Response("cut short", headers={"Content-Length": 100}),
        lambda: Response("not gzip", headers={"Content-Encoding": "gzip"}),
        lambda: Response("x" * 1001),
        lambda: threading.Event().wait(1) or Response("late"),
    ],
    ids=["dropped", "cut short", "garbled", "too large", "late"],
)
def test_an_incomplete_reply_is_no_reply_and_is_not_asked_for_again(answer, monkeypatch):
    monkeypatch.setattr(outbound, "MAX_REPLY_BYTES", 1000)
    with Service(answer) as service, pytest.raises(NoReply) as failure:
        call("POST", f"{service.url}/?signature=hunter2", timeout=0.5)
    assert len(service.requests) == 1
    assert "hunter2" not in str(failure.value)


def test_a_redirect_is_not_followed():
    with Service(lambda: Response(status=307, headers={"Location": "/elsewhere"})) as service:
        assert call("POST", service.url, timeout=30).status == 307
    assert len(service.requests) == 1


def test_no_call_is_made_inside_a_transaction(db):
    with Service(Response) as service, transaction.atomic(), pytest.raises(RuntimeError):
        call("POST", service.url, timeout=30)
    assert not service.requests


def test_the_user_agent_names_the_major_version():
    major = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"].split(".")[0]
    with Service(Response) as service:
        call("GET", service.url, timeout=30)
    assert service.requests[0].headers["User-Agent"] == f"Counterfoil/{major}"


def test_a_netrc_entry_never_replaces_or_adds_a_login(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Service(Response) as service:
        call("GET", service.url, timeout=30, headers={"Authorization": "Bearer ours"})
        call("GET", service.url, timeout=30)
    assert [each.headers.get("Authorization") for each in service.requests] == ["Bearer ours", None]


def test_a_proxy_from_the_environment_is_used(monkeypatch):
    with Service(Response) as proxy, Service(Response) as service:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "unused.invalid")
        call("GET", service.url, timeout=30)
    assert (len(proxy.requests), len(service.requests)) == (1, 0)


@pytest.mark.parametrize(
    "start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 302 Found\r\nLocation: /\r\n\r\n"]
)
def test_a_server_that_drips_for_ever_is_hung_up_on(start):
    def drip(connection):
        connection.sendall(start)
        for _ in range(3000):
            threading.Event().wait(0.02)
            connection.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        calling = pool.submit(call, "POST", f"http://127.0.0.1:{server.getsockname()[1]}", timeout=1)
        with server.accept()[0] as connection, pytest.raises(ConnectionError):
            drip(connection)
        assert isinstance(calling.exception(), NoReply)


def test_nothing_is_sent_after_the_deadline_even_if_the_name_resolves_later(monkeypatch):
    gave_up, resolve = threading.Event(), socket.getaddrinfo
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr(socket, "getaddrinfo", lambda *query: gave_up.wait() and resolve(*query))
        with pytest.raises(NoReply):
            call("POST", f"http://127.0.0.1:{server.getsockname()[1]}", timeout=0.2)
        gave_up.set()
        with server.accept()[0] as connection:
            assert connection.recv(100) == b""
