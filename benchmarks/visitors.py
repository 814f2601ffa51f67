"""A visitor to the chat, making the calls that the chat page makes."""

import itertools
import json
import time
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address
from typing import Any

from urllib3.util import wait_for_read

REREAD_SECONDS = 40  # this often, the page reads the whole conversation again

_addresses = itertools.count(int(ip_address("198.18.0.1")))  # the range set aside for benchmarks


class Unavailable(Exception):
    """The call failed, in a way that another try may not."""


class Visitor:
    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=30)
        self.headers = {
            "Content-Type": "application/json",
            "X-Forwarded-For": str(ip_address(next(_addresses))),
        }

    def open_conversation(self) -> None:
        conversation = self._call("POST", "/api/v1/conversations/", {})
        self.path = f"/api/v1/conversations/{conversation['id']}/messages/"
        self.headers["Authorization"] = f"Bearer {conversation['token']}"
        self.forget()

    def ask(self, question: str, key: str) -> None:
        body = {"text": question, "purpose": "product_spec", "ai_consent": True}
        message = self._call("POST", self.path, body, {"Idempotency-Key": key})
        self.kinds[message["id"]], self.after, self.lacks_receipt = "user", message["id"], True
        self.status, self.receipt_is_ready = {**self.status, "drafting": True}, False

    def poll(self) -> None:
        if not self.status["drafting"] and time.monotonic() - self.read_at > REREAD_SECONDS:
            self.after = 0
        if not self.after:
            self.read_at = time.monotonic()
        for_receipt = self.receipt_is_ready and self.lacks_receipt
        page = self._call("GET", f"{self.path}?after={max(0, self.after - for_receipt)}")
        if self.after and any(each["kind"] == "system" for each in page["results"]):
            self.after = 0  # a notice changes what became of earlier messages
            return self.poll()
        self.status, self.receipt_is_ready = page["status"], page.get("receipt_ready", False)
        for message in page["results"]:
            self.kinds[message["id"]] = message["kind"]
            self.after = message["id"]
            self.lacks_receipt = message["kind"] == "user" and not message["receipt"]

    def forget(self) -> None:
        self.after, self.read_at, self.lacks_receipt = 0, time.monotonic(), False
        self.status, self.receipt_is_ready = {"state": "ai", "drafting": False}, False
        self.kinds: dict[int, str] = {}

    @property
    def replies(self) -> list[str]:
        """`ai` for each answer, and `system` for each handoff."""
        return [kind for kind in self.kinds.values() if kind != "user"]

    def _call(self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None) -> Any:
        try:
            # As a browser does, notice that the server has closed an idle connection.
            if self.connection.sock and wait_for_read(self.connection.sock, timeout=0):
                self.connection.close()
            payload = None if body is None else json.dumps(body).encode()
            self.connection.request(method, path, payload, self.headers | (headers or {}))
            response = self.connection.getresponse()
            reply = response.read()
        except (OSError, HTTPException) as error:
            self.connection.close()
            raise Unavailable(type(error).__name__) from error
        if response.status >= 300:
            raise Unavailable(f"HTTP {response.status}")
        return json.loads(reply)
