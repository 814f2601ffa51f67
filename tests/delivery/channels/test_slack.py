import json
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from delivery.channels.chat import Malformed, NotAuthentic, Webhook
from delivery.channels.protocol import ChannelConfig, DoesNotFit, Outcome, Presence
from delivery.channels.testing.contract import SOURCE, ChannelContract, ai_message, look_for, staff_message
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.slack import BOT, OPTIONS, FakeSlack, as_stored, buttons_of, error
from tests.support import ROOT

SlackChannel = adapter_of("slack")
NOWHERE = {"channel": "C01", "thread_ts": "1.0"}


@pytest.fixture
def service():
    with FakeSlack() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig(OPTIONS, service.url)


@pytest.fixture
def channel(config):
    return SlackChannel(config)


@pytest.fixture
def address(service):
    return {"channel": "C01", "thread_ts": service.say("U07", f"<@{BOT}> How many?")["ts"]}


class TestContract(ChannelContract):
    adapter = SlackChannel

    def plant(self, service, post, *, ours):
        """With the text alone, as if Slack had dropped everything else."""
        service.store(
            {**post.address, "user": BOT if ours else "U07", "text": as_stored(post.payload["text"])}
        )

    def test_a_post_is_found_on_a_later_page_and_a_failed_page_is_not_absence(self, service, channel, post):
        for _ in range(40):
            service.store({**post.address, "user": "U08", "text": "+1"})
        channel.send(post)
        assert look_for(channel, post).presence == Presence.FOUND
        service.readable_pages = 1
        assert look_for(channel, post).presence == Presence.COULD_NOT_CHECK

    def test_without_metadata_the_same_text_is_still_told_apart(self, service, channel, address, post):
        service.keeps_metadata = False
        channel.send(channel.compose(staff_message(address, key="b" * 32)))
        assert look_for(channel, post).presence == Presence.NOT_SEEN
        channel.send(post)
        assert look_for(channel, post).remote_id == service.posts[1]["ts"]


def test_the_known_signature_is_accepted(channel, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    signature = "v0=90d60101f7c66dab6029a0fa1eb1f21d7e8459297509762493aa5700fc99127f"
    headers = {"X-Slack-Request-Timestamp": "1800000000", "X-Slack-Signature": signature}
    with pytest.raises(Malformed):  # only an authentic body is parsed
        channel.receive(Webhook({}, headers, b'{"a":1}'))


def test_a_changed_or_old_request_is_not_authentic(service, channel):
    for call in (replace(service.signed(b"{}"), body=b"{ }"), service.signed(b"{}", age=400)):
        with pytest.raises(NotAuthentic):
            channel.receive(call.webhook)


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"payload=", b"payload=%7B", b'{"type":"x","event_id":"E","event":{"type":"message"}}'],
)
def test_a_body_in_another_format_is_malformed(service, channel, body):
    with pytest.raises(Malformed):
        channel.receive(service.signed(body).webhook)


def test_talk_in_a_channel_that_cannot_concern_us_is_no_event(service, channel):
    assert channel.receive(service.event(service.say("U07", "Lunch?")).webhook).events == ()


def test_a_question_is_read_as_it_was_typed(service, channel):
    text = f"<@{BOT}> is a &lt; b on <http://example.com|example.com> &amp; <https://example.com/a>?"
    [event] = channel.receive(service.event(service.say("U07", text)).webhook).events
    assert channel.confirm(event).text == "is a < b on example.com & https://example.com/a?"


def test_missing_scopes_are_named(service, channel):
    assert channel.problems() == []
    service.scopes = service.scopes.replace("im:history,mpim:history", "mpim:history")
    [problem] = channel.problems()
    assert "scope im:history" in problem


