"""Ways in which an asker could be left with neither an answer nor a person."""

from delivery.models import Account, Attempt, Handoff, Notification
from provenance.runtime.jobs import CHORES, drain
from tests.delivery import at_the_desk
from tests.delivery.chat.inbound.places import UNKNOWN
from tests.delivery.chatting import GROUP_SIZE


def test_letting_a_held_notice_go_does_not_count_as_a_reply(slack):
    slack.queue(UNKNOWN)
    drain(["draft"])
    Account.objects.update(is_stopped=True)
    drain()
    Account.objects.update(is_stopped=False)
    notice = Attempt.objects.get(state="held")
    at_the_desk.decide(notice, "approve")
    assert Handoff.objects.get().waiting_since
    assert slack.conversation().state == "waiting"


def test_a_staff_remark_to_nobody_silences_the_ai_and_calls_someone_to_look(group, settings):
    settings.COUNTERFOIL_ALERT_EMAILS = ["desk@example.com"]
    group.queue(GROUP_SIZE)
    group.accept(group.webhook(group.staff_writes("Good morning, all")))
    drain()
    assert "ai" not in group.kinds
    assert Handoff.objects.get().waiting_since
    CHORES["raise_alerts"]()
    assert Notification.objects.exists()


def test_deleting_the_first_of_two_questions_still_asks_for_consent(slack):
    first = slack.write("wrong thread, sorry")
    slack.accept(slack.webhook(first))
    slack.accept(slack.webhook(slack.write(GROUP_SIZE)))
    slack.accept(slack.recall(first))
    drain()
    assert slack.kinds == ["system"]
