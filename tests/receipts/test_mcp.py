import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from delivery.channels.testing.server import FakeServer
from provenance.models import Allowance
from receipts.models import ConflictRecord
from tests.importing import import_page
from tests.receipts.ruling import rule_on
from tests.support import run

NEW = "2026-07-28"
VPN = "What is the staff VPN gateway named?"


def new_key(*flags):
    return run("apikey", "add", f"agent{flags}", *flags).split()[0]


@pytest.fixture
def send(client, pages):
    default_key = new_key()

    def send(method, params=None, *, key=default_key, headers=(), **envelope):
        body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params, **envelope}
        headers = {"Authorization": f"Bearer {key}", **dict(headers)}
        return client.post("/mcp", body, content_type="application/json", headers=headers)

    return send


@pytest.fixture
def use(send):
    def use(tool, *, sent_with=None, **arguments):
        return send("tools/call", {"name": tool, "arguments": arguments}, **sent_with or {}).json()["result"]

    return use


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", NEW)])
def test_the_official_client_lists_asks_and_searches(live_server, pages, mode, version):
    async def talk(headers):
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{live_server.url}/mcp", http_client=http), mode=mode) as client,
        ):
            assert client.protocol_version == version
            return (
                (await client.list_tools()).tools,
                await client.call_tool("ask", {"question": "How many members can a group hold?"}),
                await client.call_tool("search", {"query": "export history", "limit": 1}),
                await client.call_tool("ask", {"question": " "}),
            )

    tools, asked, found, refused = asyncio.run(talk({"Authorization": f"Bearer {new_key()}"}))
    assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [
        ("ask", True),
        ("search", True),
    ]
    assert tools[0].input_schema["required"] == ["question"]
    answer = asked.structured_content
    assert json.loads(asked.content[0].text) == answer
    assert (answer["kind"], answer["receipt"]["evidence"][0]["kind"]) == ("answer", "official")
    assert "200 members" in answer["text"]
    assert answer["label"].startswith("AI answer")
    assert [each["url"] for each in found.structured_content["passages"]] == [
        "https://docs.example.com/export"
    ]
    assert (refused.is_error, refused.content[0].text) == (True, "question: is empty")


def test_a_handoff_says_so_and_shows_nothing_of_a_held_draft(use):
    result = use("ask", question="Within how many days is an annual plan refunded?", purpose="billing")
    held = result["structuredContent"]
    assert (result["isError"], held["kind"], held["receipt"]["sentences"]) == (False, "handoff", [])
    assert held["text"].startswith("No answer.")
    assert "nobody has been told" in held["text"]
    assert "30 days" not in held["text"]


@pytest.mark.parametrize("audience", ["", "customer", "internal"])
def test_only_an_internal_key_reaches_internal_sources(use, audience):
    import_page(
        url="https://wiki.example.com/vpn", title="VPN", text="The staff VPN gateway is named Bluebird."
    )
    key = {"key": new_key("--audience", audience)} if audience else {}
    asked = use("ask", question=VPN, purpose="implementation_experience", sent_with=key)
    for result in (asked, use("search", query=VPN, sent_with=key)):
        assert ("Bluebird" in str(result)) is (audience == "internal")
    assert use("search", query=VPN, audience="internal", sent_with=key)["isError"]


def test_search_leaves_out_what_staff_ruled_against(use, admin_user):
    question = "How many members can a group hold?"
    import_page(url="https://docs.example.com/old", title="Limits", text="A group holds up to 50 members.")
    assert use("ask", question=question)["structuredContent"]["kind"] == "handoff"
    assert "50 members" in str(use("search", query=question))

    conflict = ConflictRecord.objects.get()
    rule_on(conflict, "first" if conflict.first_claim["value"] == "200" else "second")

    found = str(use("search", query=question))
    assert "200 members" in found
    assert "50 members" not in found


def test_ask_sends_nothing_to_the_web_search(use, settings):
    with FakeServer() as engine:
        settings.COUNTERFOIL_SEARXNG_URL = engine.url
        assert use("ask", question="Do you deliver pizza?")["structuredContent"]["kind"] == "handoff"
    assert engine.requests == []


def test_a_key_with_an_audience_does_not_open_the_receipts_api(client, pages):
    headers = {"Authorization": f"Bearer {new_key('--audience', 'customer')}"}
    request = {"question": VPN, "purpose": "product_spec", "audience": "internal"}
    assert client.post("/api/v1/receipts/", request, "application/json", headers=headers).status_code == 403


def test_a_wrong_key_another_site_a_stream_and_a_notification(send, client):
    assert send("ping", key="cfk_wrong").status_code == 401
    assert send("ping", headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert client.get("/mcp").status_code == 405
    accepted = send("notifications/initialized", id=None)
    assert (accepted.status_code, accepted.content) == (202, b"")


@pytest.mark.parametrize(
    ("method", "version", "headers", "status", "code"),
    [
        ("tools/list", "2030-01-01", {}, 400, -32022),
        ("tools/list", NEW, {"Mcp-Method": "tools/call"}, 400, -32020),
        ("tools/list", NEW, {"MCP-Protocol-Version": "2025-11-25"}, 400, -32020),
        ("tools/list", "2025-11-25", {"MCP-Protocol-Version": NEW}, 400, -32020),
        ("tools/list", None, {"MCP-Protocol-Version": NEW}, 400, -32602),
        ("tools/call", NEW, {"Mcp-Name": "=?base64?ZXJhc2U=?="}, 400, -32602),
        ("tools/call", NEW, {"Mcp-Name": "ask"}, 400, -32020),
        ("tools/call", NEW, {"Mcp-Name": "erase"}, 400, -32602),
        ("ping", NEW, {}, 404, -32601),
        ("resources/list", "2025-06-18", {}, 200, -32601),
        (["tools/list"], NEW, {}, 400, -32600),
    ],
)
def test_protocol_errors(send, method, version, headers, status, code):
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    params = {"name": "erase", "_meta": {f"io.modelcontextprotocol/{key}": meta[key] for key in meta}}
    response = send(
        method, params, headers={"MCP-Protocol-Version": version, "Mcp-Method": str(method), **headers}
    )
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)


def test_a_bad_purpose_and_the_rate_limit_are_told_to_the_model(use):
    assert "Choose one of: product_spec" in use("ask", question=VPN, purpose="gossip")["content"][0]["text"]
    Allowance.objects.update(used=1_000_000)
    assert "Try again in" in use("search", query=VPN)["content"][0]["text"]
