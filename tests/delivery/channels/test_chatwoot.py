import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from delivery.channels.chat import Malformed, NotAuthentic, Webhook
from delivery.channels.protocol import ChannelConfig, DoesNotFit, Outcome, Presence
from delivery.channels.testing.contract import ChannelContract, look_for, staff_message
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.chatwoot import AGENT, BOT, OPTIONS, FakeChatwoot, error, rendered

ChatwootChannel = adapter_of("chatwoot")


@pytest.fixture
def service():
    with FakeChatwoot() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig(OPTIONS, service.url)


@pytest.fixture
def channel(config):
    return ChatwootChannel(config)


@pytest.fixture
def address(service):
    return {"conversation": service.say("How many?")["conversation_id"]}


def as_posted(text):
    return ChatwootChannel(ChannelConfig(OPTIONS)).compose(staff_message({"conversation": 7}, text)).text


class TestContract(ChannelContract):
    adapter = ChatwootChannel

    def plant(self, service, post, *, ours):
        service.store(7, post.text, BOT if ours else AGENT)

    def test_a_post_is_found_pages_back_with_whether_it_was_delivered(self, service, channel, post):
        channel.send(post)
        for _ in range(45):
            service.say("+1")
        for status in ("sent", "failed"):
            service.posts[0]["status"] = status
            lookup = look_for(channel, post)
            assert (lookup.presence, lookup.undelivered) == (Presence.FOUND, status == "failed")

    def test_an_earlier_message_or_a_note_with_the_same_text_proves_nothing(self, service, channel, post):
        service.store(7, post.text, BOT)["created_at"] -= 60
        service.store(7, post.text, BOT, private=True)
        assert look_for(channel, post).presence == Presence.NOT_SEEN


@pytest.mark.parametrize(
    ("text", "outcome"),
    [("Validation failed: Too many messages", Outcome.NOT_NOW), ("undefined method", Outcome.UNKNOWN)],
)
def test_a_422_may_follow_a_stored_message(service, channel, address, text, outcome):
    service.respond = lambda request: error(422, text)
    assert channel.send(channel.compose(staff_message(address))).outcome == outcome


@given(
    st.lists(
        st.sampled_from(["{", "}}", "{{ contact.email }}", "{% endraw %}", "{% if x %}", "%", "`", "\n"])
    )
)
def test_no_text_runs_as_a_template(pieces):
    text = as_posted("".join(pieces))
    assert rendered(text) == text
    assert text.replace("\u200b", "") == "".join(pieces).strip()


def test_a_template_in_code_stays_as_it_is():
    assert (
        as_posted("Write `{{ name }}`:\n```\n{% if x %}\n```") == "Write `{{ name }}`:\n```\n{% if x %}\n```"
    )


def test_the_known_signature_is_accepted(channel, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    signature = "sha256=d64d67a81e31fce1e0a5f6d64c09d56ae0484199c0ee0c71df073557dbf6aae7"
    headers = {"X-Chatwoot-Timestamp": "1800000000", "X-Chatwoot-Signature": signature}
    with pytest.raises(Malformed):  # only an authentic body is parsed
        channel.receive(Webhook({}, headers, b'{"a":1}'))


def test_a_webhook_needs_a_fresh_signature_or_the_secret_in_its_url(service, channel):
    unsigned = replace(service.event(service.say("Hello")), headers={})
    assert channel.receive(replace(unsigned, query={"secret": "demo-secret"}).webhook).events
    for call in (unsigned, replace(unsigned, query={"secret": "demo"}), service.signed({}, age=400)):
        with pytest.raises(NotAuthentic):
            channel.receive(call.webhook)
    with pytest.raises(Malformed):
        channel.receive(service.signed({"event": "message_created"}).webhook)


def test_history_outranks_the_webhook(service, channel):
    real = service.say("Real")
    real["content_attributes"] = {"email": "aoi@example.com"}  # which does not make it a mail
    claimed = [
        channel.receive(service.event(real | change).webhook).events[0]
        for change in ({"content": "No"}, {"id": 5})
    ]
    assert (channel.confirm(claimed[0]).text, channel.confirm(claimed[1])) == ("Real", None)


@pytest.mark.parametrize(
    ("token", "shown", "problem"),
    [
        ("bot-token", None, ""),
        ("bot-token", {"id": 1, "token": "bot-token"}, ""),
        ("wrong", None, "bot_token: Chatwoot: HTTP 401"),
        ("user-token", None, "a user's token"),
        ("another-user", None, "a user's token"),
        ("another-bot", "bot-token", "not the token of the inbox's bot"),
        ("another-bot", {"id": 1, "token": "bot-token"}, "not the token of the inbox's bot"),
    ],
)
def test_the_check_accepts_only_the_bots_own_token(service, config, token, shown, problem):
    service.bot["access_token"] = shown
    found = ChatwootChannel(replace(config, options={**OPTIONS, "bot_token": token})).problems()
    assert [problem in each for each in found] == ([True] if problem else [])


@pytest.mark.parametrize("host", ["10.0.0.5", "[fd00::1]", "web", "host.docker.internal"])
def test_a_private_webhook_is_doubted_by_its_spelling(service, channel, host):
    assert channel.doubts() == []
    service.bot["outgoing_url"] = f"http://{host}:8000/hooks/chatwoot/?secret=hunter2"
    [doubt] = channel.doubts()
    assert ("SAFE_FETCH_ALLOW_PRIVATE_NETWORK" in doubt, host in doubt, "hunter2" in doubt) == (
        True,
        True,
        False,
    )


def test_a_plan_without_the_api_is_a_certain_refusal(service, channel, address):
    service.respond = lambda request: error(403, "API access is not enabled for this account")
    assert channel.send(channel.compose(staff_message(address))).outcome == Outcome.REFUSED


@pytest.mark.parametrize(
    ("details", "limit"),
    [
        ({"meta": {"channel": "Channel::Instagram"}}, 1000),
        ({"meta": {"channel": "Channel::TwilioSms"}, "additional_attributes": None}, 1600),
        (
            {
                "meta": {"channel": "Channel::FacebookPage"},
                "additional_attributes": {"type": "instagram_direct_message"},
            },
            1000,
        ),
    ],
)
def test_what_the_inbox_would_not_deliver_is_held_unless_it_is_a_note(service, channel, details, limit):
    service.details = details
    [event] = channel.receive(service.event(service.say("Hello")).webhook).events
    address = channel.confirm(event).thread.address
    channel.compose(staff_message(address, "a" * (limit - 50)))
    channel.compose(staff_message({**address, "private": True}, "a" * (limit + 1)))
    with pytest.raises(DoesNotFit):
        channel.compose(staff_message(address, "a" * (limit + 1)))
