"""Discord's HTTP API and interactions: live mentions by default, nonces, and history that can be hidden."""

import json
import re
import time
from collections import defaultdict
from datetime import UTC, datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response
from tests.fakes.webhooks import Call

KEY = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
BOT, SERVER, FORUM, ROOM, STAFF_ROLE = "100", "1", "10", "20", "30"
BOT_ROLE = "31"
PERMISSIONS = sum(1 << bit for bit in (10, 11, 14, 16, 38))  # the five that the guide names
USERS = {"aoi": "101", "ren": "102", "staff": "103"}
OPTIONS = {
    "bot_token": "discord-token",
    "server_id": SERVER,
    "forums": FORUM,
    "channels": ROOM,
    "public_key": KEY.public_key().public_bytes_raw().hex(),
    "staff_roles": STAFF_ROLE,
}


def error(status, message, **fields):
    return Response({"message": message, **fields}, status)


def buttons_of(message):
    return [button for row in message["components"] for button in row["components"]]


class FakeDiscord(Faults, FakeServer):
    options = OPTIONS

    def __init__(self):
        super().__init__()
        self.places = {FORUM: {"id": FORUM, "type": 15}, ROOM: {"id": ROOM, "type": 0}}
        self.messages = defaultdict(list)  # by channel, oldest first
        self.posts, self.pings = [], []
        self.shows_history = self.shows_embeds = True
        self.flags, self.permissions = 1 << 19, PERMISSIONS
        self._nonces = {}
        self._latest = 0

    def rate_limited(self):
        return error(429, "You are being rate limited.", retry_after=1.25)

    def refused(self):
        return error(403, "Missing Permissions", code=50013)

    def respond(self, request):
        if request.headers["Authorization"] != f"Bot {OPTIONS['bot_token']}":
            return error(401, "401: Unauthorized", code=0)
        if not re.match(r"DiscordBot \(.+, .+\)", request.headers["User-Agent"]):
            return error(403, "Blocked", code=40333)
        path = request.path.removeprefix("/api/v10")
        if path == "/users/@me":
            return Response({"id": BOT, "username": "counterfoil", "bot": True})
        if request.method == "GET" and self.reads_fail:
            return self.OUTAGE
        if route := re.fullmatch(r"/channels/(\d+)(/messages)?", path):
            if route[1] not in self.places:
                return error(404, "Unknown Channel", code=10003)
            if request.method == "POST":
                return self.take_post(request, lambda: self._post(route[1], request.json))
            return Response(self._history(route[1], request.query) if route[2] else self.places[route[1]])
        places = list(self.places.values())
        members = {f"/guilds/{SERVER}/members/{each}": {"roles": []} for each in USERS.values()}
        known = members | {
            f"/guilds/{SERVER}/members/{USERS['staff']}": {"roles": [STAFF_ROLE]},
            f"/guilds/{SERVER}/members/{BOT}": {"roles": [BOT_ROLE]},
            f"/guilds/{SERVER}/roles": [
                {"id": SERVER, "permissions": "0"},
                {"id": STAFF_ROLE, "permissions": "8"},
                {"id": BOT_ROLE, "permissions": str(self.permissions), "tags": {"bot_id": BOT}},
            ],
            f"/guilds/{SERVER}/channels": [each for each in places if each["type"] != 11],
            f"/guilds/{SERVER}/threads/active": {"threads": [each for each in places if each["type"] == 11]},
            "/applications/@me": {"flags": self.flags},
        }
        return Response(known[path]) if path in known else error(404, "Not Found", code=0)

    # What people do

    def start_post(self, user, title, text, parent=FORUM):
        """A forum post is a thread, and its first message has the thread's id."""
        thread = self._next_id()
        self.places[thread] = {"id": thread, "type": 11, "name": title, "parent_id": parent, "owner_id": user}
        return self.say(user, text, thread, id=thread)

    def say(self, user, text, channel=ROOM, **fields):
        mentions = [{"id": each} for each in re.findall(r"<@!?(\d+)>", text)]
        message = {"id": self._next_id(), "channel_id": channel, "type": 0, "content": text.strip()}
        message |= {
            "author": {"id": user, "bot": user == BOT},
            "mentions": mentions,
            "mention_roles": re.findall(r"<@&(\d+)>", text),
            "edited_timestamp": None,
        }
        message |= {"timestamp": datetime.now(UTC).isoformat(), **fields}
        self.messages[channel].append(message)
        self.places[channel]["last_message_id"] = message["id"]
        return message

    def edit(self, message, text):
        message |= {"content": text, "edited_timestamp": datetime.now(UTC).isoformat()}

    def delete(self, message):
        self.messages[message["channel_id"]].remove(message)

    def press(self, user, message, label):
        [button] = [button for button in buttons_of(message) if label in button["label"]]
        pressed = {
            "data": {"custom_id": button["custom_id"]},
            "member": {"user": {"id": user}},
            "message": message,
        }
        return self.signed({"type": 3, "id": self._next_id(), "channel_id": message["channel_id"], **pressed})

    def signed(self, payload, *, age=0):
        body, now = json.dumps(payload).encode(), str(int(time.time()) - age)
        signature = KEY.sign(now.encode() + body).hex()
        return Call({}, {"X-Signature-Timestamp": now, "X-Signature-Ed25519": signature}, body)

    def _next_id(self):
        with self._posting:
            self._latest = max(self._latest + 1, (time.time_ns() // 10**6 - 1_420_070_400_000) << 22)
            return str(self._latest)

    def _post(self, channel, body):
        if len(body["content"]) > 2000 or len(body["nonce"]) > 25:
            return error(400, "Invalid Form Body", code=50035)
        if body.get("enforce_nonce") and body["nonce"] in self._nonces:
            return Response(self._nonces[body["nonce"]])
        allowed = body.get("allowed_mentions", {"parse": ["everyone", "users"], "replied_user": True})
        if (allowed["parse"] and "@" in body["content"]) or allowed.get("replied_user"):
            self.pings.append(body["content"])
        kept = {name: body[name] for name in ("components", "message_reference") if name in body}
        embeds = body["embeds"] if self.shows_embeds else []
        message = self.say(BOT, body["content"].replace("\u200d", ""), channel, embeds=embeds, **kept)
        self._nonces[body["nonce"]] = message
        self.posts.append(message)
        return Response(message)

    def _history(self, channel, query):
        earlier = [
            each for each in self.messages[channel] if int(each["id"]) < int(query.get("before", 10**20))
        ]
        return earlier[::-1][: min(int(query.get("limit", 50)), 100)] if self.shows_history else []
