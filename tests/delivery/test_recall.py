import pytest

from delivery.ledger import corrections
from delivery.ledger.states import Overtaken, begin, move
from delivery.models import Account
from provenance.ingest import store_text, withdraw
from provenance.trust import set_rule
from receipts.models import Recall, Receipt
from receipts.presenting import receipt_json
from tests.delivery.chatting import GROUP_SIZE, ask, last
from tests.delivery.factories import ConversationFactory, StaffFactory

URL = "https://docs.example.com/handbook"
HANDBOOK = """\
## Groups

A group holds up to 200 members.

## Uploads

Upload quota in megabytes: 20

## Support

Support is open on weekdays.
"""


def publish(text):
    return store_text(url=URL, title="Handbook", text=text)


@pytest.fixture
def answers(trusted):
    publish(HANDBOOK)
    answered = {}
    for name, question in {"groups": GROUP_SIZE, "uploads": "What is the upload quota?"}.items():
        chat = ConversationFactory()
        ask(chat, question)
        answered[name] = last(chat).attempt
        assert answered[name].kind == "ai"
    return answered


def recalled():
    return list(corrections.needing_correction())


def test_editing_a_cited_sentence_recalls_exactly_the_answers_that_cited_it(answers):
    publish(HANDBOOK.replace("200", "50"))
    assert recalled() == [answers["groups"]]
    assert Recall.objects.get().new_text == "A group holds up to 50 members."
    shown = receipt_json(Receipt.objects.get(attempts=answers["groups"]))
    assert shown["recalled"]
    assert (shown["evidence"][0]["status"], shown["evidence"][0]["excerpt"]) == (
        "changed",
        "A group holds up to 200 members.",
    )


@pytest.mark.parametrize("value", ["200", "20 a day"])
def test_an_excerpt_that_has_only_grown_has_changed(answers, value):
    publish(HANDBOOK.replace(": 20", f": {value}"))
    assert recalled() == [answers["uploads"]]


def test_an_edit_elsewhere_on_the_page_recalls_nothing(answers):
    publish("Welcome.\n\n" + HANDBOOK.replace("weekdays", "Sundays"))
    assert recalled() == []


@pytest.mark.parametrize(
    "remove", [lambda: withdraw(publish(HANDBOOK)), lambda: set_rule("docs.example.com", "community")]
)
def test_a_withdrawn_or_demoted_source_recalls_all_that_cited_it(answers, remove):
    remove()
    assert set(recalled()) == set(answers.values())
    assert answers["groups"].receipt.evidence.get(cited=True).status == "withdrawn"


def test_a_queued_reply_is_held(answers):
    queued, _ = begin(Account.web(), "elsewhere", actor="test", receipt=answers["groups"].receipt, text="200")
    move(queued, "reserved", actor="test")
    publish(HANDBOOK.replace("200", "50"))
    queued.refresh_from_db()
    assert (queued.state, queued.reason) == ("held", "evidence_changed")


def test_a_correction_is_sent_once_and_linked_to_the_first_answer(answers):
    publish(HANDBOOK.replace("200", "50"))
    wrong = answers["groups"]
    corrections.send_correction(wrong, "The limit is now 50.", by=StaffFactory())
    with pytest.raises(Overtaken):
        corrections.send_correction(wrong, "It is 50 now.", by=StaffFactory())
    correction = last(wrong.conversation)
    assert (correction.text, correction.attempt.corrects) == ("The limit is now 50.", wrong)
    assert recalled() == []


def test_staff_can_decide_that_no_correction_is_needed(answers):
    publish(HANDBOOK.replace("holds", "takes"))
    corrections.dismiss(answers["groups"], by=StaffFactory())
    assert recalled() == []
