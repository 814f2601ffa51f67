import json

import pytest

from delivery.models import Attempt, Conversation, Message, Note
from delivery.web.api import conversations
from provenance.runtime.jobs import drain
from tests.delivery import at_the_desk
from tests.delivery.desk.staff import act, signed_in
from tests.delivery.factories import StaffFactory
from tests.delivery.web.api.visitor import EXPORTS, GROUPS, PIZZA, REFUNDS, Visitor
from tests.fakes.llm import drafted
from tests.importing import import_page
from tests.support import sha256

pytestmark = pytest.mark.usefixtures("pages")


def conversation_of(visitor):
    return Conversation.objects.get(pk=visitor.id)


def test_an_answer_follows_the_question_with_its_receipt():
    visitor = Visitor()
    question = visitor.send(GROUPS).json()
    assert (question["kind"], question["text"], question["receipt"]) == ("user", GROUPS, None)
    assert visitor.status["drafting"]

    drain()

    [answer] = visitor.messages(f"?after={question['id']}")
    [evidence] = answer["receipt"]["evidence"]
    assert (answer["kind"], answer["text"]) == ("ai", "A group holds up to 200 members. [E1]")
    assert answer["quoted"]
    assert evidence["excerpt_hash"] == sha256(evidence["excerpt"])
    assert evidence["spans"] == [{"start": 0, "end": len(evidence["excerpt"])}]
    assert not visitor.status["drafting"]
    assert visitor.call("get", f"/api/v1/receipts/{answer['receipt']['id']}/").json() == answer["receipt"]


def test_a_poll_says_when_the_waiting_question_is_worth_reading_again():
    visitor = Visitor()
    earlier = visitor.ask(EXPORTS)
    assert not visitor.read()["receipt_ready"]
    question = visitor.send(GROUPS).json()
    assert not visitor.read(f"?after={question['id']}")["receipt_ready"]

    Message.objects.filter(pk=question["id"]).update(receipt=earlier["receipt"]["id"])

    assert visitor.read(f"?after={question['id']}")["receipt_ready"]


def test_an_idle_poll_makes_two_queries_and_a_long_transcript_no_more_than_a_short_one(
    django_assert_max_num_queries,
):
    visitor = Visitor()
    for question in (GROUPS, EXPORTS, GROUPS):
        last = visitor.ask(question)
        with django_assert_max_num_queries(6):
            visitor.messages()
    with django_assert_max_num_queries(2):
        assert visitor.messages(f"?after={last['id']}") == []


def test_each_answer_keeps_its_own_receipt_after_a_reload():
    visitor = Visitor()
    greeting = visitor.ask("Hello!")
    first = visitor.ask(GROUPS)
    visitor.call("post", "handoff/")
    visitor.call("delete", "handoff/")
    second = visitor.ask(EXPORTS)

    reloaded = {message["id"]: message for message in visitor.messages()}

    assert (reloaded[first["id"]], reloaded[second["id"]]) == (first, second)
    assert first["receipt"]["evidence"][0]["url"].endswith("/limits")
    assert second["receipt"]["evidence"][0]["url"].endswith("/export")
    assert greeting["receipt"] is None
    assert not any(message["receipt"] for message in reloaded.values() if message["kind"] == "system")


def test_a_visitor_reads_and_changes_only_their_own_conversation(client):
    owner, stranger = Visitor(), Visitor()
    answer = owner.ask(GROUPS)
    theirs = f"/api/v1/conversations/{owner.id}/"

    for method, path in [
        ("get", f"{theirs}messages/"),
        ("post", f"{theirs}messages/"),
        ("post", f"{theirs}handoff/"),
        ("delete", f"{theirs}handoff/"),
        ("put", f"{theirs}contact/"),
        ("put", f"{theirs}messages/{answer['id']}/feedback/"),
        ("post", f"{theirs}messages/{answer['id']}/translation/"),
        ("get", f"/api/v1/receipts/{answer['receipt']['id']}/"),
    ]:
        assert stranger.call(method, path).status_code == 404
        assert getattr(client, method)(path).status_code == 401
        assert owner.call(method, path, Authorization=f"Bearer {owner.token[:-2]}").status_code == 401
    assert stranger.call("put", f"messages/{answer['id']}/feedback/", {"helpful": True}).status_code == 404
    assert owner.token not in json.dumps(list(Conversation.objects.values()), default=str)


