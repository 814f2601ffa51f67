import base64
import json
import time
import zlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from delivery.channels.chat import Choices, Malformed, NotAuthentic, PartlyListed, Unsupported, Webhook
from delivery.channels.protocol import ChannelConfig, ChannelError, DoesNotFit, Outcome, Presence
from delivery.channels.testing.contract import SOURCE, ChannelContract, ai_message, look_for, staff_message
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.tencent import OPTIONS, FakeTencent, fail, signature_of

TencentChannel = adapter_of("tencent")
DIRECT = {"peer": "aoi"}
GROUP = {"group": "@TGS#1", "topic": "", "asker": "aoi"}


@pytest.fixture
def service():
    with FakeTencent() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig(OPTIONS, service.url)


@pytest.fixture
def channel(config):
    return TencentChannel(config)


def heard(channel, call):
    [event] = channel.receive(call.webhook).events
    return channel.confirm(event)


class TestContract(ChannelContract):
    adapter = TencentChannel

    @pytest.fixture(params=[DIRECT, GROUP], ids=["direct", "group"])
    def address(self, request):
        return request.param

    def plant(self, service, post, *, ours):
        service.store(post.payload if ours else {**post.payload, "From_Account": "aoi", "To_Account": "bot"})

    def test_a_post_is_found_many_pages_back_and_a_failed_page_is_not_absence(self, service, channel, post):
        channel.send(post)
        for _ in range(45):
            service.say("aoi", "あ" * 300, group=post.address.get("group"))
        assert look_for(channel, post).presence == Presence.FOUND
        service.readable_pages = 1
        assert look_for(channel, post).presence == Presence.COULD_NOT_CHECK

    def test_an_earlier_message_with_the_same_text_proves_nothing(self, channel, address, post):
        channel.send(channel.compose(staff_message(address, key="b" * 32)))
        assert look_for(channel, post).presence == Presence.NOT_SEEN

    def test_absence_from_expired_history_proves_nothing(self, channel, post):
        lookup = channel.find(post, remote_id="", since=datetime.now(UTC) - timedelta(days=8))
        assert lookup.presence == Presence.COULD_NOT_CHECK


def test_signatures_match_the_known_vectors(service, channel, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    channel.identify()
    packed = service.requests[0].query["usersig"].translate(str.maketrans("*-_", "+/="))
    claims = json.loads(zlib.decompress(base64.b64decode(packed)))
    assert claims["TLS.sig"] == signature_of(claims)
    assert signature_of(claims | {"TLS.expire": 86400}) == "MRzj+t0QmJ228nsu8ljJiBGLBKYNxdgEs52JScy5Pgo="
    sign = "2640b585670fe9f8efde8e0c0ea316f52c2848fce32b537636c9042f46389d66"
    query = {"SdkAppid": "1400000001", "RequestTime": "1800000000", "Sign": sign}
    assert channel.receive(Webhook(query, {}, b"{}")).reply["ActionStatus"] == "OK"


def test_the_region_picks_the_host():
    tokyo = TencentChannel(ChannelConfig({**OPTIONS, "region": "Tokyo"}))
    assert tokyo.service.base_url == "https://adminapijpn.im.qcloud.com"
    with pytest.raises(ChannelError, match="one of: china, singapore"):
        TencentChannel(ChannelConfig({**OPTIONS, "region": "mars"}))


@pytest.mark.parametrize("option", ["sdk_app_id", "admin_user", "secret_key"])
def test_the_option_at_fault_is_named(config, option):
    with pytest.raises(ChannelError, match=f"Check .*{option}"):
        TencentChannel(replace(config, options={**OPTIONS, option: "12"})).identify()


def test_a_missing_bot_account_is_a_problem(service, channel):
    assert channel.problems() == []
    service.missing_accounts.add("bot")
    assert "no account named bot" in channel.problems()[0]


@pytest.mark.parametrize(
    ("code", "outcome"),
    [(20003, Outcome.REFUSED), (10023, Outcome.NOT_NOW), (90992, Outcome.UNKNOWN), (1, Outcome.UNKNOWN)],
)
def test_http_200_can_be_a_failure(service, channel, code, outcome):
    service.respond = lambda request: fail(code)
    assert channel.send(channel.compose(staff_message(DIRECT))).outcome == outcome


def test_ok_can_be_a_dropped_message(service, channel):
    service.drops = 1
    assert channel.send(channel.compose(staff_message(GROUP))).outcome == Outcome.NOT_NOW


def test_the_receipt_is_data_and_whole_excerpts_give_way_to_the_size_limit(channel):
    sources = tuple(replace(SOURCE, id=f"E{n}", excerpt="あ" * 900) for n in range(1, 5))
    post = channel.compose(replace(ai_message(DIRECT), sources=sources))
    data = json.loads(post.payload["CloudCustomData"])
    assert data["kind"] == "ai"
    assert [len(item.get("excerpt", "")) for item in data["receipt"]["evidence"]] == [900, 900, 0, 0]
    assert all(item["excerpt_hash"] for item in data["receipt"]["evidence"])
    assert channel.send(post).outcome == Outcome.ACCEPTED


def test_long_text_is_never_cut(channel):
    with pytest.raises(DoesNotFit):
        channel.compose(staff_message(DIRECT, "あ" * 2700))


@pytest.mark.parametrize(
    "change", [{"Sign": "0" * 64}, {"Sign": "署名"}, {"RequestTime": "soon"}, {"SdkAppid": "1400000002"}]
)
def test_a_callback_needs_our_signature_and_app(service, channel, change):
    call = service.callback(service.say("aoi", "Hello"))
    call.query |= change
    with pytest.raises(NotAuthentic):
        channel.receive(call.webhook)


@pytest.mark.parametrize("age", [400, -400])
def test_a_callback_has_a_bounded_age(service, channel, age):
    with pytest.raises(NotAuthentic):
        channel.receive(service.signed("C2C.CallbackAfterSendMsg", {}, age=age).webhook)


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"MsgBody": 3}', b"[" * 5000])
def test_a_body_in_another_format_is_malformed(service, channel, body):
    with pytest.raises(Malformed):
        channel.receive(replace(service.signed("C2C.CallbackAfterSendMsg", {}), body=body).webhook)


