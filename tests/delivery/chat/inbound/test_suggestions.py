"""Suggestions on every chat channel, by button and by number."""

import pytest

from delivery.models import Attempt, Message
from receipts.models import Purpose
from tests.delivery.chat.inbound.places import EXPORT, GROUP_SIZE
from tests.importing import import_page
from tests.support import erase_source
from tests.tables import tables_holding

LIMIT = "A group holds up to 200 members."


@pytest.fixture(autouse=True)
def _nothing_is_sure(pages):
    Purpose.objects.update(min_relevance=1)


def test_a_suggestion_is_pressed_once_and_the_ai_goes_on(place):
    place.ask(GROUP_SIZE)
    assert f"(1) Limits\n{LIMIT}" in place.last_text
    place.choose("Limits")
    place.choose("Limits")
    assert f"{LIMIT} [E1]" in place.last_text

    place.ask(EXPORT)
    place.tell(place.write("１"))
    assert (place.kinds, "as CSV. [E1]" in place.last_text) == (["system", "ai", "system", "ai"], True)
    assert set(Message.objects.filter(kind="user").values_list("status", flat=True)) == {"answered"}


def test_none_of_these_calls_a_person_to_the_question(place):
    place.ask(GROUP_SIZE)
    place.choose("None of these")

    conversation = place.conversation()
    assert (conversation.state, conversation.messages.first().status) == ("waiting", "stopped")


def test_the_longest_section_fits(place):
    rules = "".join(
        f"ゲストの権限その{number}は、管理者が設定画面で変更できます。" for number in range(100, 165)
    )
    import_page(url="https://docs.example.com/guests", title="ゲスト", text=rules)
    place.ask(EXPORT)
    place.ask("ゲストの権限は変更できますか？")
    place.tell(place.write("1"))

    assert Attempt.objects.get(kind="ai").state == "verified"


def test_a_help_desks_note_names_the_question_and_the_candidates(chatwoot):
    chatwoot.ask(GROUP_SIZE)
    chatwoot.choose("None of these")

    note = Attempt.objects.get(slot="note:1", state="verified").text
    assert f"“{GROUP_SIZE}”:\n- Limits https://docs.example.com/limits" in note


def test_somebody_elses_offer_cannot_be_pressed(slack):
    slack.ask(EXPORT, "ben")
    slack.ask(GROUP_SIZE)
    for label in ("Limits", "None of these"):
        slack.choose(label, "ben")

    assert slack.kinds == ["system", "system"]
    assert {slack.conversation(user).state for user in ("aoi", "ben")} == {"ai"}


def test_a_press_after_consent_was_withdrawn_reads_nothing(slack):
    slack.ask(GROUP_SIZE)
    for text in ("stop AI", "resume", "allow AI"):
        slack.tell(slack.write(text))
    slack.choose("Limits")

    assert ("ai" in slack.kinds, "no longer open" in slack.last_text) == (False, True)


def test_erasing_a_page_reaches_the_post_that_offered_it(slack, pages):
    slack.ask(GROUP_SIZE)
    erase_source(pages["https://docs.example.com/limits"])

    assert tables_holding("200 members") == []
