import re
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from delivery.channels.protocol import ChannelConfig, DoesNotFit, Outcome, Presence
from delivery.channels.testing.contract import SOURCE, ChannelContract, ai_message, look_for, staff_message
from delivery.channels.testing.server import Response
from provenance.errors import Refused
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.github import AUTHOR, TOKEN, US, FakeGitHub, error

GitHubChannel = adapter_of("github")


@pytest.fixture
def service():
    with FakeGitHub() as fake:
        yield fake


@pytest.fixture
def config(service):
    return ChannelConfig({"token": TOKEN}, service.url)


@pytest.fixture
def channel(config):
    return GitHubChannel(config)


@pytest.fixture
def address(service, channel):
    return channel.locate(service.add_issue()["html_url"]).address


def as_posted(text):
    return GitHubChannel(ChannelConfig({"token": TOKEN})).compose(staff_message({}, text)).text


class TestContract(ChannelContract):
    adapter = GitHubChannel

    def plant(self, service, post, *, ours):
        service.add_comment(post.address["number"], post.text, US if ours else AUTHOR)


def test_every_spelling_of_a_link_is_one_target(channel):
    links = ["github.com/Acme/App/issues/7/", "http://www.github.com/acme/app/issues/007?q=1#issuecomment-5"]
    assert {channel.locate(link).key for link in links} == {"github:acme/app#7"}
    for link in ("https://github.com/acme/app/pull/7", "https://example.com/acme/app/issues/7"):
        with pytest.raises(Refused):
            channel.locate(link)


def test_our_comment_is_found_on_the_last_page_and_an_incomplete_list_is_not_absence(
    service, channel, address
):
    service.page_size, post = 2, channel.compose(staff_message(address))
    for _ in range(4):
        service.add_comment(1, "+1", None)
    respond = service.respond

    def delete_between_pages(request):
        if request.query.get("page") == "2" and len(service.comments[1]) == 4:
            del service.comments[1][0]
        return respond(request)

    service.respond = delete_between_pages
    assert channel.find_any_reply(channel.read(address)).presence == Presence.COULD_NOT_CHECK
    del service.respond
    service.add_comment(1, "+1", None)
    channel.send(post)
    assert look_for(channel, post).presence == Presence.FOUND
    service.failing_page = 3
    assert look_for(channel, post).presence == Presence.COULD_NOT_CHECK


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [({"x-ratelimit-remaining": 9}, 60), ({"x-ratelimit-remaining": 0}, 900), ({"Retry-After": 7}, 7)],
)
def test_a_rate_limit_waits_as_github_says(service, channel, address, headers, seconds):
    reset = {"x-ratelimit-reset": int(time.time()) + 900}
    service.respond = lambda request: error(403, "API rate limit exceeded", **reset, **headers)
    sent = channel.send(channel.compose(staff_message(address)))
    assert (sent.outcome, sent.retry_after) == (Outcome.NOT_NOW, pytest.approx(seconds, rel=0.05))


def test_a_source_that_is_an_issue_gets_no_link_back_and_long_text_is_never_cut(channel, address):
    source = replace(SOURCE, title="Thanks @ren, see #12", url="https://github.com/acme/app/issues/3")
    text = channel.compose(replace(ai_message(address), sources=(source,))).text
    assert text.startswith("[AI answer]")
    assert text.endswith(
        "Official source: Thanks @\u200bren, see #\u200b12 https://redirect.github.com/acme/app/issues/3"
    )
    with pytest.raises(DoesNotFit):
        channel.compose(staff_message(address, "あ" * 22_000))


def test_a_count_that_includes_hidden_comments_blocks_nothing(service, channel, address):
    service.add_comment(1, "+1")
    service.issues[1]["comments"] = 2
    assert channel.find_any_reply(channel.read(address)).presence == Presence.NOT_SEEN


@pytest.mark.parametrize(
    ("text", "outcome"), [("was submitted too quickly", Outcome.NOT_NOW), ("is too long", Outcome.REFUSED)]
)
def test_a_422_may_only_ask_us_to_slow_down(service, channel, address, text, outcome):
    service.respond = lambda request: Response(
        {"message": "Validation Failed", "errors": [{"message": text}]}, 422
    )
    assert channel.send(channel.compose(staff_message(address))).outcome == outcome


def test_a_fine_grained_token_gets_a_warning(config, channel):
    [warning] = GitHubChannel(replace(config, options={"token": "github_pat_1"})).warnings()
    assert ("classic token" in warning, channel.warnings()) == (True, [])


def test_a_link_to_an_issue_on_an_enterprises_own_host_becomes_code(config, address):
    channel = GitHubChannel(
        replace(config, base_url="https://git.example.com/api/v3")
    )  # composing calls nothing
    link = "https://git.example.com/acme/app/issues/3#issuecomment-4"
    text = f"See {link}. Or [this]({link}), `{link}` and https://git.example.com/acme/app"
    assert channel.compose(staff_message(address, text)).text == (
        f"See `{link}`. Or [this] (`{link}`), `{link}` and https://git.example.com/acme/app"
    )


def test_code_links_and_addresses_stay_as_they_are():
    text = (
        "Use `@Override`, me@example.com or https://a.example/@scope#1.\n\n```\n@app.route\n/usr/bin/env\n```"
    )
    assert as_posted(text) == text


PIECES = ["@ren", "@acme/team", "#12", "GH-12", "&#64;ren", "&commat;ren", "/close", "https://a.example/b"]


@given(
    st.lists(st.sampled_from([*PIECES, "`", "```", "\n", "\n\n", " ", "_", "\\", "<b>", "> "]), max_size=12)
)
def test_text_sets_off_no_mention_reference_or_command(pieces):
    text = as_posted("".join(pieces))
    shown = re.sub(r"(?s)<code.*?</code>|https://[^\s<]+", " ", MarkdownIt().render(text))
    assert not re.search(r"(?<![A-Za-z0-9])(@[a-z]|GH-\d)|(?<!&)#\d+(?![A-Za-z0-9])", shown)
    assert not re.search(r"(?m)^\s*/close(\s|$)", text)