def test_a_held_draft_is_not_shown_until_it_is_approved(model):
    model.reply = drafted(
        "Annual plans are refunded within 30 days. [E1]", limitations=["Taxes are unclear."]
    )
    visitor = Visitor()
    notice = visitor.ask(REFUNDS, purpose="billing")

    receipt = visitor.call("get", f"/api/v1/receipts/{notice['receipt']['id']}/").json()
    seen = json.dumps([visitor.read(), receipt])
    assert [blocker["code"] for blocker in receipt["blockers"]] == ["review_required"]
    assert "Annual plans are" not in seen
    assert "Taxes" not in seen

    held = Attempt.objects.get(state="held")
    at_the_desk.decide(held, "approve")

    answer = visitor.messages()[-1]
    assert (answer["kind"], answer["approved"], answer["limitations"]) == ("ai", True, ["Taxes are unclear."])


def test_a_draft_that_staff_edited_is_their_reply_and_shows_nothing_of_the_original(model):
    model.reply = drafted("Annual plans are refunded within 90 days. [E1]")
    visitor = Visitor()
    visitor.ask(REFUNDS, purpose="billing")
    held = Attempt.objects.get(state="held")

    at_the_desk.decide(held, "edit", text="Within 30 days. [E1]")

    reply = visitor.messages()[-1]
    assert (reply["kind"], reply["approved"]) == ("staff", False)
    assert "90 days" not in json.dumps(visitor.read())


def test_private_notes_and_internal_sources_never_reach_a_visitor():
    import_page(
        url="https://wiki.example.com/a", title="Limits", text="A group holds 900 members, STAFF-ONLY."
    )
    visitor = Visitor()
    answer = visitor.ask(GROUPS)
    visitor.call("post", "handoff/")
    Note.objects.create(conversation=conversation_of(visitor), author=StaffFactory(), text="STAFF-ONLY")

    receipt = visitor.call("get", f"/api/v1/receipts/{answer['receipt']['id']}/").json()

    assert answer["kind"] == "ai"
    assert "STAFF-ONLY" not in json.dumps([visitor.read(), receipt])


def test_a_handoff_can_be_withdrawn_until_a_person_takes_it():
    visitor = Visitor()
    assert visitor.ask(PIZZA)["kind"] == "system"
    assert visitor.status["can_withdraw"]
    assert visitor.call("delete", "handoff/").json()["state"] == "ai"
    assert visitor.call("post", "handoff/").json()["state"] == "waiting"

    at_the_desk.reply(conversation_of(visitor), "Hello, I am here.")

    assert visitor.call("delete", "handoff/").status_code == 409
    assert (visitor.status["state"], visitor.status["can_withdraw"]) == ("staff", False)
    at_the_desk.do(conversation_of(visitor), "hand_back")
    assert visitor.ask(GROUPS)["kind"] == "ai"


def test_a_visitor_who_will_get_no_reply_is_not_told_that_they_are_in_the_queue():
    visitor = Visitor()
    visitor.ask(PIZZA)
    assert visitor.status["in_queue"]
    act(at_the_desk.desk(), conversation_of(visitor), "dismiss")
    assert (visitor.status["in_queue"], visitor.status["can_withdraw"]) == (False, True)


