import re
from dataclasses import replace

import pytest

from delivery.channels.protocol import ChannelConfig, ChannelError, DoesNotFit, Outcome, Presence
from delivery.channels.public import ParentMissing, Unconfirmed
from delivery.channels.testing.contract import SOURCE, ChannelContract, ai_message, look_for, staff_message
from delivery.channels.testing.faults import Fault
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.x import BYSTANDER, OAUTH1, TOKEN, US, FakeX, problem

XChannel = adapter_of("x")


@pytest.fixture
def service():
    with FakeX() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig({"token": TOKEN}, service.url)


@pytest.fixture
def channel(config):
    return XChannel(config)


@pytest.fixture
def address(service, channel):
    return channel.locate(f"https://x.com/aoi/status/{service.add_post()}").address


def read(channel, post_id):
    return channel.read(channel.locate(f"https://twitter.com/anyone/status/{post_id}/photo/1?s=20").address)


def refusal_of(text):
    """Why the adapter would hold this text, or nothing if it would post it."""
    try:
        XChannel(ChannelConfig({"token": TOKEN})).compose(staff_message({}, text))
    except DoesNotFit as refusal:
        return str(refusal)
    return ""


def weighted_length(text):
    """The adapter names a weight only when it is over the limit, so the text is padded by 300."""
    return int(re.search(r"weighs (\d+)", refusal_of(f"{'a' * 149} {text} {'a' * 149}"))[1]) - 300


class TestContract(ChannelContract):
    adapter = XChannel

    def plant(self, service, post, *, ours):
        service.add_post(post.text, US if ours else BYSTANDER, post.address["post"])


class TestContractWithOAuth1AndTheNewFieldNames(TestContract):
    @pytest.fixture
    def config(self, service):
        service.noun = "post"
        return ChannelConfig(OAUTH1, service.url)


def test_half_a_set_of_oauth1_keys_names_the_rest():
    with pytest.raises(ChannelError, match="consumer_secret, token_secret"):
        XChannel(ChannelConfig({"token": "t", "consumer_key": "k"}))


def test_oauth1_keys_are_not_used_over_plain_http():
    with pytest.raises(ChannelError, match="https://"):
        XChannel(ChannelConfig(OAUTH1, "http://x.example.com"))


@pytest.mark.parametrize("noun", ["tweet", "post"])
def test_a_thread_follows_parent_ids_and_reads_long_posts_whole(service, channel, noun):
    service.noun = noun
    root = service.add_post("@example_bot " + "long & " * 60 + "end")
    ours = service.add_post("Which plan?", US, root)
    service.add_post("Me too", BYSTANDER, root)
    thread = read(channel, service.add_post("Pro", parent=ours))
    assert [(each.id, each.is_ours) for each in thread.others] == [(root, False), (ours, True)]
    assert thread.others[0].readable.endswith("long & end")
    assert (thread.original.parent_id, thread.original.author.handle) == (ours, "aoi")
    assert thread.invites_reply


@pytest.mark.parametrize("as_404", [True, False])
def test_a_missing_parent_is_reported(service, channel, as_404):
    service.missing_is_404 = as_404
    root = service.add_post()
    child = service.add_post(parent=root)
    del service.posts[root]
    with pytest.raises(ParentMissing):
        read(channel, child)


def test_a_post_without_an_author_is_unconfirmed(service, channel, address):
    del service.posts[address["post"]]["author_id"]
    with pytest.raises(Unconfirmed):
        channel.read(address)


def test_a_long_thread_says_that_it_was_cut(service, channel):
    post_id = None
    for _ in range(27):
        post_id = service.add_post(parent=post_id)
    thread = read(channel, post_id)
    assert len(thread.others) == 25
    assert thread.cut


def test_only_a_handle_that_the_author_wrote_invites_a_reply(service, channel):
    announcement = service.add_post("Version 2 is out", US)
    assert not read(channel, service.add_post("Nice", parent=announcement)).invites_reply
    assert not read(channel, service.add_post("Hello @example_bot_fan")).invites_reply
    assert read(channel, service.add_post("Is it free, @Example_Bot?", parent=announcement)).invites_reply


