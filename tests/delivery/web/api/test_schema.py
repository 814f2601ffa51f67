import pytest
from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator

from tests.delivery.web.api.visitor import EXPORTS, GROUPS, Visitor
from tests.importing import import_page
from tests.support import api_key


@pytest.fixture
def schema(client, pages):
    return client.get("/api/v1/schema/").json()


def test_the_schema_is_valid_and_offers_this_installs_purposes(schema):
    validate_schema(schema)
    assert "billing" in schema["components"]["schemas"]["Question"]["properties"]["purpose"]["enum"]


def test_responses_have_exactly_the_fields_that_the_schema_gives(schema, client):
    import_page(url="https://docs.example.com/old", title="Old", text="A group holds up to 50 members.")
    visitor = Visitor()
    visitor.ask(EXPORTS)
    assert visitor.ask(GROUPS)["receipt"]["conflicts"]
    decision = visitor.call(
        "post",
        "/api/v1/receipts/",
        {"question": EXPORTS, "purpose": "product_spec"},
        Authorization=f"Bearer {api_key()}",
    )
    for component in schema["components"]["schemas"].values():
        component["additionalProperties"] = False

    for name, body in [
        ("Transcript", visitor.read()),
        ("Decision", decision.json()),
        ("Chat", client.get("/api/v1/chat/").json()),
        ("Problem", visitor.send("").json()),
    ]:
        Draft202012Validator({**schema, "$ref": f"#/components/schemas/{name}"}).validate(body)
