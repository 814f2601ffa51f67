"""What people wrote while Slack's events did not reach us."""

from datetime import timedelta

import pytest
from django.utils import timezone

from delivery.models import Account, Message, WatchedThread
from provenance.runtime.jobs import CHORES, drain
from tests.delivery.chat.inbound.places import EXPORT, GROUP_SIZE, UNKNOWN
from tests.fakes.slack import SCOPES
from tests.support import run


def minutes_pass(count=1):
    for _ in range(count):
        CHORES["read_in_turns"]()
        drain()


@pytest.fixture
def slack(slack):
    minutes_pass()  # the server has run before the outage
    return slack


def test_a_lost_mention_is_answered_once(slack):
    lost = slack.write(GROUP_SIZE)
    slack.service.reads_fail = True
    minutes_pass()
    assert "HTTP 503" in Account.objects.get().last_error
    slack.service.reads_fail = False
    minutes_pass(2)
    slack.choose("product works")
    slack.tell(lost)  # it was only late
    minutes_pass()
    assert (slack.kinds, Account.objects.get().last_error) == (["system", "ai"], "")
    assert "200 members" in slack.last_text


def test_a_lost_follow_up_is_found_under_a_root_from_before_the_outage(slack):
    slack.ask(GROUP_SIZE)
    minutes_pass()
    WatchedThread.objects.update(read_to=timezone.now() + timedelta(minutes=3))  # past the overlap
    slack.write(EXPORT)
    minutes_pass()
    assert slack.kinds == ["ai", "ai"]
    assert "as CSV" in slack.last_text


def test_a_question_that_staff_answered_meanwhile_is_left_to_them(slack):
    slack.write(GROUP_SIZE)
    slack.staff_writes("Up to 200.")
    minutes_pass()
    assert (slack.kinds, slack.conversation().state) == ([], "staff")


def test_chatter_and_mentions_from_before_the_account_are_left_alone(slack):
    slack.service.say("ren", "Noodles.", under=slack.service.say("aoi", "Lunch?"))
    slack.write(UNKNOWN)["ts"] = f"{timezone.now().timestamp() - 60:.6f}"
    minutes_pass()
    assert (slack.kinds, Message.objects.count()) == ([], 0)


@pytest.mark.parametrize(("allowed", "minutes"), [(50, 3), (7, 6)])
def test_more_than_a_minutes_reads_are_spread_out_and_none_is_lost(slack, allowed, minutes):
    for number in range(20):
        slack.service.say(f"U{number}", GROUP_SIZE, channel=f"D{number}")
        slack.service.say(f"U{number}", slack.mention + EXPORT, under=slack.service.say("ren", "News"))
    for _ in range(minutes):
        slack.service.reads_left = allowed
        CHORES["read_in_turns"]()
        assert allowed - slack.service.reads_left <= 25  # the rest is for sending
    assert Message.objects.filter(kind="user").count() == 40


def test_a_channel_that_cannot_be_read_holds_up_no_other(slack):
    respond, outage = slack.service.respond, slack.service.OUTAGE
    slack.service.respond = lambda call: outage if call.query.get("channel") == "C00" else respond(call)
    slack.service.say("ren", "News", channel="C00")
    slack.write(GROUP_SIZE)
    minutes_pass(2)
    assert slack.kinds == ["system"]


def test_a_token_without_the_listing_scopes_works_on_and_is_told_what_it_lacks(slack):
    assert "Warning" not in run("account", "check", "slack")
    slack.service.scopes = SCOPES
    slack.ask(GROUP_SIZE)
    minutes_pass()
    assert (slack.kinds, Account.objects.get().last_error) == (["ai"], "")
    assert "channels:read, groups:read, im:read, mpim:read" in run("account", "check", "slack")
