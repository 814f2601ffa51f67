"""Outside extensions, written against the docs of 1.0.0. If this file has to change, a promise is broken."""

import json
from datetime import datetime

from delivery.channels.chat import ChatMessage, Choices, Event, NotAuthentic, Received, Role, Scope
from delivery.channels.chat import Thread as ChatThread
from delivery.channels.protocol import ChannelError, Identity, Lookup, Outcome, Post, Presence, Sent, Traits
from delivery.channels.public import Record, Target, Thread, any_comment_of_ours
from provenance.errors import Refused
from provenance.kinds import Kind
from provenance.outbound import NoReply, call
from provenance.search import Hit
from provenance.search.searcher import IndexSearcher
from receipts.drafters import DraftFailed
from receipts.values import Draft

US = Identity("acme-bot", "Acme")


class JargonSearcher:
    """Knows what the company's customers call things."""

    def search(self, question, *, kinds, limit):
        plain = "How many members can a group hold?" if "huddle" in question else question
        return [
            Hit(
                hit.capture_id,
                hit.source_id,
                Kind(hit.kind),
                hit.first_hand,
                hit.title,
                hit.heading,
                hit.url,
                hit.text,
                0.97,
                hit.retrieved_at,
                hit.updated_at,
            )
            for hit in IndexSearcher().search(plain, kinds=kinds, limit=limit)[:1]
        ]


class FirstExcerptDrafter:
    name = "first excerpt"
    quotes = True

    def draft(self, brief):
        best = brief.evidence[0]
        if "please fail" in brief.question:
            raise DraftFailed("Asked to.")
        if "please invent" in brief.question:
            return Draft(f"A group holds up to 900 members. [{best.id}]", (best.id,))
        assert best.is_official
        assert all(turn.use and turn.text for turn in brief.context)
        assert brief.language == "en"
        return Draft(f"{best.excerpt[: brief.max_characters]} [{best.id}]", (best.id,))


class Board:
    """Acme's service keeps a list of posts for each topic."""

    def __init__(self, config):
        self.config = config

    def identify(self):
        return US

    def compose(self, message):
        sources = [f"[{source.id}] {source.kind_label}: {source.url}" for source in message.sources]
        return Post(message.key, message.address, "\n".join([message.label, message.text, *sources]).strip())

    def send(self, post):
        try:
            reply = self._call("POST", post.address, json={"author": US.id, "text": post.text})
        except NoReply as error:
            return Sent(Outcome.UNKNOWN, str(error))
        return Sent(Outcome.ACCEPTED, remote_id=reply.json()["id"])

    def find(self, post, *, remote_id, since):
        for each in self._posts(post.address):
            if (each["author"], each["text"]) == (US.id, post.text):
                return Lookup(Presence.FOUND, remote_id=each["id"])
        return Lookup(Presence.NOT_SEEN)

    def _posts(self, address):
        try:
            return self._call("GET", address).json()
        except NoReply as error:
            raise ChannelError(str(error)) from error

    def _call(self, method, address, **request):
        url, headers = f"{self.config.base_url}/{address['topic']}", {"X-Key": self.config.options["key"]}
        return call(method, url, timeout=self.config.timeout, headers=headers, **request)


class ForumChannel(Board):
    traits = Traits(public=True, required_options=("key",), secret_options=("key",))

    def locate(self, url):
        if not url.startswith("https://forum.example.com/"):
            raise Refused("That is not a topic on Acme's forum.")
        topic = url.rpartition("/")[2]
        return Target(topic, url, {"topic": topic})

    def read(self, address):
        target = self.locate(f"https://forum.example.com/{address['topic']}")
        first, *others = [
            Record(
                each["id"],
                each["text"],
                Identity(each["author"]),
                each["author"] == US.id,
                target.url,
                "API",
                "API",
            )
            for each in self._posts(address)
        ]
        return Thread(target, first, tuple(others), is_article=True)

    def find_any_reply(self, thread):
        return any_comment_of_ours(thread)


class MessengerChannel(Board):
    traits = Traits(required_options=("key",), secret_options=("key",))

    def receive(self, webhook):
        if webhook.headers.get("X-Key") != self.config.options["key"]:
            raise NotAuthentic("The key is wrong.")
        claim = json.loads(webhook.body)
        return Received({"ok": True}, (Event(claim["id"], claim),))

    def confirm(self, event):
        messages = self.read({"topic": event.claim["topic"]}, since=None)
        return next((message for message in messages if message.id == event.id), None)

    def read(self, address, *, since):
        return [
            ChatMessage(
                each["id"],
                each["id"],
                ChatThread(address["topic"], Scope.DIRECT, address),
                datetime.fromisoformat(each["at"]),
                author_id=each["author"],
                role=Role.OUR_ACCOUNT if each["author"] == US.id else Role.PERSON,
                text=each["text"],
                addressed=True,
                choices=Choices("product_spec", ai_consent=True),
            )
            for each in self._posts(address)
        ]

    def is_copy(self, post, message):
        return post.text == message.text
