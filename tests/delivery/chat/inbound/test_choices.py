"""Purpose, consent and asking for a person, by button or by typing."""

from datetime import timedelta

import pytest
from django.utils import timezone

from delivery.models import Account, Conversation
from provenance.runtime.jobs import drain
from receipts.models import Purpose, Receipt
from tests.delivery import at_the_desk
from tests.delivery.chat.inbound.places import AGREED, EXPORT, GROUP_SIZE, UNKNOWN, SlackDirect, TencentDirect
from tests.delivery.chatting import withdraw_handoff


def test_a_question_without_choices_is_asked_for_them_once_and_read_by_nothing_until_then(place, model):
    place.accept(place.webhook(place.write("How many members")))
    place.accept(place.webhook(place.write("can a group hold?")))
    drain()
    assert place.kinds == ["system"]
    assert not model.requests
    assert not Receipt.objects.exists()

    place.choose("Security")
    assert Receipt.objects.get().purpose == "security"
    place.tell(place.write(EXPORT))
    assert place.kinds == ["system", "ai", "ai"]


def test_an_account_can_fix_the_purpose(place):
    Account.objects.update(purpose=Purpose.objects.get(code="implementation_experience"))
    place.tell(place.write(GROUP_SIZE))
    assert "What is your question about" not in place.last_text
    place.choose("Allow AI")
    assert Receipt.objects.get().purpose == "implementation_experience"


def test_a_typed_yes_is_consent_but_picks_no_purpose(place):
    place.tell(place.write(GROUP_SIZE))
    place.tell(place.write("Yes."))
    assert "What is your question about" in place.last_text
    place.tell(place.write("１"))
    assert place.kinds == ["system", "system", "ai"]


@pytest.mark.parametrize(
    ("reply", "consent"),
    [("yes please", True), ("OK!", True), ("はい、お願いします", True), ("no thanks", False),
     ("いいえ、結構です。", False), ("ok?", None), ("no sound", None), ("大丈夫です", None)],
)  # fmt: skip
def test_only_a_whole_yes_or_no_answers_the_consent_prompt(slack, reply, consent):
    Account.objects.update(purpose=Purpose.objects.get(code="product_spec"))
    slack.tell(slack.write(GROUP_SIZE))
    slack.tell(slack.write(reply))
    conversation = slack.conversation()
    assert conversation.ai_consent is consent
    assert ("ai" in slack.kinds, conversation.state == "waiting") == (consent is True, consent is False)


def test_a_refusal_goes_straight_to_a_person_and_is_never_read(place, model):
    place.tell(place.write("My secret is Bluebird"))
    place.choose("No AI")
    assert "no AI has read the question" in place.last_text
    assert place.conversation().state == "waiting"

    place.choose("Withdraw")
    place.tell(place.write(GROUP_SIZE))
    place.choose("product works")
    assert place.kinds[-1] == "ai"
    assert "Bluebird" not in model.everything_seen


def test_withdrawing_consent_covers_every_thread_and_all_that_was_said(group, model):
    direct = {"slack": SlackDirect, "tencent": TencentDirect}[group.channel](group.service)
    direct.ask(f"{GROUP_SIZE} Mine is Bluebird.")
    group.tell(group.write("Stop AI"))
    model.requests.clear()
    direct.tell(direct.write(EXPORT))
    assert "May an AI read" in direct.last_text
    direct.choose("Allow AI")
    assert "as CSV" in direct.last_text
    assert "Bluebird" not in model.everything_seen


def test_a_yes_that_arrives_after_a_later_no_does_not_count(tencent, model):
    early = tencent.write(GROUP_SIZE, **AGREED)
    early["MsgTimeStamp"] -= 5
    tencent.tell(tencent.write("Never mind", ai_consent=False))
    withdraw_handoff(tencent.conversation())
    tencent.tell(early)
    assert not model.requests
    assert tencent.conversation().ai_consent is False


def test_consent_sent_with_a_new_question_does_not_cover_an_earlier_one(tencent, model):
    tencent.tell(tencent.write("My secret is Bluebird"))
    tencent.ask(GROUP_SIZE)
    assert tencent.kinds == ["system", "ai"]
    assert "Bluebird" not in model.everything_seen


def test_a_client_can_answer_the_prompt_with_data(tencent):
    tencent.tell(tencent.write(GROUP_SIZE, purpose="no_such_purpose", ai_consent=True))
    tencent.tell(tencent.write("Product specification", action="choose", purpose="product_spec"))
    assert tencent.kinds == ["system", "ai"]


def test_the_purpose_is_asked_for_again_the_next_day(place):
    place.ask(GROUP_SIZE)
    Conversation.objects.update(updated_at=timezone.now() - timedelta(days=1))
    place.tell(place.write(EXPORT))
    assert "What is your question about" in place.last_text
    assert "May an AI" not in place.last_text


def test_an_asker_can_call_a_person_and_take_it_back(place):
    place.ask(GROUP_SIZE)
    place.choose("Ask for a person")
    assert place.conversation().state == "waiting"
    place.choose("Withdraw")
    place.ask(EXPORT)
    assert place.kinds == ["ai", "system", "system", "ai"]


def test_once_a_person_has_taken_it_the_asker_cannot_withdraw(place):
    place.ask(UNKNOWN)
    at_the_desk.do(place.conversation(), "claim")
    drain()
    place.choose("Withdraw")
    assert "already taken" in place.last_text
    assert place.conversation().state == "staff"


def test_the_japanese_words_work_too(place):
    place.tell(place.write("担当者"))
    assert (place.conversation().state, place.conversation().language) == ("waiting", "ja")
    place.tell(place.write("再開"))
    assert place.conversation().state == "ai"
