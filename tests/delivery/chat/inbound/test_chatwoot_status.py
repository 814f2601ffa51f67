"""Who has a conversation in Chatwoot, and what its team is told."""

from dataclasses import replace

import pytest
from django.test import Client

from delivery.channels.testing.faults import Fault
from delivery.models import Attempt, Message
from provenance.runtime.jobs import CHORES, drain
from receipts.models import Purpose
from tests.delivery import at_the_desk
from tests.delivery.chat.inbound.places import EXPORT, GROUP_SIZE, UNKNOWN, run_when_due
from tests.delivery.chatting import erase_message
from tests.fakes.chatwoot import AGENT
from tests.support import run


def test_a_handoff_opens_it_with_one_private_note_of_reason_and_evidence(chatwoot):
    Purpose.objects.update(needs_review=True)
    chatwoot.queue(GROUP_SIZE)
    chatwoot.service.fail_next(Fault.STORED_THEN_504, Fault.STORED_THEN_504)
    drain()
    run_when_due("reconcile_attempt")
    [note] = chatwoot.service.notes
    assert chatwoot.service.status[7] == "open"
    assert chatwoot.conversation().handoffs.get().receipt.blocker_list[0].message in note["content"]
    assert "Official source: Limits https://docs.example.com/limits\n> A group holds" in note["content"]
    assert "200" not in str(
        [
            *(post["content"] for post in chatwoot.service.posts),
            *(each.text for each in Message.objects.all()),
        ]
    )
    assert Attempt.objects.get(slot="note:1").state == "verified"
    erase_message(Message.objects.get(kind="user"))
    assert Attempt.objects.get(slot="note:1").text == ""


def test_a_handoff_during_an_outage_arrives_later_and_is_not_taken_for_a_hand_back(chatwoot):
    respond, outage = chatwoot.service.respond, chatwoot.service.OUTAGE
    chatwoot.service.respond = lambda request: outage if "toggle" in request.path else respond(request)
    chatwoot.ask(UNKNOWN)
    chatwoot.ask(GROUP_SIZE)
    assert (chatwoot.service.status[7], chatwoot.kinds) == ("pending", ["system"])
    del chatwoot.service.respond
    run_when_due("set_helpdesk_status")
    assert chatwoot.service.status[7] == "open"


def test_a_question_whose_webhook_was_lost_is_answered_once(chatwoot):
    chatwoot.ask(EXPORT)
    lost = chatwoot.write(GROUP_SIZE)
    chatwoot.service.reads_fail = True
    CHORES["recover_lost_events"]()
    chatwoot.service.reads_fail = False
    for _ in range(2):
        CHORES["recover_lost_events"]()
        drain()
    assert "200 members" in chatwoot.last_text
    chatwoot.tell(lost)  # it was only late
    assert chatwoot.kinds == ["ai", "ai"]


def test_listing_reaches_every_page_and_leaves_what_is_old_or_with_the_team(chatwoot):
    CHORES["recover_lost_events"]()
    for number in range(1, 33):
        chatwoot.service.say("Hello", number)
    chatwoot.service.status[31] = "open"
    chatwoot.service.messages[32][0]["created_at"] -= 60  # before the account was added
    CHORES["recover_lost_events"]()
    assert {each.claim["conversation"] for each in chatwoot.account.events.all()} == set(range(1, 31))


@pytest.mark.parametrize(
    ("bot", "assigned", "kinds"),
    [({"id": 3}, None, ["system"]), ({"id": 4}, None, []), (None, None, []), (None, 3, ["system"])],
)
def test_a_lost_question_in_another_inbox_is_taken_only_if_it_is_our_bots(chatwoot, bot, assigned, kinds):
    CHORES["recover_lost_events"]()
    chatwoot.service.inbox_of[7], chatwoot.service.other_inboxes[5] = 5, bot
    if assigned:
        chatwoot.service.details["meta"] |= {"assignee_type": "AgentBot", "assignee": {"id": assigned}}
    chatwoot.write(GROUP_SIZE)
    CHORES["recover_lost_events"]()
    drain()
    assert (chatwoot.kinds, Message.objects.filter(kind="user").count()) == (kinds, len(kinds))


