"""The same few acts in each kind of place where people talk to us, so that one test covers them all."""

import json
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from delivery.models import Account, Attempt
from provenance.runtime.jobs import CHORES, JOBS, drain
from tests.fakes import chatwoot, discord, slack, tencent

GROUP_SIZE = "How many members can a group hold?"
EXPORT = "Can administrators export the message history?"
UNKNOWN = "Which colour has the moon?"
AGREED = {"purpose": "product_spec", "ai_consent": True}


def run_when_due(*names):
    """Lets the wait of the named jobs pass."""
    for name in names:
        JOBS[name].rows().exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))
    drain()


class Place:
    def __init__(self, service):
        self.service = service
        self.account, _ = Account.objects.get_or_create(
            name=self.channel,
            channel=self.channel,
            base_url=service.url,
            defaults={"options": service.options},
        )

    def deliver(self, call, *, work=True):
        response = call.deliver(Client(enforce_csrf_checks=True), self.account.name)
        assert response.status_code == 200
        if work:
            drain()
        return response

    def tell(self, message):
        self.deliver(self.webhook(message))
        return message

    def accept(self, call):
        """Applies a webhook, and leaves drafting and sending for later."""
        self.deliver(call, work=False)
        drain(["check"])

    def ask(self, text, user="aoi"):
        """Asks with purpose and consent, as the channel gives them."""
        message = self.queue(text, user)
        drain()
        return message

    def is_asked_to_choose(self, user):
        """A greeting is answered without a topic or consent."""
        attempts = self.conversation(user).attempts
        return attempts.filter(slot__startswith="notice:choices", state="reserved").exists()

    def conversation(self, user="aoi"):
        return self.account.conversations.get(asker_id=user)

    @property
    def kinds(self):
        return [self.kind_of(post) for post in self.service.posts]

    @property
    def last_text(self):
        return self.text_of(self.service.posts[-1])


class TencentDirect(Place):
    channel, fake, group, mention = "tencent", tencent.FakeTencent, None, ""
    text_of = staticmethod(tencent.text_of)

    def write(self, text, user="aoi", **data):
        return self.service.say(user, self.mention + text, group=self.group, **data)

    def webhook(self, message):
        return self.service.callback(message)

    def queue(self, text, user="aoi"):
        message = self.write(text, user, **AGREED)
        self.accept(self.webhook(message))
        return message

    def choose(self, label, user="aoi"):
        """Types what the latest notice says to type."""
        offers = [
            offer for post in self.service.posts for offer in json.loads(post["CloudCustomData"])["choices"]
        ]
        self.tell(
            self.write(next(each["reply"] for each in reversed(offers) if label in each["label"]), user)
        )

    def staff_writes(self, text):
        return self.service.say("bot", text, to="aoi")

    def recall(self, message):
        return self.service.recall(message)

    def kind_of(self, post):
        return json.loads(post["CloudCustomData"])["kind"]


class TencentGroup(TencentDirect):
    group, mention = "@TGS#1", "@bot "

    def staff_writes(self, text):
        return self.service.say("administrator", text, group=self.group)


class SlackThread(Place):
    channel, fake, mention = "slack", slack.FakeSlack, f"<@{slack.BOT}> "
    root = None

    def write(self, text, user="aoi"):
        message = self.service.say(user, self.mention + text, under=self.root)
        self.root = self.root or message
        return message

    def webhook(self, message):
        return self.service.event(message)

    def queue(self, text, user="aoi"):
        message = self.write(text, user)
        self.accept(self.webhook(message))
        if self.is_asked_to_choose(user):
            drain(["send"])
            # The prompt is taken off the list, so that tests count the same posts in every place.
            self.accept(self.service.press(user, self.service.posts.pop(), "product works"))
        return message

    def choose(self, label, user="aoi"):
        offering = [post for post in self.service.posts if label in json.dumps(slack.buttons_of(post))]
        self.deliver(self.service.press(user, offering[-1], label))

    def staff_writes(self, text):
        return self.service.say("U0STAFF", text, under=self.root)

    def recall(self, message):
        return self.service.delete(message)

    def kind_of(self, post):
        return post["metadata"]["event_payload"]["kind"]

    def text_of(self, post):
        return post["text"]


class SlackDirect(SlackThread):
    def write(self, text, user="aoi"):
        self.root = self.service.say(user, text, channel=f"D{user}", channel_type="im")
        return self.root

    def staff_writes(self, text):
        return self.service.say(slack.BOT, text, under=self.root, bot_id="B01")


class PlaceWithoutMetadata(Place):
    """The service keeps no data of ours with a post, so the ledger says what kind it is."""

    def kind_of(self, post):
        attempts = Attempt.objects.filter(account=self.account)
        return (
            attempts.filter(remote_id=post["id"]).first() or attempts.filter(state="unknown").first()
        ).kind

    def queue(self, text, user="aoi"):
        message = self.write(text, user)
        self.accept(self.webhook(message))
        if self.is_asked_to_choose(user):
            drain(["send"])
            self.accept(self.agreement(user, self.service.posts.pop()))
        return message


class ChatwootInbox(PlaceWithoutMetadata):
    channel, fake = "chatwoot", chatwoot.FakeChatwoot

    def conversation(self, user="aoi"):
        return self.account.conversations.get(key="7")

    def write(self, text, user="aoi"):
        return self.service.say(text)

    def webhook(self, message):
        return self.service.event(message)

    def agreement(self, user, prompt):
        return self.webhook(self.write("1"))

    def choose(self, label, user="aoi"):
        lines = [line for post in self.service.posts for line in post["content"].splitlines() if "→" in line]
        typed = [line.partition(" →")[0] for line in lines if label in line]
        self.tell(self.write(typed[-1] if typed else "human"))

    def staff_writes(self, text):
        return self.service.store(7, text, chatwoot.AGENT)

    def recall(self, message):
        return self.service.delete(message)

    def text_of(self, post):
        return post["content"]


class DiscordPost(PlaceWithoutMetadata):
    """A message has no webhook. Where the others deliver one, this polls."""

    channel, fake, mention, root = "discord", discord.FakeDiscord, "", None

    def __init__(self, service):
        super().__init__(service)
        CHORES["start_polling"]()

    def conversation(self, user="aoi"):
        return super().conversation(discord.USERS[user])

    def write(self, text, user="aoi"):
        if self.root:
            return self.service.say(discord.USERS[user], self.mention + text, self.root)
        message = self.service.start_post(discord.USERS[user], text[:20], text)
        self.root = message["id"]
        return message

    def webhook(self, message):
        return None

    def deliver(self, call, *, work=True):
        if call:
            super().deliver(call, work=work)
        elif work:
            self.accept(None)
            drain()
        else:
            JOBS["read_thread"].rows().update(due_at=timezone.now())

    def accept(self, call):
        if call:
            super().accept(call)
            return
        for name in ("list_threads", "read_thread"):
            JOBS[name].rows().update(due_at=timezone.now())
            drain(["check"])

    def agreement(self, user, prompt):
        return self.service.press(discord.USERS[user], prompt, "product works")

    def choose(self, label, user="aoi"):
        offering = [post for post in self.service.posts if label in json.dumps(discord.buttons_of(post))]
        self.deliver(self.service.press(discord.USERS[user], offering[-1], label))

    def staff_writes(self, text):
        return self.service.say(discord.USERS["staff"], text, self.root)

    def recall(self, message):
        self.service.delete(message)

    def text_of(self, post):
        return f"{post['content']}\n{post['embeds'][0].get('description', '')}"


class DiscordRoom(DiscordPost):
    mention, root = f"<@{discord.BOT}> ", discord.ROOM
