"""What holds on every chat channel."""

import threading

import pytest
from django.apps import apps
from django.db import connection

from delivery.channels.testing.faults import Fault
from delivery.models import Account, Attempt, InboundEvent, Message
from provenance.runtime.jobs import drain
from receipts.models import Purpose
from tests.delivery import at_the_desk
from tests.delivery.chat.inbound.places import (
    AGREED,
    EXPORT,
    GROUP_SIZE,
    UNKNOWN,
    SlackDirect,
    TencentDirect,
    run_when_due,
)
from tests.delivery.chatting import erase_message
from tests.fakes.llm import data_in
from tests.importing import import_page


def test_question_receipt_handoff_staff_reply_hand_back_and_recall(place):
    place.ask(GROUP_SIZE)
    for part in (
        "AI answer",
        "up to 200 members. [E1]",
        "Official source",
        "https://docs.example.com/limits",
    ):
        assert part in place.last_text

    place.ask(UNKNOWN)
    assert "A person will reply here" in place.last_text
    place.ask(EXPORT)
    assert place.kinds == ["ai", "system"]

    at_the_desk.reply(place.conversation(), "It is grey.", answers=False)
    drain()
    assert "Staff reply" in place.last_text
    assert "It is grey." in place.last_text

    at_the_desk.do(place.conversation(), "hand_back")
    drain()
    place.accept(place.recall(place.queue(GROUP_SIZE)))
    place.ask(EXPORT)
    assert place.kinds == ["ai", "system", "staff", "system", "ai"]
    assert "as CSV" in place.last_text
    assert set(Attempt.objects.exclude(sent_at=None).values_list("state", flat=True)) == {"verified"}
    assert not InboundEvent.objects.exclude(claim={})


def test_a_retried_webhook_is_acknowledged_at_once_and_earns_one_answer(transactional_db, place, model):
    def work():
        try:
            drain()
        finally:
            connection.close()

    place.ask("Hello")
    place.account.conversations.update(**AGREED)
    model.running.clear()
    call = place.webhook(place.write(GROUP_SIZE))
    calls_before = len(place.service.requests)
    place.deliver(call, work=False)
    assert len(place.service.requests) == calls_before  # so nothing slow can delay the reply
    worker = threading.Thread(target=work)
    worker.start()
    assert model.asked.wait(30)
    place.accept(call)
    place.accept(call)
    model.running.set()
    worker.join(30)
    place.deliver(call)
    assert Message.objects.filter(capture__text=GROUP_SIZE).count() == len(model.calls("draft")) == 1
    assert place.kinds == ["system", "ai"]


def test_our_own_echoes_start_nothing(place):
    place.service.fail_next(Fault.STORED_THEN_504, Fault.STORED_THEN_504)
    place.ask(GROUP_SIZE)
    for _ in ("while it is unknown", "once it is verified"):
        place.tell(place.service.posts[0])
        run_when_due("reconcile_attempt")
    assert place.kinds == ["ai"]
    assert place.conversation().state == "ai"


def test_fragments_get_one_answer(place):
    place.queue("How many members")
    place.ask("can a group hold?")
    assert place.kinds == ["ai"]


def test_a_recall_that_overtakes_its_message_leaves_no_question(place):
    message = place.write(GROUP_SIZE)
    late = place.webhook(message)
    place.deliver(place.recall(message))
    place.deliver(late)
    assert place.kinds == []
    assert not Message.objects.exists()


def test_a_recall_cancels_a_queued_answer_and_leaves_the_context(place, model):
    place.ask("Hello")
    message = place.queue(GROUP_SIZE)
    drain(["draft"])
    place.accept(place.recall(message))
    place.ask(EXPORT)
    assert place.kinds == ["system", "ai"]
    assert GROUP_SIZE not in str(data_in(model.requests[-1]))


def test_recalling_an_earlier_message_does_not_lose_the_next_answer(place, model):
    place.ask("Hello")
    earlier = place.ask(GROUP_SIZE)
    place.queue(EXPORT)
    drain(["draft"])
    place.accept(place.recall(earlier))
    drain()
    assert place.kinds == ["system", "ai", "ai"]
    assert GROUP_SIZE not in str(data_in(model.requests[-1]))


