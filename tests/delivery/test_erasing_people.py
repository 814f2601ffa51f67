"""Finding one visitor, and all their conversations."""

import time
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from delivery.models import Conversation, Handoff, Note
from provenance.runtime.jobs import CHORES
from tests.delivery.desk.staff import act, inbox, page_of, select, signed_in, words
from tests.delivery.test_erasure import places_holding
from tests.delivery.web.api.visitor import GROUPS, Visitor, sign
from tests.support import run
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)

SIGNED_ID, ADDRESS = "nightjar@work.example", "Nightjar@home.example"


@pytest.fixture(autouse=True)
def _signing(settings, pages):
    settings.COUNTERFOIL_WIDGET_SECRET = "widget secret"


def visit(*, id="", name="", asks="", leaves=""):
    identity = {"id": id, "name": name, "expires": int(time.time()) + 600}
    visitor = Visitor({"identity": identity | {"signature": sign("widget secret", **identity)}} if id else {})
    if asks:
        visitor.ask(asks)
    if leaves:
        visitor.call("post", "handoff/")
        assert visitor.call("put", "contact/", {"email": leaves}).status_code == 200
    return visitor


@pytest.fixture
def visits():
    """Signed with a question, signed with only an address, and not signed in."""
    theirs = [
        visit(id=SIGNED_ID, name="Ms Nightjar", asks=GROUPS),
        visit(id=SIGNED_ID, name="Ms Nightjar", leaves=ADDRESS),
        visit(asks="Is Nightjar Lane served?", leaves=ADDRESS.lower()),
    ]
    silent, agent = Conversation.objects.get(pk=theirs[1].id), signed_in("Agent")
    act(agent, silent, "note", text="Nightjar called.")
    act(agent, silent, "reply", text="Hello, Ms Nightjar.", answer="")
    visit(id="u-8", name="Mr Plover", asks=GROUPS, leaves="plover@home.example")
    return theirs


@pytest.mark.parametrize("who", [SIGNED_ID, SIGNED_ID.upper(), ADDRESS.upper(), "Ms Nightjar"])
def test_any_of_their_names_reaches_every_conversation(visits, who, tmp_path):
    run("vault", "export", tmp_path)
    listed = run("erase", "--author", who, "--dry-run")
    assert [f"conversation {each.id}" in listed for each in visits] == [True] * 3
    assert (listed.count("conversation "), f"note {Note.objects.get().pk}" in listed) == (3, True)
    assert "nightjar" not in listed.lower()

    run("erase", "--author", who)

    assert places_holding("nightjar", tmp_path) == []
    assert Handoff.objects.get(closed_at=None).conversation.contact_email == "plover@home.example"
    assert [each.call("get", "messages/").status_code for each in visits] == [401, 401, 200]


def test_a_signed_id_leaves_a_tombstone_that_was_exported_earlier(tmp_path):
    run("erase", "--message", visit(id=SIGNED_ID, asks=GROUPS).messages()[0]["id"])
    run("vault", "export", tmp_path)
    run("erase", "--author", SIGNED_ID)
    assert places_holding("nightjar", tmp_path) == []
    assert "as they were written" in run("vault", "verify", tmp_path)


def test_an_address_that_two_signed_visitors_left_erases_only_the_one_who_is_named():
    visit(id="u-7", asks="Is Nightjar Lane served?", leaves="team@work.example")
    visit(id="u-8", asks="Is Plover Lane served?", leaves="team@work.example")
    with pytest.raises(CommandError, match="u-7 on web, u-8 on web"):
        run("erase", "--author", "team@work.example")
    run("erase", "--author", "u-7")
    assert (tables_holding("Nightjar"), bool(tables_holding("Plover"))) == ([], True)


def test_the_desk_goes_from_an_address_to_an_erased_person(visits):
    desk = signed_in("Administrator")
    assert len(select(desk.get("/admin/delivery/conversation/", {"q": ADDRESS}), "//tbody/tr")) == 2
    conversation = page_of(Conversation.objects.get(pk=visits[1].id))
    [link] = select(desk.get(conversation), "//a[text()='Erase this person…']/@href")
    assert all(each in words(desk.get(link)) for each in (ADDRESS, "Nightjar called.", "Hello, Ms Nightjar."))

    act(desk, link, "erase", understood="on")

    assert tables_holding("nightjar") == []
    assert len(inbox(desk)) == 1


def test_retention_takes_a_signed_id_too(settings):
    visit(id=SIGNED_ID, asks=GROUPS)
    Conversation.objects.update(updated_at=timezone.now() - timedelta(days=31))
    settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS = 30
    CHORES["expire_conversations"]()
    assert tables_holding("nightjar") == []