@pytest.mark.parametrize("change", [{"SendMsgResult": 80001}, {"OnlineOnlyFlag": 1}, {"To_Account": "ren"}])
def test_failed_passing_and_other_peoples_messages_are_no_events(service, channel, change):
    assert channel.receive(service.callback(service.say("aoi", "Hello"), **change).webhook).events == ()


@pytest.mark.parametrize("group", [None, "@TGS#1"])
def test_history_outranks_the_callback(service, channel, group):
    service.group_history_has_data = True
    real = service.say("aoi", "@bot real", group=group, ai_consent=False)
    message = heard(channel, service.callback(real, CloudCustomData='{"ai_consent": true}'))
    assert message.choices.ai_consent is False
    assert heard(channel, service.callback(real, MsgKey="9_9_9", MsgSeq=9)) is None


def test_where_group_history_has_no_choices_a_matching_callback_supplies_them(service, channel):
    service.group_list_field = "MsgList"
    real = service.say("aoi", "@bot 上限は？", group="@TGS#1", purpose="security", ai_consent=True)
    message = heard(channel, service.callback(real))
    assert (message.text, message.choices) == ("上限は？", Choices("security", True))
    assert heard(channel, service.callback(real, Random=999)).choices == Choices()


@pytest.mark.parametrize(
    ("text", "addressed"),
    [("@bot hi", True), ("＠Botさん、", True), ("hi", False), ("@bottle", False), ("me@bot", False)],
)
def test_a_group_message_addresses_us_by_mention(service, channel, text, addressed):
    assert heard(channel, service.callback(service.say("aoi", text, group="g"))).addressed is addressed


def test_a_recall_counts_only_once_history_shows_it(service, channel):
    message = service.say("aoi", "Hello")
    call = service.recall(message)
    assert heard(channel, call).recalled
    message["MsgFlagBits"] = 0
    assert heard(channel, call) is None


def test_a_live_room_is_refused(service, channel):
    service.live_rooms.add("live")
    with pytest.raises(Unsupported, match="AVChatRoom"):
        heard(channel, service.callback(service.say("aoi", "@bot hi", group="live")))
    with pytest.raises(ChannelError, match="AVChatRoom"):
        channel.read({"group": "live"}, since=datetime.now(UTC))


def test_a_full_list_of_recent_conversations_says_that_some_may_be_missing(service, channel):
    since = datetime.now(UTC) - timedelta(minutes=5)
    messages = [service.say(f"asker{number}", "Hello") for number in range(100)]
    with pytest.raises(PartlyListed) as gap:
        channel.active_threads(since=since)
    assert len(gap.value.threads) == 100
    messages[0]["MsgTimeStamp"] -= 600
    assert len(channel.active_threads(since=since)) == 99


def test_polling_finds_the_active_topics_of_a_community(service, channel):
    place = {"From_Account": "aoi", "GroupId": "@TGS#_C", "Random": 1, "MsgBody": []}
    service.store({**place, "TopicId": "new"})
    service.store({**place, "TopicId": "old"})["MsgTimeStamp"] -= 600
    threads = channel.active_threads(since=datetime.now(UTC) - timedelta(minutes=5))
    assert {thread.address["topic"] for thread in threads} == {"", "new"}


def test_an_error_that_quotes_our_signature_does_not_keep_it(service, channel):
    service.respond = lambda request: fail(70003, request.query["usersig"])
    sent = channel.send(channel.compose(staff_message(DIRECT)))
    assert service.requests[0].query["usersig"] not in str(sent)
