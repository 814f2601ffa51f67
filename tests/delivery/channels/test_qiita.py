import pytest

from delivery.channels.protocol import ChannelConfig, Presence
from delivery.channels.public import Gone, Unconfirmed
from delivery.channels.testing.contract import ChannelContract, ai_message, look_for, staff_message
from provenance.errors import Refused
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.qiita import READER, TOKEN, US, FakeQiita

QiitaChannel = adapter_of("qiita")
ITEM = "0a1b2c3d4e5f60718293"


@pytest.fixture
def service():
    with FakeQiita() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig({"token": TOKEN}, service.url)


@pytest.fixture
def channel(config):
    return QiitaChannel(config)


@pytest.fixture
def address(service, channel):
    return channel.locate(service.add_item()["url"]).address


class TestContract(ChannelContract):
    adapter = QiitaChannel

    def plant(self, service, post, *, ours):
        service.add_comment(post.address["item"], post.text, US if ours else READER)


@pytest.mark.parametrize(
    "url",
    [
        f"https://qiita.com/aoi/items/{ITEM}",
        f"http://QIITA.com./renamed/items/{ITEM.upper()}/?utm_source=x#comment-1",
        f" www.qiita.com/items/{ITEM}.md\n",
        f"https://qiita.com/aoi/private/{ITEM}",
        f"https://qiita.com/api/v2/items/{ITEM}",
    ],
)
def test_every_spelling_of_an_article_is_one_target(channel, url):
    assert channel.locate(url).key == f"qiita:{ITEM}"


@pytest.mark.parametrize(
    "url",
    ["", "https://qiita.com/aoi", f"https://other.example\\@qiita.com/aoi/items/{ITEM}", "ftp://qiita.com"],
)
def test_other_links_are_refused(channel, url):
    with pytest.raises(Refused):
        channel.locate(url)


def test_authors_come_from_the_user_record(service, channel, address):
    service.add_comment(address["item"], "I am example_bot", {**READER, "id": US["id"]})
    thread = channel.read(channel.locate(f"https://qiita.com/someone/items/{address['item']}").address)
    assert (thread.original.author.id, thread.original.author.handle) == ("7", "aoi")
    assert channel.find_any_reply(thread).presence == Presence.NOT_SEEN


def test_an_article_without_its_author_is_unconfirmed_and_a_deleted_one_gone(service, channel, address):
    service.items[address["item"]]["user"] = None
    with pytest.raises(Unconfirmed):
        channel.read(address)
    service.items.clear()
    with pytest.raises(Gone):
        channel.read(address)


@pytest.mark.parametrize(
    ("paging", "failing_page", "presence"),
    [
        ("link", None, Presence.FOUND),
        ("silent", None, Presence.FOUND),
        ("all", None, Presence.FOUND),
        ("first", None, Presence.COULD_NOT_CHECK),
        ("link", 2, Presence.COULD_NOT_CHECK),
    ],
)
def test_every_page_of_comments_is_read(service, channel, address, paging, failing_page, presence):
    service.paging, service.failing_page = paging, failing_page
    for number in range(110, 0, -1):
        service.add_comment(address["item"], f"No. {number}", US if number == 105 else READER)
    assert channel.find_any_reply(channel.read(address)).presence == presence
    assert look_for(channel, channel.compose(staff_message(address, "No. 105"))).presence == presence


def test_a_comment_without_an_author_could_be_ours(service, channel, address):
    service.add_comment(address["item"], "Hello", user=None)
    assert channel.find_any_reply(channel.read(address)).presence == Presence.COULD_NOT_CHECK


def test_a_comment_on_another_article_proves_nothing(service, channel, address):
    post = channel.compose(staff_message(address))
    elsewhere = service.add_comment(service.add_item()["id"], post.text, US)
    assert look_for(channel, post, elsewhere["id"]).presence == Presence.NOT_SEEN


def test_a_quoted_handle_notifies_nobody_and_code_is_left_alone(channel, address):
    text = channel.compose(ai_message(address, "Ask @aoi about `@cache`, see https://a.example/@ren")).text
    assert "Ask @\u200baoi about `@cache`, see https://a.example/@ren" in text
