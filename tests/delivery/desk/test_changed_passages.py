"""A changed passage is settled once, for all the answers that cited it."""

from hashlib import sha256

import pytest
from django.utils import timezone

from delivery.desk.models import RecallDecision
from delivery.models import Attempt
from provenance.runtime.jobs import drain
from receipts.models import Receipt
from tests.delivery.chatting import GROUP_SIZE, REFUND, last
from tests.delivery.desk.staff import Form, act, asked, inbox, page_of, select, words
from tests.importing import import_page

RECALLS = "/admin/recalls/"
EXPORT = "Can administrators export the message history?"


def limit_becomes(figure):
    import_page(
        url="https://docs.example.com/limits", title="Limits", text=f"A group holds up to {figure} members."
    )


def corrections():
    return list(Attempt.objects.exclude(corrects=None).order_by("corrects").values_list("text", flat=True))


def answers_by_passage(client):
    passages = select(client.get(RECALLS), "//main//section[.//*[@class='was']]")
    return [each.xpath(".//a[.='Settle only this one']/@href") for each in passages]


@pytest.fixture
def crowd(pages):
    conversations = [asked(GROUP_SIZE) for _ in range(3)]
    limit_becomes(50)
    return conversations


def test_all_the_answers_are_one_row_and_one_press(approver, crowd):
    [(link, row)] = inbox(approver, "recall")
    assert "Limits" in row
    assert "Answers that cited this passage: 3" in words(approver.get(link))

    page = act(approver, link, "dismiss")
    assert "yet to reach: 3" in words(page)
    assert not inbox(approver, "recall")
    drain()

    assert not Receipt.objects.exclude(recalled_at=None).exists()
    assert last(crowd[0]).attempt.history.last().actor == "approver"
    assert "No answer needs a correction" in words(approver.get(RECALLS))
    assert not RecallDecision.objects.exists()


def test_excerpts_with_the_same_edit_are_one_passage_and_another_edit_is_another(approver, trusted):
    def page(size, days):
        text = (
            f"# Limits\n\n## Groups\n\nA group holds up to {size} members. Owners count too.\n\n"
            f"## Refunds\n\nAn annual plan is refunded within {days} days of purchase."
        )
        import_page(url="https://docs.example.com/limits", title="Limits", text=text)

    page(200, 30)
    whole, shorter, refund = (last(asked(each)).attempt for each in (GROUP_SIZE, GROUP_SIZE, REFUND))
    sentence = "A group holds up to 200 members."
    shorter.receipt.evidence.update(excerpt=sentence, excerpt_hash=sha256(sentence.encode()).hexdigest())
    page(50, 14)

    assert answers_by_passage(approver) == [[page_of(shorter), page_of(whole)], [page_of(refund)]]
    act(approver, RECALLS, "dismiss")
    drain()
    assert answers_by_passage(approver) == [[page_of(refund)]]
    assert list(Receipt.objects.exclude(recalled_at=None)) == [refund.receipt]


def test_each_asker_gets_one_correction_in_their_language(approver, administrator, crowd):
    Attempt.objects.filter(conversation=crowd[2]).update(language="ja")
    assert select(approver.get(RECALLS), "//main//input[@name='language']/@value") == ["en", "ja"]
    second = Form(administrator, RECALLS, "correct")

    act(approver, RECALLS, "correct", language=["en", "ja"], text=["It is now 50.", "50人になりました。"])
    assert second.send(text="It is 50.").status_code == 409
    drain()

    assert [last(each).text for each in crowd] == ["It is now 50.", "It is now 50.", "50人になりました。"]
    assert len(corrections()) == 3


def test_an_agent_may_look_but_not_decide(agent, approver, crowd):
    form = Form(approver, RECALLS, "dismiss")
    assert not select(agent.get(RECALLS), "//main//form")
    assert agent.post(RECALLS, form.values).status_code == 403


def test_a_decision_covers_only_the_text_that_staff_saw(approver, crowd):
    stale = Form(approver, RECALLS, "dismiss")
    limit_becomes(70)
    assert stale.send().status_code == 409

    act(approver, RECALLS, "correct", text="It is now 70.")
    limit_becomes(90)
    drain()

    assert corrections() == []
    assert words(approver.get(RECALLS), "//*[@class='now']//mark") == "90"


def test_an_answer_that_was_settled_alone_is_left_out(approver, crowd):
    act(approver, last(crowd[0]).attempt, "correct", text="Just for you.")
    act(approver, RECALLS, "correct", text="It is now 50.")
    drain()
    assert corrections() == ["Just for you.", "It is now 50.", "It is now 50."]


def test_an_answer_with_two_changed_passages_waits_for_both(approver, pages):
    conversation = asked(f"{GROUP_SIZE} {EXPORT}")
    limit_becomes(50)
    import_page(
        url="https://docs.example.com/export", title="Export", text="Only owners can export the history."
    )
    assert "wait until that is decided too: 1" in words(approver.get(RECALLS))

    act(approver, RECALLS, "correct", text="It is now 50.")
    drain()
    assert (corrections(), len(inbox(approver, "recall"))) == ([], 1)

    act(approver, RECALLS, "correct", text="Only owners can.")
    drain()
    assert last(conversation).text == "It is now 50.\n\nOnly owners can."


def test_a_correction_that_failed_is_not_sent_again_by_itself(approver, crowd):
    Attempt.objects.filter(conversation=crowd[2]).update(state="unknown", due_at=None)  # keeps it pending
    act(approver, RECALLS, "correct", text="It is now 50.")
    drain()
    Attempt.objects.filter(conversation=crowd[0]).exclude(corrects=None).update(state="failed")
    RecallDecision.objects.update(due_at=timezone.now())
    drain()

    assert len(corrections()) == 2
    assert "Answers that cited this passage: 1" in words(approver.get(RECALLS))
