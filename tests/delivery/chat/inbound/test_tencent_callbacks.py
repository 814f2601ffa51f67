from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from delivery.chat.inbound import history_polling as polling
from delivery.models import Account, Attempt, InboundEvent, Message, WatchedThread
from provenance.runtime.jobs import CHORES, drain
from tests.delivery.chat.inbound.places import AGREED, EXPORT, GROUP_SIZE, TencentGroup, run_when_due
from tests.fakes.llm import chosen
from tests.fakes.tencent import FakeTencent, text_body
from tests.importing import import_page


@pytest.fixture
def room(pages):
    with FakeTencent() as service:
        yield TencentGroup(service)


@pytest.fixture
def poll(monkeypatch):
    monkeypatch.setattr(polling, "HEAD_START", timedelta(0))

    def run():
        CHORES["start_polling"]()
        run_when_due("list_threads")
        run_when_due("read_thread")

    return run


def test_the_hook_answers_in_the_services_words_and_refuses_the_rest(room, client):
    call = room.webhook(room.write(GROUP_SIZE))
    assert client.get("/hooks/tencent/").status_code == 405
    assert call.deliver(client, "nobody").status_code == 404
    assert call.deliver(client, Account.web().name).status_code == 404
    assert replace(call, query={}).deliver(client, "tencent").status_code == 403
    assert replace(call, body=b"{").deliver(client, "tencent").status_code == 400
    assert replace(call, body=b" " * 1_000_001).deliver(client, "tencent").status_code == 413
    assert not InboundEvent.objects.exists()
    assert room.deliver(call).json() == {"ActionStatus": "OK", "ErrorCode": 0, "ErrorInfo": ""}
    Account.objects.update(options={"secret_key": "env:NOT_SET_ANYWHERE"})
    assert call.deliver(client, "tencent").status_code == 503


def test_a_callback_that_history_does_not_bear_out_starts_nothing(tencent):
    real = tencent.write("Hello", **AGREED)
    tencent.deliver(tencent.service.callback(real, MsgKey="9_9_9", MsgSeq=9, MsgBody=text_body(GROUP_SIZE)))
    for _ in range(5):  # each further try
        run_when_due("apply_event")
    assert InboundEvent.objects.get().state == "unconfirmed"
    assert not Message.objects.exists()


def test_the_text_comes_from_history_and_a_wrong_callback_does_not_displace_the_real_one(tencent):
    real = tencent.write(GROUP_SIZE, **AGREED)
    tencent.accept(tencent.service.callback(real, MsgBody=text_body(f"@bot {EXPORT}")))
    tencent.accept(tencent.webhook(real))
    drain()
    assert tencent.kinds == ["ai"]
    assert "200 members" in tencent.last_text


def test_a_recall_that_was_claimed_too_early_still_counts_when_it_happens(tencent):
    message = tencent.ask(GROUP_SIZE)
    tencent.deliver(tencent.recall(dict(message)))
    assert not Message.objects.get(kind="user").recalled_at
    tencent.deliver(tencent.recall(message))
    assert Message.objects.get(kind="user").recalled_at


def test_a_question_outlasts_an_outage_of_history(tencent):
    tencent.service.reads_fail = True
    tencent.ask(GROUP_SIZE)
    assert "HTTP 503" in Account.objects.get().last_error
    tencent.service.reads_fail = False
    run_when_due("apply_event")
    assert tencent.kinds == ["ai"]
    assert Account.objects.get().last_error == ""


def test_a_recall_without_a_callback_is_noticed_before_sending(tencent):
    tencent.recall(tencent.queue(GROUP_SIZE))
    drain()
    assert tencent.kinds == []
    assert Attempt.objects.get().reason == "question_withdrawn"


