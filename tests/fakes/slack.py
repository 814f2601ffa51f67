"""Slack's Web API and Events API, with the ways in which Slack is known to change and repeat things."""

import hmac
import itertools
import json
import re
import time
import unicodedata
from collections import defaultdict
from urllib.parse import urlencode

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response
from tests.fakes.webhooks import Call

OPTIONS = {"bot_token": "xoxb-demo", "signing_secret": "demo-secret"}
BOT = "U0BOT"
SCOPES = "app_mentions:read,channels:history,chat:write,groups:history,im:history,mpim:history"
LISTING_SCOPES = "channels:read,groups:read,im:read,mpim:read"


def error(name, status=200, **headers):
    return Response({"ok": False, "error": name}, status, headers)


def as_stored(text):
    text = re.sub(
        r"(https?://[!-~]+)|\b([a-z]+\.(?:com|org))\b",
        lambda found: f"<{found[1]}>" if found[1] else f"<http://{found[2]}|{found[2]}>",
        text.replace("\r\n", "\n").strip(),
    )
    return re.sub(
        "([\U0001f300-\U0001faff])(\u200d.)*",
        lambda found: f":{unicodedata.name(found[1]).lower().replace(' ', '_')}:",
        text,
    )


def buttons_of(message):
    return [
        button for block in message["blocks"] if block["type"] == "actions" for button in block["elements"]
    ]