def test_a_customer_who_returns_after_it_was_resolved_gets_the_ai_again(chatwoot):
    chatwoot.ask(UNKNOWN)
    chatwoot.deliver(chatwoot.service.resolve())
    assert chatwoot.conversation().handoffs.get().waiting_since is None
    chatwoot.ask(EXPORT)
    assert (chatwoot.service.status[7], chatwoot.kinds) == ("pending", ["system", "system", "ai"])


def test_a_conversation_that_is_not_pending_is_left_alone(chatwoot):
    chatwoot.service.status[7] = "open"
    message = chatwoot.tell(chatwoot.write(GROUP_SIZE))
    chatwoot.service.status[7] = "pending"
    chatwoot.deliver(chatwoot.service.event(message, "message_updated"))
    assert (chatwoot.kinds, Message.objects.count()) == ([], 0)


def test_an_agent_who_opens_it_without_a_word_stops_the_queued_answer(chatwoot):
    chatwoot.queue(GROUP_SIZE)
    chatwoot.service.status[7] = "open"
    drain()
    assert (chatwoot.kinds, chatwoot.service.notes, chatwoot.conversation().state) == ([], [], "staff")


def test_an_agents_private_note_is_no_reply_and_reaches_no_model(chatwoot, model):
    chatwoot.ask(GROUP_SIZE)
    chatwoot.tell(chatwoot.service.store(7, "Owes us money: Bluebird", AGENT, private=True))
    chatwoot.ask(EXPORT)
    assert chatwoot.kinds == ["ai", "ai"]
    assert "Bluebird" not in model.everything_seen


def test_an_edit_changes_the_unsent_answer(chatwoot):
    message = chatwoot.queue(GROUP_SIZE)
    drain(["draft"])
    message["content"] = EXPORT
    chatwoot.accept(chatwoot.service.event(message, "message_updated"))
    drain()
    assert (chatwoot.kinds, "as CSV" in chatwoot.last_text) == (["ai"], True)


def test_a_wrong_secret_shows_on_the_account_until_a_webhook_is_right(chatwoot):
    call = chatwoot.webhook(chatwoot.write("Hello"))
    wrong = replace(call, headers={})
    assert wrong.deliver(Client(), "chatwoot").status_code == 403
    at_the_desk.do(chatwoot.account, "check_account")
    assert at_the_desk.state_of(chatwoot.account)[0] == "Failing"
    chatwoot.deliver(call)
    wrong.deliver(Client(), "chatwoot")
    assert at_the_desk.state_of(chatwoot.account) == ("Working", "")


def test_the_check_passes_and_names_the_setting_that_keeps_a_conversation_pending(chatwoot):
    assert "Warning" not in run("account", "check", "chatwoot")
    chatwoot.service.settings = {}
    assert "Warning: Set keep_pending_on_bot_failure" in run("account", "check", "chatwoot")


@pytest.mark.parametrize(
    ("kind", "number", "kinds"), [("AgentBot", 4, []), ("AgentBot", 3, ["ai"]), ("User", 4, ["ai"])]
)
def test_a_conversation_that_is_assigned_to_another_bot_is_not_ours(chatwoot, kind, number, kinds):
    chatwoot.queue(GROUP_SIZE)
    chatwoot.service.details["meta"] |= {"assignee_type": kind, "assignee": {"id": number}}
    drain()
    assert (chatwoot.kinds, chatwoot.service.status[7]) == (kinds, "pending")


def test_the_drafter_is_told_what_the_inbox_holds(chatwoot, model):
    chatwoot.service.details["meta"]["channel"] = "Channel::Instagram"
    chatwoot.ask(GROUP_SIZE)
    assert (chatwoot.kinds, "at most 600 characters" in model.everything_seen) == (["ai"], True)


def test_an_answer_that_fails_after_it_was_read_back_goes_to_the_team_once(chatwoot):
    chatwoot.ask(GROUP_SIZE)
    for position in (0, 1, 0):  # the handoff's notice fails too
        chatwoot.deliver(chatwoot.service.fail_to_deliver(chatwoot.service.posts[position]))
    [note] = chatwoot.service.notes
    assert (chatwoot.kinds, chatwoot.service.status[7]) == (["ai", "system"], "open")
    assert "could not be delivered" in note["content"]
    assert Attempt.objects.get(kind="ai").reason == "not_delivered"
    assert Message.objects.get(kind="user").status == "stopped"
