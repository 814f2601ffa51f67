import pytest

from delivery.channels.protocol import ChannelConfig, Outcome, Presence
from delivery.channels.testing.contract import TEXTS, ReadBackContract, ai_message, look_for, staff_message
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.zenn import AUTHOR, PATH, SLUG, US, FakeZenn

ZennChannel = adapter_of("zenn")


@pytest.fixture
def service():
    with FakeZenn() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig({"username": "@Example_Bot"}, service.url)


@pytest.fixture
def channel(config):
    return ZennChannel(config)


@pytest.fixture
def address(channel):
    return channel.locate(f"https://zenn.dev{PATH}").address


class TestContract(ReadBackContract):
    adapter = ZennChannel

    def plant(self, service, post, *, ours):
        service.add_comment(post.text, US if ours else AUTHOR)


def test_handing_over_calls_nobody_and_is_unknown(service, channel, address):
    assert channel.send(channel.compose(staff_message(address))).outcome == Outcome.UNKNOWN
    assert not service.requests


def test_a_publication_is_not_the_author(channel, address):
    thread = channel.read(address)
    assert thread.original.author.handle == "aoi"
    assert thread.original.readable == "疑問\nグループの上限は何人ですか。"
    assert channel.locate(f"zenn.dev/aoi/articles/{SLUG}/?redirected=1").key == thread.target.key


@pytest.mark.parametrize("place", ["article", "top", "page"])
@pytest.mark.parametrize(
    "text", [*TEXTS, "**See** [this](https://a.example/b):\n\nhttps://a.example/c?d=1&e=2"]
)
def test_a_nested_comment_is_read_back_from_html(service, channel, address, place, text):
    service.comments_at = place
    post = channel.compose(ai_message(address, text))
    comment = service.add_comment(post.text, US, parent=service.add_comment("質問です。"))
    assert look_for(channel, post).remote_id == comment["slug"]


def test_the_same_words_with_another_link_prove_nothing(service, channel, address):
    service.add_comment("See [this](https://other.example/).", US)
    post = channel.compose(staff_message(address, "See [this](https://docs.example.com/)."))
    assert look_for(channel, post).presence == Presence.NOT_SEEN


@pytest.mark.parametrize(
    "surprise",
    [
        lambda zenn: setattr(zenn, "firewall", True),
        lambda zenn: (zenn.add_comment("質問です。"), setattr(zenn, "comments_at", "nowhere")),
        lambda zenn: zenn.article.update(comments_count=3),
        lambda zenn: zenn.article.pop("comments_count"),
        lambda zenn: zenn.article.pop("user"),
        lambda zenn: zenn.comments.append({"slug": "a", "hidden": True}),
    ],
)
def test_an_unexpected_shape_is_could_not_check(service, channel, address, surprise):
    surprise(service)
    lookup = look_for(channel, channel.compose(staff_message(address)))
    assert lookup.presence == Presence.COULD_NOT_CHECK
    assert "Could not check" in lookup.detail or "Zenn: HTTP 403" in lookup.detail


def test_an_article_whose_count_is_0_has_no_comments(service, channel, address):
    service.comments_at = "nowhere"
    assert channel.find_any_reply(channel.read(address)).presence == Presence.NOT_SEEN


def test_a_greeting_may_be_added_and_a_reworded_comment_must_be_named(service, channel, address):
    post = channel.compose(staff_message(address))
    theirs, reworded = service.add_comment("Two hundred."), service.add_comment("Two hundred.", US)
    assert look_for(channel, post).presence == look_for(channel, post, theirs["slug"]).presence == "not_seen"
    assert look_for(channel, post, f"https://zenn.dev{PATH}#comment-{reworded['slug']}").presence == "found"
    greeted = service.add_comment(f"こんにちは。\n\n{post.text}", US)
    assert look_for(channel, post).remote_id == greeted["slug"]
