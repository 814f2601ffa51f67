"""A link whose address changes while its words stay."""

import pytest

from tests.delivery.at_the_desk import approve, correct, needing_correction, say_it_still_holds
from tests.delivery.chatting import ask, last
from tests.delivery.factories import ConversationFactory
from tests.importing import import_page
from tests.receipts.asking import PROGRAM, decision

pytestmark = pytest.mark.usefixtures("trusted")

QUESTION = "Where do I download the installer?"
OLD, NEW = "https://old.example.com/~app/get", "https://new.example.com/get"
LINKED, UNLINKED = "Download the installer from [the download page]({}).", "The installer needs no licence."


def publish(address, rest=UNLINKED):
    text = f"## Installer\n\n{LINKED.format(address)} {rest}\n\n## History\n\nIt began [here]({OLD})."
    import_page(url="https://docs.example.com/install", title="Download the installer", text=text)


def sent(text):
    result = decision(QUESTION, draft={"text": f"{text} [E1]", "used_evidence_ids": ["E1"]})
    assert result["kind"] == "answer"
    return result["receipt"]["id"]


def is_recalled(receipt_id):
    return PROGRAM.get(f"/api/v1/receipts/{receipt_id}/").json()["recalled"]


def answer_in_chat():
    ask(chat := ConversationFactory(), QUESTION)
    return last(chat).attempt


@pytest.mark.parametrize("order", [1, -1])
def test_only_the_answers_that_gave_the_address_are_recalled_until_it_is_back(order):
    publish(OLD)
    receipts = [sent(text) for text in [LINKED.format(OLD), UNLINKED][::order]][::order]
    publish(NEW)
    assert [is_recalled(each) for each in receipts] == [True, False]
    publish(OLD)
    assert [is_recalled(each) for each in receipts] == [False, False]


@pytest.mark.parametrize(
    "spelling",
    [
        "HTTPS://Old.Example.com:443/~app/get/",
        "https://old.example.com/%7Eapp/get",
        f'{OLD}#top "Get it"',
        f"{OLD}/?utm_source=docs&utm_medium=web",
    ],
)
def test_another_spelling_recalls_nothing(spelling):
    publish(OLD)
    receipt = sent(LINKED.format(OLD))
    publish(spelling)
    assert not is_recalled(receipt)


@pytest.mark.parametrize(
    ("old", "new", "has_moved"),
    [
        ("?os=mac&utm_source=a", "?utm_source=b&os=mac", False),
        ("?utm_source=a&os=mac", "?utm_source=a&os=linux", True),
        ("#/mac", "#/downloads/mac", True),
    ],
)
def test_a_route_is_part_of_the_address_and_a_campaign_is_not(old, new, has_moved):
    publish(OLD + old)
    receipt = sent(LINKED.format(OLD + old))
    publish(OLD + new)
    assert is_recalled(receipt) == has_moved


def test_an_answer_that_still_held_comes_up_again_when_its_link_moves():
    publish(OLD)
    answer, reworded = answer_in_chat(), UNLINKED.replace("needs", "takes")
    for address in (OLD, NEW, f"{NEW}-it"):
        publish(address, reworded)
        assert needing_correction() == [answer]
        say_it_still_holds(answer)


def test_a_correction_is_recalled_when_the_link_moves_again():
    publish(OLD)
    answer = answer_in_chat()
    publish(NEW)
    correction = correct(answer, f"It is now at {NEW}.")
    publish(f"{NEW}-it")
    assert needing_correction() == [correction]


@pytest.mark.parametrize(("address", "is_clean"), [(NEW, True), (OLD, False)])
def test_a_held_draft_arrives_clean_only_with_the_new_address(address, is_clean):
    publish(OLD)
    ask(chat := ConversationFactory(), QUESTION, "billing")
    publish(NEW)
    approve(draft := chat.attempts.get(state="held"), f"Hello! {LINKED.format(address)} [E1]")
    assert needing_correction() == ([] if is_clean else [draft])
