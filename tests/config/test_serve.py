import signal
import socket

import pytest
import requests
from django.core.management import CommandError
from django.db import connection, transaction

from tests.processes import Process, counterfoil, free_port
from tests.support import run

pytestmark = pytest.mark.slow


@pytest.fixture
def server(child_environment, tmp_path):
    port = free_port()
    env = child_environment | {"COUNTERFOIL_LEASE": "15"}  # which work waits out after a kill
    with Process(counterfoil("serve", "--port", port), tmp_path / "log", port=port, env=env) as process:
        yield process


def test_it_serves_pages_answers_questions_and_stops_cleanly(server, ask):
    for path in ("/healthz", "/admin/login/", "/static/admin/css/base.css"):
        assert requests.get(f"http://127.0.0.1:{server.port}{path}", timeout=60).status_code == 200
    assert ask()() == ["ai"]
    assert server.stop(signal.SIGTERM) == 0
    assert "Traceback" not in server.log.read_text()


def test_a_poll_that_finds_nothing_keeps_its_connection(server):
    address = f"http://127.0.0.1:{server.port}/api/v1/conversations/"
    started = requests.post(address, json={}, timeout=60).json()
    headers = {"Authorization": f"Bearer {started['token']}"}
    poll = requests.get(f"{address}{started['id']}/messages/?after=0", headers=headers, timeout=60)
    assert poll.json()["results"] == []
    assert poll.headers.get("Connection") != "close"


def test_a_question_in_progress_at_a_kill_is_answered_once_after_the_restart(server, ask, model):
    model.running.clear()
    replies = ask()
    assert model.asked.wait(120)
    server.stop(signal.SIGKILL)
    model.running.set()
    server.start()
    assert replies() == ["ai"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has one lock for all writers")
def test_a_stuck_writer_gives_others_a_503_and_shows_in_health(server):
    site = f"http://127.0.0.1:{server.port}"
    started = requests.post(f"{site}/api/v1/conversations/", json={}, timeout=60).json()
    messages = f"{site}/api/v1/conversations/{started['id']}/messages/"
    visitor = {"headers": {"Authorization": f"Bearer {started['token']}"}, "timeout": 25}
    question = {"text": "How many members can a group hold?", "purpose": "product_spec", "ai_consent": True}

    with transaction.atomic():
        refused = requests.post(messages, json=question, **visitor)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert requests.get(messages, **visitor).json()["results"] == []
        assert requests.get(f"{site}/healthz", timeout=25).json()["reason"] == "database_locked"
        assert requests.get(f"{site}/readyz", timeout=25).ok

    assert requests.post(messages, json=question, **visitor).ok
    assert requests.get(f"{site}/healthz", timeout=25).ok


def test_a_port_in_use_is_named(db):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError, match="already in use"):
        run("serve", "--port", taken.getsockname()[1])


def test_a_port_that_cannot_exist_is_refused(db):
    with pytest.raises(CommandError, match="not a port"):
        run("serve", "--port", 70000)
