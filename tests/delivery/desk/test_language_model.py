"""An administrator connects a model in the desk."""

import pytest
from django.contrib.admin.models import LogEntry

from delivery.channels.testing.server import Response
from receipts.models import ModelConnection
from tests.delivery.chatting import GROUP_SIZE, last
from tests.delivery.desk.staff import Form, act, asked, words
from tests.fakes.llm import FakeModel, completion, read_as
from tests.receipts.asking import codes, decision

pytestmark = pytest.mark.usefixtures("pages")

PAGE, KEY = "/admin/model/", "sk-a-key-for-tests"


@pytest.fixture
def server():
    with FakeModel() as fake:
        yield fake


def connect(client, server, **typed):
    return act(
        client, PAGE, "test", **{"provider": "", "url": f"{server.url}/v1", "model": "m", "key": KEY} | typed
    )


def keys_sent_to(server):
    return {request.headers.get("Authorization") for request in server.requests}


def test_pasting_a_key_and_pressing_test_switches_the_model_on(administrator, server):
    assert "Connect a language model" in words(administrator.get("/admin/"))
    page = connect(administrator, server, key=f" {KEY}\n", url=f"{server.url}/v1/chat/completions")
    assert "Passed its trial" in words(page)
    assert "can have up to 200" in last(asked(GROUP_SIZE)).text
    assert keys_sent_to(server) == {f"Bearer {KEY}"}
    assert (
        KEY not in f"{page.text} {list(ModelConnection.objects.values())} {list(LogEntry.objects.values())}"
    )

    stale = Form(administrator, PAGE, "disconnect")
    act(administrator, PAGE, "disconnect")
    assert (decision()["quoted"], stale.send().status_code) == (True, 409)


def test_the_stored_key_stays_for_its_server_and_goes_to_no_other(administrator, server):
    connect(administrator, server)
    connect(administrator, server, key="", model="another")
    assert keys_sent_to(server) == {f"Bearer {KEY}"}
    with FakeModel() as other:
        connect(administrator, other, key="")
    assert keys_sent_to(other) == {None}


def test_a_server_that_cannot_be_asked_does_not_replace_one_that_works(administrator, server):
    connect(administrator, server)
    with FakeModel() as other:
        other.read = Response(f"No such key as {KEY}-typo", 401)
        page = connect(administrator, other, key=f"{KEY}-typo")
    assert "HTTP 401: No such key as [secret]" in words(page)
    assert ModelConnection.objects.get().url == f"{server.url}/v1"


@pytest.mark.parametrize(
    "typed",
    [{"url": ""}, {"url": "ftp://a.example"}, {"url": "https://a.example/v1?x=1"}, {"key": "鍵 です"}],
)
def test_bad_input_is_marked_and_nothing_is_sent(administrator, server, typed):
    page = connect(administrator, server, **typed)
    assert (page.status_code, server.requests, ModelConnection.objects.exists()) == (400, [], False)


def test_a_providers_key_does_not_go_to_an_address_that_was_left_in_the_form(administrator, server):
    page = connect(administrator, server, provider="http://localhost:8080/v1")
    assert ("Clear the address" in words(page), server.requests) == (True, [])


def test_staff_see_why_a_model_failed_its_trial(administrator, agent, server):
    server.trial = completion("I am a little model.")
    assert "Failed its trial" in words(connect(administrator, server))
    assert "I am a little model" in words(agent.get("/admin/"))
    assert decision()["quoted"]


def test_the_environment_wins(administrator, server, model, settings):
    url, settings.COUNTERFOIL_LLM_URL = settings.COUNTERFOIL_LLM_URL, ""
    connect(administrator, server)
    settings.COUNTERFOIL_LLM_URL = url
    server.requests.clear()
    assert "Passed its trial" in words(act(administrator, PAGE, "test"))
    assert (decision()["quoted"], server.requests) == (False, [])


def test_a_lost_credential_key_is_named_and_the_key_can_be_entered_again(administrator, server, settings):
    connect(administrator, server)
    settings.COUNTERFOIL_CREDENTIAL_KEY = "another key"
    assert codes(decision()) == ["draft_failed"]
    assert "encrypted under another key" in words(administrator.get(PAGE))
    connect(administrator, server)
    assert codes(decision()) == []


def test_only_an_administrator_connects_one(approver, server):
    assert approver.post(PAGE, {"do": "test", "url": server.url}).status_code == 403
    assert server.requests == []


def test_in_chat_the_model_reads_a_message_before_any_word_list_does(model):
    assert asked("Can a manager see my chat?").handoffs.get().reason == "no_evidence"
    model.read = read_as("", kind="wants_person", language="zh")
    conversation = asked("我要找真人")
    assert (conversation.handoffs.get().reason, conversation.language) == ("person_requested", "en")
