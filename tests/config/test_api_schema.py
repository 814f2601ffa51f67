"""Schemathesis calls every route with valid and invalid input, and holds each response to the schema."""

import subprocess
import sys

import pytest

from delivery.models import Message
from delivery.web.api import conversations
from tests.delivery.web.api.visitor import GROUPS, Visitor
from tests.support import api_key

pytestmark = pytest.mark.slow

# Real ids and tokens, so that generated input gets past the door.
CONFIGURATION = """
headers = {{ Authorization = "Bearer {token}" }}
parameters = {{ conversation_id = "{conversation}", message_id = {message}, receipt_id = "{receipt}" }}

[checks]
enabled = false
not_a_server_error.enabled = true
status_code_conformance.enabled = true
content_type_conformance.enabled = true
response_headers_conformance.enabled = true
response_schema_conformance.enabled = true
negative_data_rejection.enabled = true
unsupported_method.enabled = true

[[operations]]
include-path = "/api/v1/receipts/"
headers = {{ Authorization = "Bearer {key}" }}
# This route reads a number as text, such as a claim's value of 200, which is more than its schema promises.
checks.negative_data_rejection.enabled = false
"""


def test_no_input_gives_a_500_or_a_response_outside_the_schema(live_server, pages, tmp_path, monkeypatch):
    monkeypatch.setattr(conversations, "WRITES_PER_CONVERSATION", 10_000)
    visitor = Visitor()
    answer = visitor.ask(GROUPS)
    assert answer["kind"] == "ai"
    (tmp_path / "schemathesis.toml").write_text(
        CONFIGURATION.format(
            token=visitor.token,
            key=api_key(),
            conversation=visitor.id,
            message=answer["id"],
            receipt=answer["receipt"]["id"],
        )
    )
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/v1/schema/"),
        *(
            "--phases",
            "coverage,fuzzing",
            "--max-examples",
            "20",
            "--seed",
            "1",
        ),
        *("--suppress-health-check", "all", "--request-timeout", "120", "--no-color"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(result.stdout)
    assert result.returncode == 0, result.stderr
    asked = Message.objects.filter(conversation=visitor.id, kind="user")
    assert asked.count() > 1, "no generated question was accepted"
