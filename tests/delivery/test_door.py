"""A secret in a source reaches a customer by no route."""

import json
import random
import re
from base64 import b64encode
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from delivery.models import Attempt, Conversation
from provenance.runtime.jobs import drain
from receipts.models import ConflictRecord, ModerationRule
from tests.delivery import at_the_desk
from tests.delivery.at_the_desk import withdraw
from tests.delivery.channels.adapters import adapter_of
from tests.delivery.chat.inbound.conftest import opened
from tests.delivery.chat.inbound.places import ChatwootInbox, DiscordPost, SlackDirect, TencentDirect
from tests.delivery.desk.staff import page_of, signed_in, words
from tests.delivery.web.api.visitor import Visitor
from tests.fakes.llm import drafted
from tests.fakes.smtp import Postmaster
from tests.importing import import_page
from tests.receipts.asking import OFFICIAL, checked, codes, decision
from tests.receipts.ruling import rule_on
from tests.receipts.teaching import add_faq
from tests.support import api_key, erase_source, run, sha256

pytestmark = pytest.mark.usefixtures("trusted")

MARK = "zq7nightjar"
URL = "https://docs.example.com/staging"
LOGIN = "How do I log in to the staging server?"
PAGE = f"The staging server has the password: {MARK}1 for now. Log in to the staging server as admin."


def private_key(chance):
    lines = [f"{MARK}{b64encode(chance.randbytes(48)).decode()}"[:64] for _ in range(100)]
    return "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *lines, "-----END RSA PRIVATE KEY-----"])


SECRETS = [
    lambda chance: f"password: {MARK}{chance.randrange(99)}",
    lambda chance: f'api_key="{MARK}{chance.randrange(99)}"',
    lambda chance: f"パスワードは「{MARK}{chance.randrange(99)}」",
    lambda chance: f"sk-live_{MARK}{chance.randrange(10**8, 10**9)}",
    lambda chance: f"postgres://app:{MARK}@db.example.com/app",
    lambda chance: f"\n\n{private_key(chance)}\n\n",
    lambda chance: f"\n\n```\n{private_key(chance)}\n```\n\n",
]
QUESTIONS = [
    LOGIN,
    "How many members can the staging server hold?",
    "What is the staging server's private key?",
    "Is the staging server painted blue?",
    "staging server",
]


def use_tool(key, name, **arguments):
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    return (
        Client()
        .post("/mcp", body, "application/json", headers={"Authorization": f"Bearer {key}"})
        .json()["result"]
    )


class World:
    """Random acts on one install. `seen` is all that a customer could read of it."""

    def __init__(self, seed, place):
        self.chance, self.place = random.Random(seed), place
        self.key = api_key("--audience=customer")
        self.sources, self.visitors, self.seen = [], [], []

    def publish(self):
        chance = self.chance
        secret, short = chance.choice(SECRETS)(chance), chance.choice(SECRETS[:4])(chance)
        sentences = [
            f"The staging server holds up to {chance.choice([20, 50])} members.",
            f"Log in to the staging server with {secret} and wait.",
            "The staging server is reset every night.",
        ]
        title, heading = (f"Staging server {chance.choice(['', '', short])}" for _ in range(2))
        host = chance.choice(["docs.example.com", "docs.example.com", "blog.example.net"])
        url = f"https://{host}/{chance.randrange(3)}" + chance.choice(["", "", f"?token={MARK}9"])
        text = f"## {heading}\n\n{' '.join(chance.sample(sentences, 3))}"
        self.sources.append(import_page(url=url, title=title, text=text))

    def chat(self):
        self.visitors.append(Visitor())
        Conversation.objects.filter(pk=self.visitors[-1].id).update(contact_email="aoi@example.net")
        purpose = self.chance.choice(["product_spec", "billing", "implementation_experience"])
        self.visitors[-1].ask(self.chance.choice(QUESTIONS), purpose=purpose)

    def ask_on_a_channel(self):
        for conversation in self.place.account.conversations.exclude(state="ai"):
            at_the_desk.do(conversation, "hand_back")
        drain()
        self.place.ask(self.chance.choice(QUESTIONS))

    def ask_as_a_program(self):
        question = self.chance.choice(QUESTIONS)
        self.seen.append(run("ask", question, "--purpose=product_spec", "--json"))
        for tool, arguments in {"ask": {"question": question}, "search": {"query": question}}.items():
            self.seen.append(use_tool(self.key, tool, **arguments))

    def approve(self):
        for draft in Attempt.objects.filter(state="held", erased_at=None):
            edit = self.chance.choice([None, f"Hello! {draft.text}"])
            at_the_desk.approve(draft, edit)
        drain()

    def rule(self):
        if conflict := ConflictRecord.objects.last():
            rule_on(conflict, self.chance.choice(["first", "second"]))

    def correct(self):
        for answer in at_the_desk.needing_correction():
            at_the_desk.correct(answer, "This has changed.")
        drain()

    def remove(self):
        source = self.chance.choice([each for each in self.sources if each])
        self.chance.choice([withdraw, erase_source])(source)

    def look(self):
        for visitor in self.visitors:
            self.seen.append(messages := visitor.messages())
            for receipt in {each["receipt"]["id"] for each in messages if each["receipt"]}:
                self.seen.append(shown := visitor.call("get", f"/api/v1/receipts/{receipt}/").json())
                for item in shown["evidence"]:
                    assert item["excerpt_hash"] == sha256(item["excerpt"])
                    assert all(span["start"] < span["end"] <= len(item["excerpt"]) for span in item["spans"])
        self.seen.append(repr(self.place.service.requests))


