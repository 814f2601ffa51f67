import signal
import socket

import pytest
import requests
from django.core.management import CommandError

from tests.processes import Process, counterfoil, free_port
from tests.support import run

pytestmark = pytest.mark.slow


@pytest.fixture
def server(child_environment, tmp_path):
    port = free_port()
    # A lease longer than any test, so that only taking it back can explain an answer after a kill.
    env = child_environment | {"COUNTERFOIL_LEASE": "3600"}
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


def test_a_port_in_use_is_named(db):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError, match="already in use"):
        run("serve", "--port", taken.getsockname()[1])


def test_a_port_that_cannot_exist_is_refused(db):
    with pytest.raises(CommandError, match="not a port"):
        run("serve", "--port", 70000)
