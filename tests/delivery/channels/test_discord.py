from dataclasses import replace

import pytest

from delivery.channels.chat import NotAuthentic
from delivery.channels.protocol import ChannelConfig, DoesNotFit, Presence
from delivery.channels.testing.contract import ChannelContract, ai_message, look_for, staff_message
from delivery.channels.testing.faults import Fault
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.discord import BOT, BOT_ROLE, FORUM, OPTIONS, ROOM, SERVER, USERS, FakeDiscord

DiscordChannel = adapter_of("discord")


@pytest.fixture
def service():
    with FakeDiscord() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig(OPTIONS, service.url)


@pytest.fixture
def channel(config):
    return DiscordChannel(config)


@pytest.fixture
def address(service):
    return {"channel": ROOM, "message": service.say(USERS["aoi"], f"<@{BOT}> How many?")["id"]}


class TestContract(ChannelContract):
    adapter = DiscordChannel

    def plant(self, service, post, *, ours):
        service.say(BOT if ours else USERS["ren"], post.text, embeds=post.payload["embeds"])

    def test_a_post_is_found_pages_back_and_hidden_history_is_not_absence(self, service, channel, post):
        channel.send(post)
        for _ in range(150):
            service.say(USERS["ren"], "+1")
        assert look_for(channel, post).presence == Presence.FOUND
        service.shows_history = False
        assert look_for(channel, post).presence == Presence.COULD_NOT_CHECK

    def test_a_rate_limit_may_be_a_fraction_and_a_denial_pauses_polling(self, service, channel, post):
        service.fail_next(Fault.RATE_LIMIT, Fault.REFUSED)
        assert [channel.send(post).retry_after for _ in range(2)] == [1.25, 600]


def test_an_answer_that_lost_its_sources_is_not_verified(service, channel, address):
    service.shows_embeds, post = False, channel.compose(ai_message(address))
    assert look_for(channel, post, channel.send(post).remote_id).presence == Presence.NOT_SEEN


def test_nobody_is_pinged_and_text_is_never_cut(service, channel, address):
    channel.send(channel.compose(ai_message(address, "@everyone <@101> <@&30> [E1]")))
    assert (len(service.posts), service.pings) == (1, [])
    with pytest.raises(DoesNotFit):
        channel.compose(staff_message(address, "あ" * 2001))


def test_staff_text_arrives_as_typed(channel, address):
    post = channel.compose(staff_message(address, r"C:\*a* https://a.example/b_c"))
    assert post.text == r"C:\\\*a\* https://a.example/b_c"


def test_a_ping_is_answered_and_a_bad_signature_gets_a_401(service, config, channel):
    ping = service.signed({"type": 1})
    assert channel.receive(ping.webhook).reply == {"type": 1}
    keyless = DiscordChannel(replace(config, options={**OPTIONS, "public_key": ""}))
    for adapter, call in [
        (channel, replace(ping, body=b"{}")),
        (channel, replace(ping, headers={"X-Signature-Ed25519": "署名"})),
        (channel, service.signed({"type": 1}, age=400)),
        (keyless, ping),
    ]:
        with pytest.raises(NotAuthentic) as refusal:
            adapter.receive(call.webhook)
        assert refusal.value.status == 401


def test_the_check_names_a_wrong_id_and_the_missing_intent(service, config, channel):
    assert channel.problems() == []
    service.flags = 0
    forum, intent = DiscordChannel(replace(config, options={**OPTIONS, "forums": ROOM})).problems()
    assert (f"{ROOM} is no forum" in forum, "Message Content" in intent) == (True, True)


@pytest.mark.parametrize(
    ("overwrites", "lacks"),
    [
        ([(SERVER, "deny", 16)], "Read Message History"),
        ([(BOT_ROLE, "allow", 16), (SERVER, "deny", 16)], ""),
        ([(BOT, "deny", 38), (BOT_ROLE, "allow", 38)], "Send Messages in Threads"),
        ([(USERS["ren"], "deny", 14), (SERVER, "deny", 11)], ""),
    ],
)
def test_the_check_works_out_what_the_bot_may_do_in_each_place(service, channel, overwrites, lacks):
    service.places[FORUM]["permission_overwrites"] = [
        {"id": who, how: str(1 << bit)} for who, how, bit in overwrites
    ]
    assert channel.problems() == ([f"forums: in {FORUM}, the bot lacks {lacks}."] if lacks else [])
    service.permissions = 8  # an administrator
    assert channel.problems() == []
