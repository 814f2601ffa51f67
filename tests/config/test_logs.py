import io
import json
import logging

import pytest


@pytest.fixture
def lines(settings):
    """What the configured handler writes to standard error."""
    if not settings.LOGGING["formatters"]["safe"]["as_json"]:
        pytest.skip("at a terminal, the log is plain text")
    [handler] = [each for each in logging.getLogger().handlers if each.name == "stderr"]
    before = handler.setStream(stream := io.StringIO())
    yield lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    handler.setStream(before)


def test_a_request_is_logged_with_its_id_and_without_its_query(client, db, lines):
    response = client.get("/healthz?signature=abc123")
    [line] = lines()
    assert (line["message"], line["status"]) == ("GET /healthz 200", 200)
    assert line["request_id"] == response["X-Request-ID"]


@pytest.mark.parametrize(("given", "kept"), [("edge-0123456789", True), ('"forged line"', False)])
def test_a_proxys_request_id_is_kept_if_it_is_plain(client, db, given, kept):
    assert (client.get("/healthz", headers={"X-Request-ID": given})["X-Request-ID"] == given) is kept


def test_secrets_reach_neither_a_message_nor_a_traceback(monkeypatch, settings, lines):
    monkeypatch.setenv("QIITA_TOKEN", "hunter2-of-qiita")
    text = (
        "hunter2-of-qiita redis://:hunter2@broker/0 https://im.example/send?usersig=hunter2 Bearer hunter2 "
    )
    try:
        raise ValueError(text + settings.SECRET_KEY)
    except ValueError as error:
        logging.getLogger("config").exception("failed: %s", error)
    [line] = lines()
    assert line["message"] == "failed: *** redis://***@broker/0 https://im.example/send?*** Bearer *** ***"
    assert line["exception"].endswith(line["message"].removeprefix("failed: "))