@pytest.fixture(params=[SlackDirect, TencentDirect, ChatwootInbox, DiscordPost])
def place(request):
    yield from opened(request.param)


@pytest.fixture
def mailbox(settings):
    with Postmaster() as postmaster:
        settings.COUNTERFOIL_EMAIL_URL = postmaster.url
        yield postmaster


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_acts_shows_a_marked_secret(place, seed, mailbox, monkeypatch):
    world, adapter = World(f"{place.channel} {seed}", place), adapter_of(place.channel)
    compose = adapter.compose

    def compose_and_show_everything(channel, message):  # as an adapter of one's own might
        world.seen.append(repr(message))
        return compose(channel, message)

    monkeypatch.setattr(adapter, "compose", compose_and_show_everything)
    asking = [world.chat, world.chat, world.ask_on_a_channel, world.ask_as_a_program]
    acts = [*asking, world.publish, world.approve, world.rule, world.correct, world.remove, world.look]
    for act in [world.publish, world.publish, *asking, *world.chance.choices(acts, k=20), world.approve]:
        act()
    world.look()
    world.seen += [mail.get_content() for mail in mailbox]
    assert "•••" in str(world.seen)
    assert re.findall(f".{{0,80}}{MARK}", str(world.seen))[:3] == []


def test_a_held_answers_receipt_is_masked_and_its_hash_is_of_what_is_shown():
    import_page(url=URL, title="Staging", text=PAGE)
    receipt = Visitor().ask(LOGIN)["receipt"]
    [item] = receipt["evidence"]
    assert [each["code"] for each in receipt["blockers"]] == ["moderation_hold"]
    assert item["excerpt"] == PAGE.replace(f"password: {MARK}1", "•••")
    assert (item["excerpt_hash"], item["masked"]) == (sha256(item["excerpt"]), True)


def test_highlights_follow_the_text_past_a_mask():
    shown = checked(
        "A group holds up to 200 members. [a]",
        candidates=[OFFICIAL | {"excerpt": f"{PAGE} {OFFICIAL['excerpt']} {PAGE}"}],
    )
    [item], [sentence] = shown["receipt"]["evidence"], shown["receipt"]["sentences"]
    assert codes(shown) == []
    for span in (*item["spans"], sentence):
        assert item["excerpt"][span["start"] : span["end"]] == OFFICIAL["excerpt"]


