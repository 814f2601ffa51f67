import threading

import pytest
from django.db import transaction

from provenance import outbound
from provenance.outbound import NoReply, call
from tests.fakes.server import RESET, FakeServer, Response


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
