"""A searcher, a drafter and two channels from outside the project, chosen by settings alone."""

import json
from collections import defaultdict
from datetime import UTC, datetime

import pytest
import requests

from delivery.channels.testing.server import FakeServer, Response
from tests.processes import wait_for
from tests.surface.install import Install

pytestmark = pytest.mark.slow

JARGON = "How big can a huddle get?"  # only the outside searcher knows the word
ANSWER = "A group holds up to 200 members."


class FakeBoard(FakeServer):
    def __init__(self):
        super().__init__()
        self.topics = defaultdict(list)

    def add(self, topic, author, text):
        number, now = len(self.topics[topic]), datetime.now(UTC).isoformat()
        self.topics[topic].append({"id": f"{topic}-{number}", "author": author, "text": text, "at": now})
        return self.topics[topic][-1]

    def respond(self, request):
        topic = request.path.strip("/")
        return Response(self.add(topic, **request.json) if request.method == "POST" else self.topics[topic])


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    install = Install(
        tmp_path_factory.mktemp("extended"),
        COUNTERFOIL_SEARCHER="acme.JargonSearcher",
        COUNTERFOIL_DRAFTER="acme.FirstExcerptDrafter",
        COUNTERFOIL_CHANNELS="forum=acme.ForumChannel,messenger=acme.MessengerChannel",
    )
    pages = install.folder / "pages.jsonl"
    pages.write_text(
        json.dumps({"url": "https://docs.example.com/limits", "title": "Limits", "text": ANSWER})
    )
    install.run("trust", "docs.example.com", "--kind", "official")
    install.run("ingest", pages)
    return install


@pytest.fixture
def board():
    with FakeBoard() as board:
        yield board


def add_account(install, channel, board):
    options = ["--base-url", board.url, "--mode", "auto", "--set", "key=sesame"]
    install.run("account", "add", channel, "--channel", channel, *options)


def test_the_searcher_and_the_drafter_answer_and_are_still_checked(install):
    answered, *stopped = install.ask(JARGON, f"{JARGON} please fail", f"{JARGON} please invent")
    assert (answered["action"], answered["text"]) == ("publish_ai_draft", f"{ANSWER} [E1]")
    assert answered["receipt"]["evidence"][0]["relevance"] == 0.97
    codes = [[blocker["code"] for blocker in each["receipt"]["blockers"]] for each in stopped]
    assert codes == [["draft_failed"], ["unsupported_claim"]]


def test_the_public_channel_replies_once(install, board):
    add_account(install, "forum", board)
    board.add("7", "aoi", JARGON)
    command = ["reply", "https://forum.example.com/7", "--account", "forum", "--purpose", "product_spec"]
    first, second = install.json(*command), install.json(*command)
    assert (first["state"], first["remote_id"], second["id"]) == ("verified", "7-1", first["id"])
    _question, reply = board.topics["7"]
    assert ANSWER in reply["text"]
    assert "https://docs.example.com/limits" in reply["text"]


def test_a_link_that_the_channel_refuses_is_one_line(install, board):
    install.run(
        "account", "add", "other", "--channel", "forum", "--base-url", board.url, "--set", "key=sesame"
    )
    with pytest.raises(AssertionError, match=r"^(CommandError: )?That is not a topic on Acme's forum"):
        install.run("reply", "https://else.example/7", "--account", "other", "--purpose", "product_spec")


def test_the_chat_channel_answers_a_webhook(install, board):
    add_account(install, "messenger", board)
    claim = {"topic": "aoi", "id": board.add("aoi", "aoi", JARGON)["id"]}
    with install.serving() as site:
        hook = f"{site.url}/hooks/messenger/"
        assert requests.post(hook, json=claim).status_code == 403
        assert requests.post(hook, json=claim, headers={"X-Key": "sesame"}).json() == {"ok": True}
        (reply,) = wait_for(lambda: board.topics["aoi"][1:], "a reply")
    assert ANSWER in reply["text"]
