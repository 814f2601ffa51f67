"""The chat channels in `benchmarks.duplicates`. Each reply starts from a webhook's event, or from a poll."""

import itertools
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.utils import timezone

from benchmarks.pages import import_page
from delivery.accounts import add_account, change_account
from delivery.channels.chat import Event
from delivery.chat.answer_job import answer_conversation
from delivery.chat.inbound.events import apply_event, store
from delivery.chat.inbound.inboxes import open_chat
from delivery.chat.inbound.incoming_messages import hear_all
from delivery.chat.inbound.mailboxes import read_mailbox
from delivery.ledger.sending import send_attempt
from delivery.models import Account, Attempt, Conversation
from provenance.trust import set_rule
from tests.fakes import chatwoot, discord, mail, slack, tencent

QUESTION = "How many members can a group hold?"
CHOICES = {"purpose": "product_spec", "ai_consent": True}


@dataclass(frozen=True)
class Question:
    place: str  # also the asker's name: each question has a place and an asker of its own
    address: dict[str, Any] = field(default_factory=dict, compare=False)
    events: tuple[Event, ...] = field(default=(), compare=False)


class Chat:
    name: str

    def __init__(self, service: Any) -> None:
        self.service = service
        self.numbers = itertools.count()
        self.account = add_account(self.name, self.name, options=service.options, base_url=service.url)
        set_rule("docs.example.com", "official")
        import_page(
            url="https://docs.example.com/limits", title="Limits", text="A group holds up to 200 members."
        )

    def question(self, place: str, address: dict[str, Any], call: Any) -> Question:
        return Question(place, address, open_chat(self.account).receive(call.webhook).events)

    def place_of(self, post: dict[str, Any]) -> str:
        return post.get("channel") or post.get("GroupId") or post["To_Account"]

    def target_of(self, request: Any) -> Question:
        return Question(self.place_of(request.json))

    def copies(self, target: Question) -> int:
        return sum(self.place_of(post) == target.place for post in self.service.posts)

    @classmethod
    def attempts(cls, target: Question) -> Any:
        return Attempt.objects.filter(account__name=cls.name, conversation__asker_id=target.place)

    @staticmethod
    def address(target: Question) -> dict[str, Any]:
        return target.address

    @classmethod
    def reply(cls, target: Question) -> None:
        account = Account.objects.get(name=cls.name)
        for event in target.events:
            store(account, event)
            apply_event(account.events.get(event_id=event.id).pk)
        for conversation in account.conversations.filter(asker_id=target.place):
            answer_conversation(conversation.pk)
        for attempt in cls.attempts(target):
            send_attempt(attempt.pk)


class Slack(Chat):
    name, fake = "slack", slack.FakeSlack

    def new_target(self) -> Question:
        place = f"D{next(self.numbers)}"
        # The asker has pressed the buttons before, so the answer is the only post.
        Conversation.objects.create(account=self.account, key=place, asker_id=place, **CHOICES)
        message = self.service.say(place, QUESTION, channel=place)
        return self.question(
            place, {"channel": place, "thread_ts": message["ts"]}, self.service.event(message)
        )


class Tencent(Chat):
    """Half one-to-one, and half in groups."""

    name, fake = "tencent", tencent.FakeTencent

    def new_target(self) -> Question:
        number = next(self.numbers)
        place = f"asker{number}"
        if number % 2:
            address, message = (
                {"group": place},
                self.service.say(place, f"@bot {QUESTION}", group=place, **CHOICES),
            )
        else:
            address, message = {"peer": place}, self.service.say(place, QUESTION, **CHOICES)
        return self.question(place, address, self.service.callback(message))


class Chatwoot(Chat):
    name, fake = "chatwoot", chatwoot.FakeChatwoot

    def place_of(self, post: dict[str, Any]) -> str:
        return str(post["conversation_id"])

    def target_of(self, request: Any) -> Question:
        return Question(request.path.split("/")[-2])

    def new_target(self) -> Question:
        number = next(self.numbers) + 1
        Conversation.objects.create(account=self.account, key=number, asker_id=number, **CHOICES)
        message = self.service.say(QUESTION, number)
        return self.question(str(number), {"conversation": number}, self.service.event(message))


class Discord(Chat):
    name, fake = "discord", discord.FakeDiscord

    def place_of(self, post: dict[str, Any]) -> str:
        return post["channel_id"]

    def target_of(self, request: Any) -> Question:
        return Question(request.path.split("/")[-2])

    def new_target(self) -> Question:
        asker = discord.USERS["aoi"]
        post = self.service.start_post(asker, QUESTION, "")["id"]
        Conversation.objects.create(account=self.account, key=f"{post} {asker}", asker_id=post, **CHOICES)
        return Question(post, {"channel": post, "is_thread": True, "poster": asker})

    @classmethod
    def reply(cls, target: Question) -> None:
        account = Account.objects.get(name=cls.name)
        channel = open_chat(account)
        hear_all(account, channel, channel.read(target.address, since=timezone.now() - timedelta(days=1)))
        super().reply(target)


class Email(Chat):
    """Dovecot, and an SMTP server that files what it takes, so that a lost 250 can be read back."""

    name, fake = "email", mail.filing_provider

    def __init__(self, service: Any) -> None:
        super().__init__(service)
        # The form has asked for consent, so the answer is the only mail.
        change_account(self.account, options=mail.FORM, mode="auto", purpose=CHOICES["purpose"])

    def target_of(self, request: Any) -> Question:
        return Question(request.rcpt_tos[0])

    def place_of(self, post: Any) -> str:
        return post["To"]

    def new_target(self) -> Question:
        asker = f"asker{next(self.numbers)}@example.org"
        self.service.write(QUESTION, sender=asker, subject="", headers=mail.FROM_THE_FORM)
        return Question(asker, {"asker": asker})

    @classmethod
    def reply(cls, target: Question) -> None:
        account = Account.objects.get(name=cls.name)
        while not read_mailbox(account, account.open_channel()):
            pass
        super().reply(target)
