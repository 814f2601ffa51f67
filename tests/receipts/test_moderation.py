import json

import pytest

from receipts.models import ModerationRule, Receipt
from receipts.policy.moderation import Moderator
from tests.fakes.server import RESET, Response
from tests.receipts.asking import COMMUNITY, OFFICIAL, codes, decision

pytestmark = pytest.mark.usefixtures("trusted")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("My key sk-" + "a1" * 12 + " fails", "My key ••• fails"),
        ("連絡先はａｏｉ＠example.comです", "連絡先は•••です"),
        ("Call 090-1234-5678 or +1 415 555 0100.", "Call ••• or •••."),
        ("Card 4111 1111 1111 1111", "Card •••"),
        ("postgres://app:hunter2@db/app", "postgres://•••@db/app"),
        ("My password: hunter22", "My •••"),
        (
            "Is a password required in v3.5.12 on 2027-01-05?",
            "Is a password required in v3.5.12 on 2027-01-05?",
        ),
    ],
)
def test_secrets_and_personal_data_are_masked(text, masked):
    assert Moderator().mask(text) == masked


def test_a_model_never_sees_what_is_masked(model):
    decision("I am aoi@example.org. How large is a group?", candidates=[OFFICIAL])
    assert "How large is a group?" in model.everything_seen
    assert "aoi@" not in model.everything_seen


def test_a_blocked_term_holds_the_answer_and_only_staff_learn_why():
    ModerationRule.objects.create(name="Embargo", pattern="ember\nＧＲＯＵＰ")
    result = decision(candidates=[OFFICIAL])
    assert codes(result) == ["moderation_hold"]
    assert "Embargo" not in json.dumps(result)
    assert Receipt.objects.get().blocker_list[0].staff_note == "Embargo: group"


@pytest.mark.parametrize(("source", "blockers"), [(OFFICIAL, []), (COMMUNITY, ["moderation_hold"])])
def test_only_an_official_source_can_vouch_for_an_address(source, blockers):
    candidate = {**source, "excerpt": "Write to help@example.com."}
    assert codes(decision(purpose="implementation_experience", candidates=[candidate])) == blockers


@pytest.mark.parametrize(
    ("reply", "blockers"),
    [
        (Response({"results": [{"flagged": False}]}), []),
        (Response({"results": [{"flagged": True, "categories": {"hate": True}}]}), ["moderation_hold"]),
        (Response({"results": []}), ["moderation_hold"]),
        (Response("down", 503), ["moderation_hold"]),
        (RESET, ["moderation_hold"]),
    ],
)
def test_the_moderation_endpoint_holds_unless_it_clearly_passes(model, settings, reply, blockers):
    settings.COUNTERFOIL_MODERATION_URL = f"{model.url}/v1"
    model.moderation = reply
    assert codes(decision(candidates=[OFFICIAL])) == blockers