def test_the_manifest_asks_for_the_scopes_that_are_checked(service, channel):
    manifest = yaml.safe_load(Path(ROOT, "docs/channels/slack-manifest.yaml").read_text())
    service.scopes = ""
    checked = re.findall(r"\w+:\w+", " ".join(channel.problems() + channel.doubts()))
    assert manifest["oauth_config"]["scopes"]["bot"] == checked


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("restricted_action_thread_locked", Outcome.REFUSED),
        ("messages_tab_disabled", Outcome.REFUSED),
        ("slack_connect_file_link_sharing_blocked", Outcome.REFUSED),
        ("rate_limited", Outcome.NOT_NOW),
        ("fatal_error", Outcome.UNKNOWN),
        ("never_heard_of", Outcome.UNKNOWN),
    ],
)
def test_an_error_is_definite_only_when_slack_says_so(service, channel, name, outcome):
    service.respond = lambda request: error(name)
    assert channel.send(channel.compose(staff_message(NOWHERE))).outcome == outcome


PIECES = [
    "<!channel>",
    "<@U01>",
    "&lt;!here&gt;",
    "[x](!here)",
    "[x](@U01)",
    "[",
    "](https://a.example/",
    ")",
]


@given(st.lists(st.sampled_from([*PIECES, "<", ">", "|", "`", "\n", "@here", "\\", "*"]), min_size=1))
def test_text_cannot_become_a_live_mention(pieces):
    text = "".join(pieces)[:200]
    source = replace(SOURCE, title=text, excerpt=text, url=text)
    message = replace(ai_message(NOWHERE, text), sources=(source,), limitations=(text,))
    payload = json.dumps(SlackChannel(ChannelConfig(OPTIONS)).compose(message).payload)
    assert not re.search(r"<(?!https://a\.example/)", payload)
    assert payload.count('"mrkdwn"') == payload.count('"verbatim": true')


def test_markdown_becomes_slacks_markup(channel):
    text = "**Up to** 200: [see](https://example.com/?a=1&b=2) [E1]\n\n- `a<b`\n- two\n\n```\nrows[2]\n```"
    assert channel.compose(ai_message(NOWHERE, text)).payload["blocks"][1]["text"]["text"] == (
        "*Up to* 200: <https://example.com/?a=1&amp;b=2|see> [E1]\n\n• `a&lt;b`\n• two\n\n```\nrows[2]\n```"
    )


def test_authors_and_source_kinds_look_different(channel):
    community = replace(SOURCE, id="E2", kind="community", kind_label="Community experience")
    message = replace(ai_message(NOWHERE), sources=(SOURCE, community))
    headings = [
        channel.compose(replace(message, kind=k)).payload["blocks"][0] for k in ("ai", "staff", "system")
    ]
    assert len({heading["elements"][0]["text"] for heading in headings}) == 3
    blocks = json.dumps(channel.compose(message).payload["blocks"])
    for shown in (":blue_book: *Official source*", ":speech_balloon: *Community experience*", "Receipt r1"):
        assert shown in blocks


def test_excerpts_give_way_to_the_limit_and_text_is_never_cut(channel):
    sources = (replace(SOURCE, excerpt="a" * 1500), replace(SOURCE, id="E2", excerpt="b" * 1500))
    blocks = json.dumps(channel.compose(replace(ai_message(NOWHERE), sources=sources)).payload["blocks"])
    assert "a" * 1500 in blocks
    assert "bbb" not in blocks
    with pytest.raises(DoesNotFit):
        channel.compose(staff_message(NOWHERE, "&" * 700))


def test_a_button_label_fits_after_escaping(channel):
    choices = [{"label": "Q&A " * 30, "reply": "1", "data": {}}]
    [button] = buttons_of(channel.compose(replace(ai_message(NOWHERE), extras={"choices": choices})).payload)
    assert button["text"]["text"] == ("Q&amp;A " * 10)[:73]


def test_staff_text_arrives_as_typed_and_a_table_keeps_its_columns(channel):
    typed, table = r"C:\Users\*name*\_tmp_", "| Plan | Size |\n|---|---|\n| Pro | 200 |"
    assert channel.compose(staff_message(NOWHERE, typed)).payload["blocks"][0]["text"]["text"] == typed
    answer = channel.compose(ai_message(NOWHERE, f"Limits:\n\n{table}\n\n[E1]")).payload["blocks"][1]
    assert answer["text"]["text"] == f"Limits:\n\n```\n{table}\n```\n\n[E1]"