class FakeSlack(Faults, FakeServer):
    options = OPTIONS

    def __init__(self):
        super().__init__()
        self.threads = defaultdict(list)
        self.posts = []  # what the API was asked to post, and stored
        self.scopes = f"{SCOPES},{LISTING_SCOPES}"
        self.reads_left = None  # of history and threads, until the rate limit
        self.keeps_metadata = True
        self.page_size = 15
        self.readable_pages = None  # reading fails after this many more pages
        self._numbers = itertools.count(1)
        self._latest = 0

    def rate_limited(self):
        return error("ratelimited", 429, **{"Retry-After": 1})

    def refused(self):
        return error("not_in_channel")

    def respond(self, request):
        if request.headers["Authorization"] != f"Bearer {OPTIONS['bot_token']}":
            return error("invalid_auth")
        if request.path == "/api/auth.test":
            identity = {"ok": True, "user_id": BOT, "user": "counterfoil", "bot_id": "B01", "team_id": "T01"}
            return Response(identity, headers={"x-oauth-scopes": self.scopes})
        if request.path == "/api/chat.postMessage":
            return self.take_post(request, lambda: self._post(request.json))
        if self.reads_fail or self.readable_pages == 0:
            return self.OUTAGE
        if self.readable_pages:
            self.readable_pages -= 1
        if (request.method, request.path) == ("GET", "/api/users.conversations"):
            return self._conversations(request.query)
        if self.reads_left == 0:
            return self.rate_limited()
        if self.reads_left:
            self.reads_left -= 1
        if (request.method, request.path) == ("GET", "/api/conversations.replies"):
            return self._replies(request.query)
        if (request.method, request.path) == ("GET", "/api/conversations.history"):
            return self._history(request.query)
        return error("unknown_method")

    # What people do

    def say(self, user, text, *, channel="C01", under=None, **fields):
        """Returns the stored message; `event` makes its webhook."""
        message = {"type": "message", "channel": channel, "user": user, "text": text, **fields}
        if under:
            message |= {"channel": under["channel"], "thread_ts": under.get("thread_ts", under["ts"])}
        return self.store(message)

    def store(self, message):
        message = {**message, "ts": self._next_ts()}
        self._thread_of(message).append(message)
        return message

    def edit(self, message, text):
        previous = dict(message)
        message |= {"text": text, "edited": {"user": message["user"], "ts": self._next_ts()}}
        return self._change(message, "message_changed", message=message, previous_message=previous)

    def delete(self, message):
        thread = self._thread_of(message)
        if thread[0] is message and len(thread) > 1:
            message |= {"subtype": "tombstone", "text": "This message was deleted.", "user": "USLACKBOT"}
            return self._change(message, "message_changed", message=message)
        thread.remove(message)
        return self._change(message, "message_deleted", deleted_ts=message["ts"], previous_message=message)

    def press(self, user, message, label):
        [button] = [button for button in buttons_of(message) if label in button["text"]["text"]]
        payload = {
            "type": "block_actions",
            "user": {"id": user},
            "channel": {"id": message["channel"]},
            "message": message,
            "actions": [{**button, "action_ts": self._next_ts()}],
        }
        body = urlencode({"payload": json.dumps(payload)}).encode()
        return self.signed(body, content_type="application/x-www-form-urlencoded")

    def event(self, message, **changes):
        envelope = {"type": "event_callback", "team_id": "T01", "event_id": f"Ev{next(self._numbers)}"}
        return self.signed(json.dumps({**envelope, "event": {**message, **changes}}).encode())

    def signed(self, body, *, age=0, content_type="application/json"):
        now = str(int(time.time()) - age)
        digest = hmac.digest(OPTIONS["signing_secret"].encode(), f"v0:{now}:".encode() + body, "sha256")
        headers = {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={digest.hex()}"}
        return Call({}, headers, body, content_type)

    def _change(self, changed, subtype, **fields):
        event = {"type": "message", "subtype": subtype, "channel": changed["channel"], "hidden": True}
        return self.event({**event, "ts": self._next_ts(), **fields})

    def _next_ts(self):
        with self._posting:
            self._latest = max(self._latest + 1, time.time_ns() // 1000)
            return "{}.{:06}".format(*divmod(self._latest, 1_000_000))

    def _thread_of(self, message):
        return self.threads[message["channel"], message.get("thread_ts", message["ts"])]

    def _post(self, body):
        kept = ["channel", "thread_ts", "blocks", *["metadata"] * self.keeps_metadata]
        message = {"type": "message", "user": BOT, "bot_id": "B01", "text": as_stored(body["text"])}
        message = self.store(message | {name: body[name] for name in kept})
        self.posts.append(message)
        return Response({"ok": True, "channel": message["channel"], "ts": message["ts"], "message": message})

    def _replies(self, query):
        thread = self.threads[query["channel"], query["ts"]]
        if not thread:
            return error("thread_not_found")
        root, *replies = thread
        replies = [reply for reply in replies if float(reply["ts"]) >= float(query.get("oldest", 0))]
        start = int(query.get("cursor", 0))
        end = start + self.page_size
        hidden = {"channel"} if query.get("include_all_metadata") == "true" else {"channel", "metadata"}
        page = [
            {k: v for k, v in message.items() if k not in hidden} for message in [root, *replies[start:end]]
        ]
        more = {"response_metadata": {"next_cursor": str(end)}} if end < len(replies) else {}
        return Response({"ok": True, "messages": page, "has_more": bool(more), **more})

    def _conversations(self, query):
        if not set(LISTING_SCOPES.split(",")) <= set(self.scopes.split(",")):
            return error("missing_scope")
        types = query.get("types", "public_channel").split(",")
        names = sorted({name for name, _ in self.threads})
        listed = [{"id": name} for name in names if ("im" if name[0] == "D" else "public_channel") in types]
        return self._page("channels", listed, query)

    def _history(self, query):
        """Newest first, and without replies."""
        roots = [
            thread[0] | ({"thread_ts": root, "latest_reply": thread[-1]["ts"]} if thread[1:] else {})
            for (channel, root), thread in sorted(self.threads.items(), reverse=True)
            if channel == query["channel"] and thread
        ]
        return self._page("messages", roots, query)

    def _page(self, name, items, query):
        start = int(query.get("cursor", 0))
        end = start + self.page_size
        following = {"next_cursor": str(end) if end < len(items) else ""}
        return Response({"ok": True, name: items[start:end], "response_metadata": following})