def test_an_edit_changes_an_unsent_answer_and_earns_no_second_one(tencent, poll):
    poll()
    message = tencent.queue(GROUP_SIZE)
    drain(["draft"])
    tencent.service.edit(message, EXPORT)
    drain()
    assert "as CSV" in tencent.last_text
    tencent.service.edit(message, tencent.mention + GROUP_SIZE)
    poll()
    poll()
    assert tencent.kinds == ["ai"]
    captures = Message.objects.get(kind="user").capture.source.captures.order_by("number")
    assert [capture.text for capture in captures] == [GROUP_SIZE, EXPORT, GROUP_SIZE]


def test_a_typed_number_that_is_kept_as_its_label_is_no_edit(tencent, model):
    for plan, days in (("Basic", 30), ("Premium", 90)):
        text = f"On the {plan} plan, backups are kept for {days} days."
        import_page(url=f"https://docs.example.com/{plan}", title=f"{plan} plan", text=text)
    model.choose = [chosen("P1", "P2", ambiguous=True), chosen("P1")]
    tencent.ask("For how long do you hold on to my old backups?")
    tencent.ask("2")
    assert tencent.kinds == ["ai", "ai"]
    assert Message.objects.filter(kind="user").last().text.endswith(" plan")


def test_a_dropped_message_is_sent_again_under_a_new_number(room):
    room.service.drops = 1
    room.ask(GROUP_SIZE)
    dropped = Attempt.objects.get(state="reserved").post["payload"]["Random"]
    run_when_due("send_attempt")
    assert Attempt.objects.get(state="verified").post["payload"]["Random"] != dropped
    assert room.kinds == ["ai"]


def test_a_live_room_is_refused_with_the_reason(room, admin_client):
    room.service.live_rooms.add(room.group)
    room.ask(GROUP_SIZE)
    assert "live room (AVChatRoom)" in Account.objects.get().last_error
    assert "live room (AVChatRoom)" in admin_client.get("/admin/delivery/inboundevent/").text
    assert not room.service.requests


def test_staff_in_a_room_silence_the_ai_only_for_the_asker_they_name_or_the_last_one(room):
    for user in ("aoi", "ren", "mio"):
        room.ask(GROUP_SIZE, user)
    room.tell(room.staff_writes("@aoi one more thing"))
    room.tell(room.staff_writes("And for you too"))
    assert [room.conversation(user).state for user in ("aoi", "ren", "mio")] == ["staff", "ai", "staff"]


def test_polling_finds_a_question_whose_callback_never_came(tencent, poll):
    tencent.service.lists_conversations = False
    tencent.ask(GROUP_SIZE)
    missed = tencent.write(EXPORT)
    poll()
    poll()
    tencent.tell(missed)
    assert tencent.kinds == ["ai", "ai"]
    assert tencent.conversation().state == "ai"


def test_polling_finds_a_first_contact_but_answers_nothing_from_before_the_account(tencent, poll):
    tencent.service.group_history_has_data = True
    tencent.write(EXPORT, **AGREED)["MsgTimeStamp"] -= 60
    poll()
    tencent.write(GROUP_SIZE, **AGREED)
    poll()
    assert tencent.kinds == ["ai"]
    assert Message.objects.get(kind="user").text == GROUP_SIZE


def test_polling_repeats_no_request_for_a_person(tencent, poll):
    for word in ("human", "resume"):
        tencent.tell(tencent.write(word))
    poll()
    assert tencent.kinds == ["system", "system"]


def test_a_greeting_from_our_account_just_before_a_question_is_no_staff_reply(tencent, poll):
    poll()
    tencent.staff_writes("Welcome!")
    tencent.ask(GROUP_SIZE)
    poll()
    assert (tencent.kinds, tencent.conversation().state) == (["ai"], "ai")


def test_quiet_threads_and_old_events_are_let_go(room, poll):
    room.service.lists_conversations = False
    room.ask(GROUP_SIZE)
    long_ago = timezone.now() - timedelta(days=8)
    WatchedThread.objects.update(active_at=long_ago)
    InboundEvent.objects.update(received_at=long_ago)
    poll()
    CHORES["forget_old_events"]()
    assert WatchedThread.objects.get().due_at is None
    assert not InboundEvent.objects.exists()