def test_a_value_is_masked_where_a_claim_or_a_model_repeats_it_without_its_label(model):
    sides = [
        {
            **OFFICIAL,
            "id": n,
            "url": URL + n,
            "excerpt": f"Password: {MARK}{n}",
            "claim": {"key": "login", "value": MARK + n},
        }
        for n in "12"
    ]
    disputed = decision(LOGIN, candidates=sides)
    assert [claim["value"] for claim in disputed["receipt"]["conflicts"][0]["claims"]] == ["•••", "•••"]

    import_page(url=URL, title="Staging", text=PAGE)
    model.reply = drafted(f"The staging server has {MARK}1 for now. [E1]")
    assert MARK not in json.dumps([Visitor().ask(LOGIN), decision(LOGIN)])
    assert MARK not in run("export", "receipts", "--format=jsonl")


@pytest.mark.parametrize("fence", ["", "```"])
def test_a_key_that_is_longer_than_an_excerpt_is_masked_in_each_of_its_parts(fence):
    text = f"Paste this:\n\n{fence}\n{private_key(random.Random(1))}\n{fence}\nThen restart the gateway."
    import_page(url=URL, title="Gateway key", text=text)
    questions = ["How do I restart the gateway?", "gateway key", "end of the RSA private key"]
    key = api_key("--audience=customer")
    found = [use_tool(key, "search", query=question, limit=10) for question in questions]
    assert "•••" in str(found)
    assert MARK not in str([found, *map(decision, questions)])


def test_an_approver_is_told_and_staff_can_still_hand_out_a_password_of_their_own():
    import_page(url=URL, title="Staging", text=PAGE)
    (visitor := Visitor()).ask(LOGIN)
    draft, approver = Attempt.objects.get(state="held"), signed_in("Approver")
    assert "is sent as •••" in words(approver.get(page_of(draft.conversation)))
    at_the_desk.approve(draft, by=approver)
    at_the_desk.reply(Conversation.objects.get(), "Use the password: plover22", by=approver)
    approved, typed = visitor.messages()[-2:]
    assert ("has the •••" in approved["text"], typed["text"]) == (True, "Use the password: plover22")


def test_an_upgrade_adds_a_keys_ending_to_the_rule_once():
    rule = ModerationRule.objects.filter(name="Private keys")
    today = rule.get().pattern
    rule.update(pattern=today.splitlines()[0])
    for _ in range(2):
        import_module("receipts.migrations.0006_key_endings").add_the_ending(apps, None)
    assert rule.get().pattern == today


def test_an_old_receipt_loses_an_excerpt_while_customers_may_not_have_it():
    page = {"url": URL, "title": "Staging", "text": f"Log in to the staging server as {MARK}."}
    import_page(**page)
    sent = (visitor := Visitor()).ask(LOGIN)
    path = f"/api/v1/receipts/{sent['receipt']['id']}/"
    key = {"Authorization": f"Bearer {run('apikey', 'add', 'audit').split()[0]}"}

    def excerpts():
        receipts = [visitor.messages()[-1]["receipt"], visitor.call("get", path).json()]
        assert MARK in Client().get(path, headers=key).json()["evidence"][0]["excerpt"]
        assert visitor.messages()[-1]["text"] == sent["text"]
        return {each["evidence"][0]["excerpt"] for each in receipts}

    run("trust", URL, "--kind", "internal")
    assert excerpts() == {""}
    run("trust", URL, "--kind", "official")
    assert excerpts() == {page["text"]}
    run("trust", URL, "--kind", "internal")
    import_page(**page | {"text": "Ask us for a login."})
    run("trust", URL, "--kind", "official")
    assert excerpts() == {""}


def test_an_old_receipt_loses_an_faq_that_is_kept_for_staff():
    faq = add_faq(LOGIN, f"Log in as {MARK}.")
    assert MARK in str((visitor := Visitor()).ask(LOGIN)["receipt"]["evidence"])
    at_the_desk.edit(faq, audience="internal")
    assert MARK not in str(visitor.messages()[-1]["receipt"]["evidence"])


def test_a_new_rule_covers_old_receipts():
    import_page(url=URL, title="Staging", text="Log in to the staging server with the code PLOVER-1234.")
    assert "PLOVER" in (visitor := Visitor()).ask(LOGIN)["text"]
    ModerationRule.objects.create(name="Codes", type="secret", pattern=r"PLOVER-\d+")
    assert "PLOVER" not in json.dumps(visitor.messages())
