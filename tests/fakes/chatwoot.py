"""Chatwoot's API and bot webhook: a bot that cannot read, text that is a template, a status that flips."""

import hmac
import itertools
import json
import re
import time
from collections import defaultdict

from django.utils import timezone

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response
from tests.fakes.webhooks import Call

OPTIONS = {
    "account_id": "1",
    "inbox_id": "2",
    "bot_token": "bot-token",
    "user_token": "user-token",
    "webhook_secret": "demo-secret",
}
USER_TOKENS, BOT_TOKENS = ["user-token", "another-user"], ["bot-token", "another-bot"]
BOT = {"id": 3, "name": "Answer bot", "type": "agent_bot"}
AGENT = {"id": 3, "name": "Ren", "type": "user"}  # each kind of sender is numbered apart
CONTACT_DATA = "aoi@example.com"


def error(status, text):
    return Response({"error": text}, status)


def rendered(text):
    """As much of Liquid as shows whether a template ran."""
    wrapped = re.sub(r"`(.*?)`", r"{% raw %}`\1`{% endraw %}", text, flags=re.DOTALL)
    tags = r"\{% raw %\}(.*?)\{%\s*endraw\s*%\}|\{\{.*?\}\}|\{%.*?%\}"
    return re.sub(tags, lambda found: found[1] or CONTACT_DATA, wrapped, flags=re.DOTALL)


class FakeChatwoot(Faults, FakeServer):
    options = OPTIONS

    def __init__(self):
        super().__init__()
        self.messages = defaultdict(list)  # by conversation, oldest first
        self.status = {}
        self.posts, self.notes = [], []  # what the bot stored
        self.details = {"meta": {"channel": "Channel::WebWidget"}}  # of every conversation
        self.bot = {
            "id": BOT["id"],
            "name": BOT["name"],
            "outgoing_url": "https://help.example.com/hooks/chatwoot/",
        }
        self.inbox_of = defaultdict(lambda: 2)  # by conversation
        self.other_inboxes = {}  # their bots
        self.settings = {"keep_pending_on_bot_failure": True}
        self._ids = itertools.count(800)

    def rate_limited(self):
        return Response("Retry later", 429)

    def refused(self):
        return error(422, "Validation failed: Content is too long (maximum is 150000 characters)")

    def respond(self, request):
        token = request.headers["api_access_token"]
        if token not in USER_TOKENS + BOT_TOKENS:
            return error(401, "Invalid Access Token")
        if request.method == "GET" and token in BOT_TOKENS:
            return error(401, "Access to this endpoint is not authorized for bots")
        if request.path == "/api/v1/accounts/1":
            return Response({"id": 1, "settings": self.settings})
        for inbox, bot in {2: self.bot, **self.other_inboxes}.items():
            if request.path == f"/api/v1/accounts/1/inboxes/{inbox}/agent_bot":
                return Response({"agent_bot": bot})
        if request.path == "/api/v1/accounts/1/conversations":
            return self.OUTAGE if self.reads_fail else self._listing(request.query)
        route = re.fullmatch(r"/api/v1/accounts/1/conversations/(\d+)(?:/(\w+))?", request.path)
        if not route or (number := int(route[1])) not in self.status:
            return error(404, "Resource could not be found")
        if (request.method, route[2]) == ("POST", "messages"):
            return self.take_post(request, lambda: self._post(number, request.json))
        if self.reads_fail:
            return self.OUTAGE
        if route[2] == "toggle_status":
            flipped = "resolved" if self.status[number] == "open" else "open"
            self.status[number] = request.json.get("status", flipped)
            return Response({"payload": {"success": None, "current_status": self.status[number]}})
        if route[2] == "messages":
            return Response({"meta": {}, "payload": self._window(number, request.query)})
        return Response({"id": number, "status": self.status[number], **self.details})

    # What people do. Each returns the stored message; `event` makes its webhook.

    def say(self, text, conversation=7):
        if self.status.get(conversation, "resolved") == "resolved":
            self.status[conversation] = "pending"
        return self.store(
            conversation, text, {"id": conversation, "name": "Aoi", "type": "contact"}, message_type=0
        )

    def mail(self, new, quoted="", *, part="text_content", **more):
        """`content` is the whole body. With no `part`, Chatwoot has trimmed nothing."""
        body = f"{new}\n\n{quoted}".strip()
        email = {"text_content": {}, "html_content": {}, "auto_reply": False, **more}
        email |= {"in_reply_to": "1@example.com" if quoted else None}
        email |= {part: {"full": body, "reply": body, "quoted": new}} if part else {}
        message = self.say(body)
        message |= {"content_type": "incoming_email", "content_attributes": {"email": email}}
        return message

    def echo(self, text):
        """What staff write in the channel's own app."""
        return self.store(7, text, None, content_attributes={"external_echo": True})

    def fail_to_deliver(self, message):
        message |= {"status": "failed", "content_attributes": {"external_error": f"Error {next(self._ids)}"}}
        return self.event(message, "message_updated")

    def store(self, conversation, text, sender, **fields):
        message = {"id": next(self._ids), "content": text, "conversation_id": conversation, "message_type": 1}
        now = int(timezone.now().timestamp())  # the clock that tests move
        message |= {"created_at": now, "private": False, "status": "sent", "sender": sender}
        self.messages[conversation].append(message | {"content_attributes": {}, **fields})
        return self.messages[conversation][-1]

    def delete(self, message):
        message |= {"content": "This message was deleted", "content_attributes": {"deleted": True}}
        return self.event(message, "message_updated")

    def resolve(self, conversation=7):
        self.status[conversation] = "resolved"
        return self.signed(
            {"event": "conversation_resolved", "id": conversation, "timestamp": next(self._ids)}
        )

    def event(self, message, name="message_created"):
        number = message["conversation_id"]
        as_text = {
            "message_type": ("incoming", "outgoing")[message["message_type"]],
            "created_at": "2027-01-15",
        }
        around = {"account": {"id": 1}, "conversation": {"id": number, "status": self.status[number]}}
        return self.signed({"event": name, **message, **as_text, **around})

    def signed(self, payload, *, age=0):
        body, now = json.dumps(payload).encode(), str(int(time.time()) - age)
        digest = hmac.digest(OPTIONS["webhook_secret"].encode(), f"{now}.".encode() + body, "sha256")
        return Call({}, {"X-Chatwoot-Timestamp": now, "X-Chatwoot-Signature": f"sha256={digest.hex()}"}, body)

    def _post(self, number, body):
        message = self.store(number, rendered(body["content"]), BOT, private=body.get("private", False))
        (self.notes if message["private"] else self.posts).append(message)
        return Response(message)

    def _listing(self, query):
        rows = [
            {"id": number, "status": status, "inbox_id": self.inbox_of[number], **self.details}
            | {"last_activity_at": self.messages[number][-1]["created_at"]}
            for number, status in self.status.items()
            if status == query.get("status", "open")
            and query.get("inbox_id") in (None, str(self.inbox_of[number]))
        ]
        rows.sort(key=lambda row: -row["last_activity_at"])
        start = 25 * (int(query.get("page", 1)) - 1)
        return Response({"data": {"meta": {}, "payload": rows[start : start + 25]}})

    def _window(self, number, query):
        after, before = int(query.get("after", 0)), int(query.get("before", 10**12))
        if "after" in query and "before" in query:
            return [each for each in self.messages[number] if after <= each["id"] < before]
        inside = [each for each in self.messages[number] if after < each["id"] < before]
        return inside[:100] if "after" in query else inside[-20:]
