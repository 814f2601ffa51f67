"""Reading a post back from Chatwoot, whose inbox may fail to deliver it and whose clock may be off."""

import pytest

from delivery.channels.testing.faults import Fault
from delivery.models import Attempt, Message
from provenance.runtime.jobs import drain
from tests.delivery import at_the_desk
from tests.delivery.chat.inbound.places import GROUP_SIZE, UNKNOWN
from tests.delivery.desk.staff import page_of, words
from tests.support import run


def stores_with(service, change):
    store = service.store

    def changed(*args, **fields):
        change(message := store(*args, **fields))
        return message

    service.store = changed


def set_clock(service, *, ahead_by):
    stores_with(service, lambda message: message.update(created_at=message["created_at"] + ahead_by))


def fail_every_delivery(service):
    stores_with(service, lambda message: message["private"] or service.fail_to_deliver(message))


def reconcile():
    drain()
    run("reconcile")
    drain()


@pytest.mark.parametrize("faults", [[], [Fault.STORED_THEN_504]])
def test_an_answer_that_failed_before_its_read_back_goes_to_the_team_without_a_webhook(chatwoot, faults):
    chatwoot.queue(GROUP_SIZE)
    fail_every_delivery(chatwoot.service)
    chatwoot.service.fail_next(*faults)
    reconcile()
    answer, [note] = Attempt.objects.get(kind="ai"), chatwoot.service.notes
    assert (answer.state, answer.reason) == ("verified", "not_delivered")
    assert (chatwoot.kinds, chatwoot.service.status[7]) == (["ai", "system"], "open")
    assert "could not be delivered" in note["content"]
    assert Message.objects.get(kind="user").status == "stopped"
    assert not Attempt.objects.filter(state="unknown").exists()


@pytest.mark.parametrize("webhook_is_first", [True, False])
def test_a_failure_that_both_webhook_and_read_back_tell_of_undoes_no_hand_back(chatwoot, webhook_is_first):
    service = chatwoot.service
    chatwoot.queue(GROUP_SIZE)
    stores_with(service, lambda message: setattr(service, "reads_fail", not service.posts))
    drain()
    service.reads_fail, webhook = False, service.fail_to_deliver(service.posts[0])
    chatwoot.deliver(webhook) if webhook_is_first else reconcile()
    at_the_desk.do(chatwoot.conversation(), "hand_back")
    reconcile() if webhook_is_first else chatwoot.deliver(webhook)
    answer = Attempt.objects.get(kind="ai")
    assert (answer.state, answer.reason) == ("verified", "not_delivered")
    assert (chatwoot.conversation().state, Message.objects.get(kind="user").status) == ("ai", "left")


def test_a_failed_notice_that_the_ai_is_back_undoes_no_hand_back(chatwoot):
    chatwoot.ask(UNKNOWN)
    fail_every_delivery(chatwoot.service)
    at_the_desk.do(chatwoot.conversation(), "hand_back")
    reconcile()
    assert (chatwoot.conversation().state, Attempt.objects.latest("pk").reason) == ("ai", "not_delivered")


@pytest.mark.parametrize("seconds", [2, 3600])
@pytest.mark.parametrize("faults", [[], [Fault.STORED_THEN_504] * 2])
def test_a_post_and_a_note_are_found_though_chatwoots_clock_is_behind(chatwoot, seconds, faults):
    chatwoot.queue(UNKNOWN)
    set_clock(chatwoot.service, ahead_by=-seconds)
    chatwoot.service.fail_next(*faults)
    reconcile()
    [note], notice = chatwoot.service.notes, chatwoot.service.posts[-1]
    assert chatwoot.kinds == ["system"]
    assert [Attempt.objects.get(remote_id=each["id"]).state for each in (notice, note)] == ["verified"] * 2


@pytest.mark.parametrize("seconds", [-60, 0, 60])
def test_the_same_words_from_before_the_send_prove_nothing_on_any_clock(chatwoot, seconds):
    chatwoot.ask(UNKNOWN)
    set_clock(chatwoot.service, ahead_by=seconds)
    for faults in ([], [Fault.NOT_STORED]):
        chatwoot.service.fail_next(*faults)
        at_the_desk.reply(chatwoot.conversation(), "One moment.", answers=False)
        reconcile()
    replies = Attempt.objects.filter(kind="staff").order_by("pk")
    assert [each.state for each in replies] == ["verified", "unknown"]


@pytest.mark.parametrize(
    ("fault", "state"), [(Fault.NOT_STORED, "unknown"), (Fault.STORED_THEN_504, "verified")]
)
def test_one_message_proves_only_one_of_two_replies_in_the_same_words(chatwoot, fault, state):
    chatwoot.ask(UNKNOWN)
    chatwoot.service.fail_next(fault)
    for _ in range(2):
        at_the_desk.reply(chatwoot.conversation(), "One moment.", answers=False)
        drain()
    reconcile()
    first, second = Attempt.objects.filter(kind="staff").order_by("pk")
    assert (first.state, second.state) == (state, "verified")
    assert first.remote_id != second.remote_id


def test_a_failure_of_a_post_whose_id_is_not_known_undoes_no_hand_back(chatwoot):
    service = chatwoot.service
    chatwoot.queue(GROUP_SIZE)
    service.fail_next(Fault.STORED_THEN_504)
    drain()
    chatwoot.deliver(service.fail_to_deliver(service.posts[0]))
    at_the_desk.do(chatwoot.conversation(), "hand_back")
    reconcile()
    assert (chatwoot.conversation().state, Attempt.objects.get(kind="ai").state) == ("ai", "verified")


def test_staff_see_that_their_reply_was_not_delivered(chatwoot):
    chatwoot.ask(UNKNOWN)
    fail_every_delivery(chatwoot.service)
    at_the_desk.reply(chatwoot.conversation(), "It is on the way.")
    reconcile()
    assert "Not delivered" in words(at_the_desk.desk().get(page_of(chatwoot.conversation())))
