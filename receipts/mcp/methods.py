"""JSON-RPC for both eras of the protocol: with a handshake until 2025-11-25, and without from 2026-07-28.

Neither era gets a session, so any process can answer any request.
"""

import json
from base64 import b64encode
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Literal

from pydantic import BaseModel, StrictInt, StrictStr, ValidationError

from provenance.errors import Refused
from provenance.kinds import Audience
from provenance.runtime.limits import spend
from provenance.text.characters import storable
from provenance.version import VERSION
from receipts.mcp.tools import INSTRUCTIONS, TOOLS, listing
from receipts.models import ApiKey
from receipts.validation import describe

WITH_HANDSHAKE = ("2025-11-25", "2025-06-18", "2025-03-26")
WITHOUT_HANDSHAKE = ("2026-07-28",)
VERSIONS = (*WITHOUT_HANDSHAKE, *WITH_HANDSHAKE)
CALLS_PER_KEY = 600  # a minute

PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
HEADER_MISMATCH, UNSUPPORTED_VERSION = -32020, -32022

_META = "io.modelcontextprotocol/"
_ABOUT = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
_CACHING = {"ttlMs": 300_000, "cacheScope": "private"}


class RpcError(Exception):
    def __init__(self, code: int, message: str, *, status: int = 400, **data: Any) -> None:
        self.status = status
        self.body = {"code": code, "message": storable(message), **({"data": data} if data else {})}


class Call(BaseModel):
    jsonrpc: Literal["2.0"]
    method: StrictStr
    id: StrictInt | StrictStr | None = None  # a notification has none
    params: dict[str, Any] | None = None


def read_call(body: Any) -> Call:
    try:
        return Call.model_validate(body)
    except ValidationError:
        raise RpcError(INVALID_REQUEST, "Send one JSON-RPC 2.0 request or notification.") from None


def result_of(call: Call, headers: Mapping[str, str], key: ApiKey) -> dict[str, Any]:
    params = call.params or {}
    server = {"name": "counterfoil", "title": "Counterfoil", "version": VERSION}
    if call.method == "initialize":
        wanted = params.get("protocolVersion")
        agreed = wanted if wanted in WITH_HANDSHAKE else WITH_HANDSHAKE[0]
        return {"protocolVersion": agreed, "serverInfo": server, **_ABOUT}
    is_new_era = _version(call, headers) in WITHOUT_HANDSHAKE
    match call.method:
        case "server/discover" if is_new_era:
            result = {"supportedVersions": list(VERSIONS), **_ABOUT, **_CACHING}
        case "ping" if not is_new_era:
            result = {}
        case "tools/list":
            result = {"tools": listing(), **(_CACHING if is_new_era else {})}
        case "tools/call":
            result = _call_tool(params, key, is_new_era)
        case _:  # to an earlier client, a 404 means that its session has ended
            raise RpcError(
                UNKNOWN_METHOD, f"Unknown method: {call.method[:60]}", status=404 if is_new_era else 200
            )
    return (
        {**result, "resultType": "complete", "_meta": {f"{_META}serverInfo": server}}
        if is_new_era
        else result
    )


def _version(call: Call, headers: Mapping[str, str]) -> str:
    params = call.params or {}
    meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
    in_body, in_header = meta.get(f"{_META}protocolVersion"), headers.get("MCP-Protocol-Version")
    spoken = str(in_body or in_header or WITH_HANDSHAKE[-1])  # the oldest has no header
    if spoken not in VERSIONS:
        requested = storable(spoken[:60])
        raise RpcError(
            UNSUPPORTED_VERSION, "Unsupported protocol version.", supported=VERSIONS, requested=requested
        )
    if spoken in WITHOUT_HANDSHAKE or in_header in WITHOUT_HANDSHAKE:
        if not in_body or not isinstance(meta.get(f"{_META}clientCapabilities"), dict):
            raise RpcError(
                INVALID_PARAMS, f"_meta needs {_META}protocolVersion and {_META}clientCapabilities."
            )
        # A gateway may route or authorise by these, so they must say what the body says.
        allowed = {"MCP-Protocol-Version": [spoken], "Mcp-Method": [call.method]}
        if call.method == "tools/call":
            name = storable(str(params.get("name")))
            allowed["Mcp-Name"] = [name, f"=?base64?{b64encode(name.encode()).decode()}?="]
        for header, values in allowed.items():
            if headers.get(header) not in values:
                raise RpcError(HEADER_MISMATCH, f"The header {header} is missing or differs from the body.")
    return spoken


def _call_tool(params: Mapping[str, Any], key: ApiKey, is_new_era: bool) -> dict[str, Any]:
    tool = TOOLS.get(str(params.get("name")))
    if tool is None:
        message = f"Unknown tool. There are: {', '.join(TOOLS)}."
        raise RpcError(INVALID_PARAMS, message, status=400 if is_new_era else 200)
    try:
        spend(f"mcp:{key.pk}", limit=CALLS_PER_KEY, per=timedelta(minutes=1))
        arguments = tool.arguments.model_validate(params.get("arguments") or {})
        found = tool.run(arguments, key.audience or Audience.CUSTOMER)
    except ValidationError as error:
        return _failure(describe(error))
    except Refused as refusal:
        return _failure(str(refusal))
    as_text = json.dumps(found, ensure_ascii=False)
    return {"content": [{"type": "text", "text": as_text}], "structuredContent": found, "isError": False}


def _failure(cause: str) -> dict[str, Any]:
    """As a result, not a protocol error, so that the calling model reads it and can correct itself."""
    return {"content": [{"type": "text", "text": storable(cause)}], "isError": True}