def test_staff_answering_in_the_channel_silence_the_ai(place):
    place.ask(GROUP_SIZE)
    place.tell(place.staff_writes("Let me add something."))
    place.ask(EXPORT)
    assert place.kinds == ["ai"]
    assert place.conversation().messages.get(kind="staff").text == "Let me add something."


def test_a_staff_reply_of_which_no_webhook_told_holds_the_queued_answer(place):
    place.queue(GROUP_SIZE)
    reply = place.staff_writes("Two hundred.")
    drain()
    assert place.kinds == []
    assert Attempt.objects.get(state="held").reason == "staff_replied"

    at_the_desk.do(place.conversation(), "hand_back")
    place.tell(reply)
    place.ask(EXPORT)
    assert place.kinds == ["system", "ai"]


def test_a_thread_that_cannot_be_read_delays_the_answer_and_then_holds_it(place):
    place.queue(GROUP_SIZE)
    place.service.reads_fail = True
    drain()
    answer = Attempt.objects.filter(kind="ai")
    assert answer.get().state == "reserved"
    for _ in range(4):
        run_when_due("send_attempt")
    assert (answer.get().state, answer.get().reason) == ("held", "could_not_check")
    place.service.reads_fail = False
    run_when_due("send_attempt")
    assert place.kinds == ["system"]


@pytest.mark.parametrize("question", [GROUP_SIZE, UNKNOWN])
def test_a_ledger_restored_from_a_backup_does_not_post_again(place, question):
    place.queue(question)
    drain(["draft"])
    backup = list(Attempt.objects.filter(state="reserved").values())  # in a help desk, also a note
    drain()
    for row in backup:
        Message.objects.filter(attempt=row["id"]).delete()
        Attempt.objects.filter(pk=row["id"]).update(**row)
    drain()
    assert len(place.service.posts) == 1
    assert {Attempt.objects.get(pk=row["id"]).reason for row in backup} == {"already_replied"}


def test_an_erased_question_is_in_no_table_and_a_late_webhook_does_not_bring_it_back(place):
    message = place.ask(f"{GROUP_SIZE} Mine is Bluebird.")
    erase_message(Message.objects.get(kind="user"))
    place.tell(message)
    for model in apps.get_models():
        assert "Bluebird" not in str(list(model.objects.values())), model


def test_a_question_that_is_too_long_goes_to_a_person(place):
    place.tell(place.write("word " * 900))
    assert "too long" in place.last_text
    assert place.conversation().state == "waiting"


def test_a_nul_in_a_question_is_no_obstacle(place):
    place.ask(GROUP_SIZE + "\0")
    assert place.kinds == ["ai"]


@pytest.mark.parametrize(("audience", "is_used"), [("customer", False), ("internal", True)])
def test_internal_sources_serve_only_an_internal_account(place, audience, is_used):
    import_page(
        url="https://wiki.example.com/vpn", title="VPN", text="The staff VPN gateway is named Bluebird."
    )
    Account.objects.update(audience=audience, purpose=Purpose.objects.get(code="implementation_experience"))
    place.tell(place.write("What is the staff VPN gateway named?"))
    place.choose("Allow AI")
    assert ("Bluebird" in str(place.service.posts)) is is_used


def test_in_a_group_we_answer_only_when_addressed(group):
    group.ask(GROUP_SIZE)
    group.mention = ""
    group.tell(group.write(EXPORT))
    assert group.kinds == ["ai"]
    assert group.conversation().state == "ai"


def test_a_handoff_in_a_group_covers_one_asker(group):
    group.ask(UNKNOWN)
    group.ask(GROUP_SIZE, "ren")
    assert group.kinds == ["system", "ai"]


def test_a_direct_message_informs_neither_a_group_nor_another_person(group, model):
    direct = {"slack": SlackDirect, "tencent": TencentDirect}[group.channel](group.service)
    direct.ask(f"{GROUP_SIZE} Mine is Bluebird.")
    assert "Bluebird" in model.everything_seen
    model.requests.clear()
    direct.ask(EXPORT, "ren")
    group.tell(group.write(EXPORT))
    group.choose("product works")
    assert len(model.calls("draft")) == 2
    assert "Bluebird" not in model.everything_seen