def test_an_edited_post_stays_one_target_with_its_earlier_replies(service, channel):
    first = service.add_post()
    service.add_post("200.", US, first)
    second = service.edit(first, "@example_bot And a channel?")
    assert read(channel, first) == read(channel, second)
    assert read(channel, second).target.key == f"x:{first}"
    assert channel.find_any_reply(read(channel, second)).presence == Presence.FOUND


def test_our_reply_is_found_on_a_later_page_but_not_beyond_reach(service, channel, address):
    service.page_size = 5
    service.add_post("200.", US, address["post"])
    for number in range(12):
        service.add_post(f"News {number}", US)
    assert channel.find_any_reply(channel.read(address)).presence == Presence.FOUND
    service.page_size = 100
    for number in range(3200):  # all that X lists of a timeline
        service.add_post(f"More news {number}", US)
    assert channel.find_any_reply(channel.read(address)).presence == Presence.COULD_NOT_CHECK


def test_the_same_words_under_another_post_prove_nothing(service, channel, address):
    post = channel.compose(staff_message(address))
    elsewhere = service.add_post(post.text, US, service.add_post())
    assert look_for(channel, post, elsewhere).presence == Presence.NOT_SEEN


def test_a_file_name_that_became_a_link_is_read_back(channel, address):
    post = channel.compose(staff_message(address, "@aoi Edit setup.py, then README.md."))
    assert look_for(channel, post, channel.send(post).remote_id).presence == Presence.FOUND


def test_a_source_with_a_japanese_address_stays_one_link(channel, address):
    source = replace(SOURCE, url="https://docs.example.com/上限#人数")
    post = channel.compose(replace(ai_message(address), sources=(source,)))
    assert weighted_length(post.text.split()[-1]) == 23
    assert look_for(channel, post, channel.send(post).remote_id).presence == Presence.FOUND


def test_a_duplicate_rejection_is_not_a_failure(service, channel, address):
    service.refused = lambda: problem(403, "You are not allowed to create a Tweet with duplicate content.")
    service.fail_next(Fault.REFUSED)
    assert channel.send(channel.compose(staff_message(address))).outcome == Outcome.UNKNOWN


def test_mentions_arrive_once_and_oldest_first(service, channel):
    service.page_size = 5
    ids = [service.add_post() for _ in range(8)]
    mentions, cursor = channel.mentions({})
    assert [mention.record.id for mention in mentions] == ids
    assert channel.mentions(cursor) == ([], cursor)


def test_140_kana_fit_and_141_do_not(channel, address):
    assert channel.compose(staff_message(address, "あ" * 140)).text == "あ" * 140
    with pytest.raises(DoesNotFit, match="282"):
        channel.compose(staff_message(address, "あ" * 141))


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("日本語", 6),
        ("…ｱ👨‍👩‍👧‍👦", 6),
        ("🇯🇵1️⃣👍🏽❤️©", 9),
        ("a & b", 5),
        ("Node.js", 7),
        ("README.md", 23),
        ("me@example.com", 14),
        ("(https://example.com/a_(b)?c=1).", 26),
        ("詳細はhttps://example.comです", 33),
        ("https://example.com/aをどうぞ", 31),
        ("Cafe\u0301", 4),
    ],
)
def test_weighted_length(text, weight):
    assert weighted_length(text) == weight


@pytest.mark.parametrize(
    ("piece", "most"),
    [("a", 280), ("e\u0301", 280), ("한", 140), ("👩🏽‍🚀", 140), (f"https://example.com/{'a' * 200} ", 11)],
)
def test_a_post_fits_up_to_the_weighted_limit(piece, most):
    assert refusal_of(piece * most) == ""
    assert "weighs" in refusal_of(piece * (most + 1))


def test_the_deletion_check_asks_for_nothing_that_is_billed_on_top(service, channel):
    assert channel.deleted([service.add_post(), "5"]) == {"5"}
    assert set(service.requests[-1].query) == {"ids"}


def test_an_empty_balance_is_explained_and_a_reply_waits_for_it(service, channel, address):
    service.respond = lambda request: problem(402, "Your credits are depleted.")
    with pytest.raises(ChannelError, match="credits are depleted"):
        channel.read(address)
    sent = channel.send(channel.compose(staff_message(address)))
    assert (sent.outcome, sent.retry_after) == (Outcome.NOT_NOW, 3600)
