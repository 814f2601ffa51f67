import json

from delivery.models import Account, Conversation, InboundEvent, Message
from provenance.runtime.jobs import drain
from tests.delivery.chat.inbound.places import EXPORT, GROUP_SIZE, UNKNOWN


def test_the_set_up_challenge_is_echoed(slack):
    call = slack.service.signed(json.dumps({"type": "url_verification", "challenge": "abc"}).encode())
    assert slack.deliver(call).json() == {"challenge": "abc"}


def test_a_mention_that_arrives_as_two_events_is_one_question(slack):
    message = slack.ask(GROUP_SIZE)
    slack.deliver(slack.service.event(message, type="app_mention"))
    assert slack.kinds == ["ai"]
    assert slack.service.posts[0]["thread_ts"] == message["ts"]


def test_a_retry_whose_original_never_arrived_is_processed(slack):
    call = slack.webhook(slack.write(GROUP_SIZE))
    call.headers |= {"X-Slack-Retry-Num": "1", "X-Slack-Retry-Reason": "http_timeout"}
    slack.deliver(call)
    assert slack.kinds == ["system"]


def test_nobody_can_consent_for_someone_else(slack):
    slack.tell(slack.write(GROUP_SIZE))
    slack.choose("product works", user="ren")
    assert slack.kinds == ["system"]
    assert Conversation.objects.get().ai_consent is None


def test_an_edit_changes_an_unsent_answer_and_earns_no_second_one(slack):
    message = slack.queue(GROUP_SIZE)
    drain(["draft"])
    first_edit = slack.service.edit(message, slack.mention + UNKNOWN)
    slack.accept(slack.service.edit(message, slack.mention + EXPORT))
    slack.deliver(first_edit)
    assert "as CSV" in slack.last_text
    slack.deliver(slack.service.edit(message, slack.mention + GROUP_SIZE))
    assert slack.kinds == ["ai"]
    captures = Message.objects.get(kind="user").capture.source.captures.order_by("number")
    assert [capture.text for capture in captures] == [GROUP_SIZE, EXPORT, GROUP_SIZE]


def test_deleting_a_root_that_has_replies_is_a_recall(slack):
    slack.accept(slack.recall(slack.queue(GROUP_SIZE)))
    drain()
    assert slack.kinds == []
    assert Message.objects.get(kind="user").recalled_at


def test_with_a_list_of_staff_a_bystander_does_not_silence_the_ai(slack):
    Account.objects.update(options={**slack.service.options, "staff_users": "U0STAFF, U0OTHER"})
    slack.ask(GROUP_SIZE)
    slack.tell(slack.service.say("ren", "+1", under=slack.root))
    assert slack.conversation().state == "ai"
    slack.tell(slack.staff_writes("Let me add something."))
    assert slack.conversation().state == "staff"


def test_another_bot_gets_no_answer_and_silences_nothing(slack):
    slack.ask(GROUP_SIZE)
    slack.tell(slack.service.say("U0APP", slack.mention + EXPORT, under=slack.root, bot_id="B02"))
    assert (slack.kinds, slack.conversation().state) == (["ai"], "ai")


def test_with_a_person_the_asker_need_not_mention_us(slack):
    slack.ask(UNKNOWN)
    slack.tell(slack.service.say("aoi", "It is urgent.", under=slack.root))
    assert slack.conversation().messages.last().text == "It is urgent."


def test_other_peoples_threads_leave_no_text_behind(slack):
    slack.tell(slack.service.say("ren", "Noodles.", under=slack.service.say("aoi", "Lunch?")))
    assert InboundEvent.objects.get().claim == {}
    assert not Conversation.objects.exists()
