"""The web server at its limits, with an application that answers when it is told to."""

import socket
import threading
from contextlib import ExitStack

import pytest
import requests
from waitress import wasyncore

from config.http import overload
from tests.processes import wait_for


@pytest.fixture
def may_answer():
    return threading.Event()


@pytest.fixture
def server(monkeypatch, may_answer):
    def application(environ, start_response):
        may_answer.wait(120)
        start_response("200 OK", [("Content-Length", "0")])
        return []

    monkeypatch.setattr(overload, "MAX_CONNECTIONS", 20)
    server = overload.RefusingServer(application, socket.create_server(("127.0.0.1", 0)), threads=1)
    server.url = f"http://127.0.0.1:{server.effective_port}/"
    running = threading.Thread(target=server.run, daemon=True)
    running.start()
    yield server
    may_answer.set()
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
    running.join(60)


@pytest.fixture
def connect(server):
    def open_one(sent):
        client = clients.enter_context(socket.create_connection(("127.0.0.1", server.effective_port), 60))
        client.sendall(sent)
        return client

    with ExitStack() as clients:
        yield open_one


@pytest.mark.parametrize("sent", [b"", b"GET / HTT"])
def test_idle_connections_make_way_for_a_new_visitor(server, connect, may_answer, sent):
    may_answer.set()
    for _ in range(200):
        connect(sent)
    assert requests.get(server.url, timeout=60).status_code == 200


@pytest.mark.parametrize(
    ("limit", "value", "queued"), [("MAX_WAITING_REQUESTS", 3, 3), ("MAX_WAIT_SECONDS", 0, 1)]
)
def test_behind_a_full_queue_a_request_is_refused_and_those_in_it_are_served(
    server, connect, may_answer, monkeypatch, limit, value, queued
):
    dispatcher, request = server.task_dispatcher, b"GET / HTTP/1.1\r\nHost: here\r\n\r\n"
    wait_for(lambda: dispatcher.active_count == 0, "the thread to start")
    clients = [connect(request)]
    wait_for(lambda: dispatcher.active_count == 1, "the first request")
    clients += [connect(request) for _ in range(queued)]
    wait_for(lambda: len(dispatcher.queue) == queued, "the queue")
    monkeypatch.setattr(overload, limit, value)

    refused = requests.get(server.url, timeout=60)

    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    may_answer.set()
    assert {client.recv(15) for client in clients} == {b"HTTP/1.1 200 OK"}
    assert requests.get(server.url, timeout=60).status_code == 200