@pytest.mark.parametrize("first_name", ["Aiko", ""])
def test_a_visitor_learns_the_first_name_of_who_replies_and_no_other(first_name):
    visitor, agent = Visitor(), signed_in("Agent", username="asato", first_name=first_name, last_name="Sato")
    visitor.ask(PIZZA)
    at_the_desk.reply(conversation_of(visitor), "Hello, I am here.", by=agent)

    assert visitor.status["staff_name"] == visitor.messages()[-1]["author"] == first_name
    assert "sato" not in json.dumps(visitor.read()).lower()
    at_the_desk.do(conversation_of(visitor), "hand_back", by=agent)
    assert visitor.status["staff_name"] == ""


def test_an_idempotency_key_stores_one_message_within_its_conversation():
    visitor, other, key = Visitor(), Visitor(), {"Idempotency-Key": "1"}
    first, repeat = visitor.send(GROUPS, **key), visitor.send(GROUPS, **key)

    assert (first.status_code, repeat.status_code) == (201, 200)
    assert first.json()["id"] == repeat.json()["id"]
    assert visitor.send(EXPORTS, **key).status_code == 409
    assert other.send(EXPORTS, **key).status_code == 201
    assert [message["text"] for message in visitor.messages()] == [GROUPS]


VALID = {"text": GROUPS, "purpose": "product_spec", "ai_consent": True}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (VALID | {"text": ""}, "blank"),
        (VALID | {"text": " \n"}, "empty"),
        (VALID | {"text": "a" * 4001}, "4000"),
        (VALID | {"text": "a\x00b"}, "Null"),
        (VALID | {"text": "a\ud800"}, "Surrogate"),
        (VALID | {"text": 5}, "text"),
        (VALID | {"purpose": "gossip"}, "gossip"),
        (VALID | {"ai_consent": "no"}, "ai_consent"),
        ({"text": GROUPS, "purpose": "product_spec"}, "ai_consent"),
        ("", "ai_consent"),
        ("[]", "object"),
        ("{", "JSON"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(body, cause):
    response = Visitor().call("post", "messages/", body)

    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert not Message.objects.exists()


@pytest.mark.parametrize(
    ("after", "status"), [("x", 400), ("-1", 400), ("²", 400), ("", 200), ("9" * 40, 200)]
)
def test_after_must_be_a_message_id(after, status):
    assert Visitor().call("get", f"messages/?after={after}").status_code == status


def test_a_conversation_starts_without_a_body_and_an_unknown_route_answers_in_json(client):
    assert client.generic("POST", "/api/v1/conversations/").status_code == 201
    assert "route" in client.get("/api/v1/conversations/1/messages/").json()["detail"]


def test_a_flood_is_told_when_to_come_back_and_others_go_on(monkeypatch):
    monkeypatch.setattr(conversations, "WRITES_PER_CONVERSATION", 2)
    visitor = Visitor()

    responses = [visitor.send(GROUPS) for _ in range(3)]

    assert [response.status_code for response in responses] == [201, 201, 429]
    assert 0 < int(responses[-1]["Retry-After"]) <= 60
    assert len(visitor.messages()) == 2
    assert Visitor().send(GROUPS).status_code == 201


def test_a_visitor_says_whether_an_answer_helped_and_can_change_their_mind():
    visitor = Visitor()
    answer = visitor.ask(GROUPS)
    for helpful in (True, False):
        visitor.call("put", f"messages/{answer['id']}/feedback/", {"helpful": helpful})
        assert visitor.messages()[1]["helpful"] is helpful


def test_a_no_brings_one_offer_of_a_person():
    visitor = Visitor()
    answer = visitor.ask(GROUPS)
    for _ in range(2):
        visitor.call("put", f"messages/{answer['id']}/feedback/", {"helpful": False})
    assert [each["offers_person"] for each in visitor.messages()[2:]] == [True]
    assert visitor.ask("yes please")["notice"] == "handoff"


def test_a_waiting_visitor_leaves_an_email_address():
    visitor = Visitor()
    assert visitor.call("put", "contact/", {"email": "nonsense"}).status_code == 400
    visitor.call("put", "contact/", {"email": " me@example.com "})
    assert conversation_of(visitor).contact_email == visitor.status["contact_email"] == "me@example.com"
