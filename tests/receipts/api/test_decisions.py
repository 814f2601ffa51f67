import json

import pytest
from django.core.management import CommandError

from receipts.models import ApiKey
from tests.delivery.web.api.visitor import GROUPS, Visitor
from tests.support import run

pytestmark = pytest.mark.usefixtures("pages")

ASK = {"id": "q1", "question": GROUPS, "purpose": "product_spec"}


@pytest.fixture
def key(db):
    return run("apikey", "add", "our bot").strip()


def decide(client, key, body):
    return client.post(
        "/api/v1/receipts/", body, "application/json", headers={"Authorization": f"Bearer {key}"}
    )


def test_a_key_gets_a_decision_and_reads_its_receipt(client, key):
    decision = decide(client, key, ASK).json()

    assert (decision["id"], decision["action"], decision["used_evidence_ids"]) == (
        "q1",
        "publish_ai_draft",
        ["E1"],
    )
    read = client.get(
        f"/api/v1/receipts/{decision['receipt']['id']}/", headers={"Authorization": f"Bearer {key}"}
    )
    assert read.json() == decision["receipt"]


def test_each_marker_of_a_supplied_draft_keeps_its_own_excerpt_and_span(client, key):
    facts = {
        "a": "Groups hold 200 members.",
        "b": "Exports expire after 7 days.",
        "c": "Backups run nightly.",
    }
    candidates = [
        {"id": name, "url": f"https://docs.example.com/{name}", "excerpt": f"😀 Welcome aboard. {fact}"}
        for name, fact in facts.items()
    ]
    draft = {"text": " ".join(f"{facts[name]} [{name}]" for name in "cab"), "used_evidence_ids": [*"abc"]}

    decision = decide(client, key, ASK | {"candidates": candidates, "draft": draft}).json()

    assert decision["used_evidence_ids"] == [*"cab"]
    assert facts == {
        item["id"]: item["excerpt"][span["start"] : span["end"]]
        for item in decision["receipt"]["evidence"]
        for span in item["spans"]
    }


def test_a_key_is_stored_hashed_and_stops_working_when_revoked(client, key):
    assert decide(client, key, ASK).status_code == 201
    assert key not in json.dumps(list(ApiKey.objects.values()), default=str) + run("apikey", "list")
    assert "last used" in run("apikey", "list")

    run("apikey", "revoke", "our bot")

    assert decide(client, key, ASK).status_code == 401
    assert decide(client, run("apikey", "add", "our bot").strip(), ASK).status_code == 201


@pytest.mark.parametrize("arguments", [("add", "our bot"), ("add", " "), ("revoke", "nobody")])
def test_a_repeated_empty_or_unknown_name_is_refused(key, arguments):
    with pytest.raises(CommandError, match="name"):
        run("apikey", *arguments)


def test_neither_a_visitors_token_nor_a_staff_login_is_a_key(client, admin_client):
    assert decide(client, Visitor().token, ASK).status_code == 401
    assert admin_client.post("/api/v1/receipts/", ASK, "application/json").status_code == 401


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"question": "a\x00"}, "NUL"),
        ({"purpose": "gossip"}, "gossip"),
        ({"candidates": [{"id": "a", "url": "nowhere", "excerpt": "x"}]}, "URL"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(client, key, change, cause):
    response = decide(client, key, ASK | change)

    assert response.status_code == 400
    assert cause in response.json()["detail"]
