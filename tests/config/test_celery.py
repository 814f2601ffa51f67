"""A real worker, beat and web server on PostgreSQL, with a Redis of the test's own."""

import shutil

import pytest
import requests
from django.db import connection

from delivery.models import Message
from tests.processes import Process, Redis, celery, counterfoil, free_port, wait_for
from tests.support import unavailable

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(connection.vendor != "postgresql", reason="Celery installs run on PostgreSQL"),
]


@pytest.fixture
def broker(tmp_path):
    if not shutil.which("redis-server"):
        unavailable("redis-server is not on PATH")
    with Redis(tmp_path) as redis:
        yield redis


@pytest.fixture
def program(child_environment, broker, tmp_path):
    env = child_environment | {"CELERY_BROKER_URL": broker.url, "COUNTERFOIL_LEASE": "8"}
    return lambda command, port=None: Process(command, tmp_path / "log", port=port, env=env)


def ask_over_http(port):
    api = f"http://127.0.0.1:{port}/api/v1/conversations/"
    chat = requests.post(api, json={}, timeout=60).json()
    requests.post(
        f"{api}{chat['id']}/messages/",
        json={"text": "How many members can a group hold?", "purpose": "product_spec", "ai_consent": True},
        headers={"Authorization": f"Bearer {chat['token']}"},
        timeout=60,
    ).raise_for_status()
    replies = Message.objects.filter(conversation=chat["id"]).exclude(kind="user")
    return lambda: wait_for(lambda: list(replies.values_list("kind", flat=True)), "a reply")


def test_a_worker_answers_and_a_question_asked_while_redis_is_down_is_not_lost(program, broker):
    port = free_port()
    with program(counterfoil("serve", "--port", port), port), program(celery("worker", "--concurrency=1")):
        assert ask_over_http(port)() == ["ai"]  # no beat yet, so this took a message
        broker.stop()
        replies = ask_over_http(port)
        broker.start()
        with program(celery("beat")):
            assert replies() == ["ai"]


def test_a_killed_workers_question_is_answered_once_by_the_next(program, ask, model):
    model.running.clear()
    replies = ask()
    with program(celery("beat")), program(celery("worker", "--queues=draft", "--concurrency=1")) as worker:
        assert model.asked.wait(120)
        worker.stop()
        model.running.set()
        worker.start()
        assert replies() == ["ai"]


def test_a_worker_that_holds_waiting_messages_outlives_redis(program, broker, ask, model):
    model.running.clear()
    replies = [ask() for _ in range(5)]  # four are drafted, and the worker holds the fifth
    worker = celery("worker", "--queues=draft", "--pool=threads", "--concurrency=4")
    with program(celery("beat")), program(worker):
        wait_for(lambda: len(model.calls("draft")) == 4, "every thread to be busy")
        broker.stop()
        broker.start()
        model.running.set()
        assert [each() for each in replies] == [["ai"]] * 5
        assert ask()() == ["ai"]
