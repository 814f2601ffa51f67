"""By words alone, a page about the asked action on another thing is offered, and not sent."""

import pytest

from tests.importing import import_page
from tests.receipts.asking import decision

pytestmark = pytest.mark.usefixtures("trusted")

PAGES = {
    "Create a token": "To create a token, open Settings and press Create. Create one for each workspace.",
    "Cancelling your subscription": "To cancel your subscription, open Billing and press Cancel.",
    "Inviting people": "Open Team and press Invite to invite a colleague.",
    "Install the agent": "To install the agent, run the installer. To install a plugin, copy its folder.",
    "Restoring a folder": "You can restore a shared folder from the Trash panel.",
    "メンバーの招待": "メンバーを招待するには、「チーム」で「招待」を押します。",
    "トークンを発行する": "トークンを発行するには、「設定」で「発行」を押します。請求書には載りません。",
}


@pytest.fixture(autouse=True)
def _pages(trusted):
    for number, (title, text) in enumerate(PAGES.items()):
        import_page(url=f"https://docs.example.com/{number}", title=title, text=text)


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("How do I create a workspace?", "Create a token"),
        ("create a workspace", "Create a token"),
        ("How do I cancel my order?", "Cancelling your subscription"),
        ("車を招待するには？", "メンバーの招待"),
        ("請求書を発行するには？", "トークンを発行する"),
    ],
)
def test_the_action_on_another_thing_is_only_offered(question, title):
    decided = decision(question)

    assert decided["kind"] != "answer"
    assert title in [each["title"] for each in decided["related"]]


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("How do I create a token?", "Create a token"),
        ("How do I create a new token for my workspace?", "Create a token"),
        ("How do I cancel?", "Cancelling your subscription"),
        ("How do I invite a colleague?", "Inviting people"),
        ("Can I restore a shared folder?", "Restoring a folder"),
        ("How do I install a plugin?", "Install the agent"),
        ("メンバーを招待するには？", "メンバーの招待"),
        ("トークンの発行方法は？", "トークンを発行する"),
    ],
)
def test_the_action_on_the_asked_thing_is_sent(question, title):
    decided = decision(question)

    assert decided["kind"] == "answer"
    assert decided["receipt"]["evidence"][0]["title"] == title
