"""The AI never talks over staff, wherever they write and in whatever order we hear of it."""

from datetime import timedelta

import pytest
from django.db.models import F

from delivery.models import Message
from provenance.runtime.jobs import CHORES, drain
from tests.delivery.chat.inbound.places import EXPORT, GROUP_SIZE


@pytest.fixture(params=["app", pytest.param("Chatwoot", marks=pytest.mark.slow)])
def staff_write(request, chatwoot):
    chatwoot.service.status[7] = "pending"  # as every conversation in a bot's inbox starts
    write = chatwoot.service.echo if request.param == "app" else chatwoot.staff_writes

    def writing(text="Let me look.", *, ago=0):
        message = write(text)
        message["created_at"] -= ago
        return message

    return writing


def outcome(chatwoot):
    return chatwoot.kinds, chatwoot.service.status[7]


@pytest.mark.parametrize("webhook", ["in time", "late", "lost"])
def test_a_conversation_that_staff_began_is_theirs(chatwoot, staff_write, webhook):
    CHORES["recover_lost_events"]()
    theirs = staff_write(ago=0 if webhook == "lost" else 30)
    question = chatwoot.write(GROUP_SIZE)
    if webhook == "lost":
        CHORES["recover_lost_events"]()
    else:
        for message in (theirs, question) if webhook == "in time" else (question, theirs):
            chatwoot.accept(chatwoot.webhook(message))
    drain()
    assert outcome(chatwoot) == ([], "open")


def test_once_they_mark_it_as_pending_their_old_message_does_not_take_it_back(chatwoot, staff_write):
    theirs = chatwoot.tell(staff_write(ago=30))
    chatwoot.service.status[7] = "pending"
    chatwoot.tell(theirs)
    chatwoot.deliver(chatwoot.service.event(theirs, "message_updated"))  # the customer has read it
    CHORES["recover_lost_events"]()
    chatwoot.ask(GROUP_SIZE)
    assert outcome(chatwoot) == (["ai"], "pending")


def test_a_reply_whose_webhook_overtakes_the_questions(chatwoot, staff_write):
    question = chatwoot.write(GROUP_SIZE)
    chatwoot.tell(staff_write())
    chatwoot.tell(question)
    assert outcome(chatwoot) == ([], "open")


@pytest.mark.parametrize("done", [[], ["draft"]])
@pytest.mark.parametrize("webhooks", [0, 2])
def test_a_reply_before_the_send_stops_the_answer(chatwoot, staff_write, done, webhooks):
    chatwoot.queue(GROUP_SIZE)
    for queue in done:
        drain([queue])
    theirs = staff_write()
    for _ in range(webhooks):
        chatwoot.accept(chatwoot.webhook(theirs))
    drain()
    assert (outcome(chatwoot), Message.objects.filter(kind="staff").count()) == (([], "open"), 1)


def test_a_reply_that_we_missed_long_before_the_next_question(chatwoot, staff_write):
    chatwoot.ask(GROUP_SIZE)
    Message.objects.update(created_at=F("created_at") - timedelta(hours=2))
    for message in chatwoot.service.messages[7]:
        message["created_at"] -= 7200
    staff_write(ago=3600)
    chatwoot.ask(EXPORT)
    assert outcome(chatwoot) == (["ai"], "open")


def test_a_reply_that_chatwoot_cannot_show_counts_too(chatwoot):
    chatwoot.queue(GROUP_SIZE)
    chatwoot.tell(chatwoot.service.echo(None))
    assert outcome(chatwoot) == ([], "open")


def test_an_automation_has_no_sender_either_and_silences_nothing(chatwoot):
    chatwoot.queue(GROUP_SIZE)
    chatwoot.tell(chatwoot.service.store(7, "We are closed today.", None))
    assert outcome(chatwoot) == (["ai"], "pending")
