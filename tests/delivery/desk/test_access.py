"""Every action is posted as every role, whether or not that role's page offers it."""

from contextlib import contextmanager
from io import BytesIO

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.test import Client
from django.urls import reverse

from delivery.channels.testing.faults import Fault
from delivery.desk.models import SavedQuestion
from delivery.models import Account, Attempt, Transition
from provenance.models import Source
from provenance.runtime.jobs import drain
from receipts.models import Lesson, ModelConnection, Purpose, Receipt
from tests.delivery.chatting import GROUP_SIZE
from tests.delivery.desk.staff import Form, act, asked, member, page_of, signed_in
from tests.delivery.factories import StaffFactory
from tests.delivery.web.api.visitor import PIZZA, Visitor
from tests.fakes.smtp import HANG_UP, Postmaster
from tests.fakes.zenn import PATH
from tests.support import run

ADMINISTRATOR = {"Administrator"}
APPROVER = {"Approver", *ADMINISTRATOR}
AGENT = {"Agent", *APPROVER}
ROLES = {"Auditor", *AGENT}
TICKETS = b"Id,Subject\n1,Which pizza topping is best?\n"


class Export(BytesIO):
    """A file that every role can upload in turn."""

    name = "tickets.csv"

    def read(self, size=-1):
        return self.getvalue()


# The action, the fixture that it acts on, what is typed, and who may.
ACTIONS = [
    ("claim", "waiting", {}, AGENT),
    ("take_over", "owned", {}, AGENT),
    ("reply", "waiting", {"text": "Hello."}, AGENT),
    ("assign", "waiting", {}, AGENT),
    ("mark_answered", "replied_to", {}, AGENT),
    ("note", "waiting", {"text": "Hm."}, AGENT),
    ("hand_back", "waiting", {}, AGENT),
    ("approve", "draft", {}, APPROVER),
    ("edit", "draft", {"text": "Yes."}, APPROVER),
    ("reject", "draft", {"why": "Wrong."}, APPROVER),
    ("rule", "conflict", {"upheld": "first"}, APPROVER),
    ("correct", "recalled", {"text": "It is 50."}, APPROVER),
    ("dismiss", "recalled", {}, APPROVER),
    ("start", "new_reply", {"url": f"https://zenn.dev{PATH}", "text": "Hello."}, AGENT),
    ("prepare_again", "held_on_zenn", {}, AGENT),
    ("hand_over", "held_on_zenn", {}, APPROVER),
    ("check", "unknown", {}, AGENT),
    ("found", "unknown", {"text": "0a1b2c3d4e5f60718293"}, AGENT),
    ("not_posted", "unknown", {"why": "Looked."}, APPROVER),
    ("ticket_arrived", "unknown_ticket", {}, AGENT),
    ("ticket_missing", "unknown_ticket", {"why": "Looked."}, APPROVER),
    ("save", "account", {"mode": "review"}, ADMINISTRATOR),
    ("save_widget", "widget", {"chat_name": "Help"}, ADMINISTRATOR),
    ("check_account", "account", {}, APPROVER),
    ("stop", "account", {}, APPROVER),
    ("resume", "stopped_account", {}, ADMINISTRATOR),
    ("delete_account", "account", {}, ADMINISTRATOR),
    ("disconnect_account", "used_account", {}, ADMINISTRATOR),
    ("paste", "question_set", {"text": "Basil?"}, AGENT),
    ("expect", "unjudged", {}, AGENT),
    ("settle", "failure", {}, AGENT),
    ("run", "question_set", {}, AGENT),
    ("teach", "trace", {}, APPROVER),
    ("accept", "proposal", {}, APPROVER),
    ("undo", "lesson", {}, APPROVER),
    ("disconnect", "connected_model", {}, ADMINISTRATOR),
    ("import_tickets", "tickets", {"file": Export(TICKETS)}, APPROVER),
    ("ask_again", "ticket_import", {}, APPROVER),
    ("dismiss_group", "ticket_import", {}, APPROVER),
    ("delete_tickets", "ticket_import", {}, APPROVER),
    ("erase", "erasure", {"understood": "on"}, ADMINISTRATOR),
]


@pytest.fixture
def connected_model(db):
    ModelConnection.objects.create(url="http://127.0.0.1:9/v1")
    return "/admin/model/"


@pytest.fixture
def widget(db):
    return "/admin/widget/"


@pytest.fixture
def owned(agent, waiting):
    act(agent, waiting, "claim")
    return waiting


@pytest.fixture
def replied_to(agent, waiting):
    act(agent, waiting, "reply", text="Margherita.")
    waiting.handoffs.update(owner=None)
    return waiting


@pytest.fixture
def new_reply(zenn):
    return "/admin/reply/"


@pytest.fixture
def held_on_zenn(zenn):
    Account.objects.update(mode="review")
    run("reply", f"https://zenn.dev{PATH}", "--account", zenn.account.name, "--text", "Hello.")
    return Attempt.objects.get()


@pytest.fixture
def unknown(qiita):
    qiita.fail_next(Fault.NOT_STORED)
    run("reply", qiita.add_item()["url"], "--account", qiita.account.name, "--text", "Hello.")
    return Attempt.objects.get()


@pytest.fixture
def unknown_ticket(settings, pages):
    with Postmaster() as postmaster:
        postmaster.faults["DATA"] = HANG_UP
        settings.COUNTERFOIL_EMAIL_URL = postmaster.url
        visitor = Visitor()
        visitor.ask(PIZZA)
        run("account", "set", "web", "--set", "handoff_email=help@example.com")
        visitor.call("put", "contact/", {"email": "aoi@example.net"})
        drain()
    return Attempt.objects.get(state="unknown")


@pytest.fixture
def question_set(db):
    SavedQuestion.objects.create(question="Pizza?", purpose=Purpose.objects.first(), needs_a_person=True)
    return "/admin/test-set/"


@pytest.fixture
def unjudged(agent, pages):
    act(agent, "/admin/test-set/", "paste", text=GROUP_SIZE)
    act(agent, "/admin/test-set/", "run")
    drain()
    return "/admin/test-set/"


@pytest.fixture
def used_account(unknown):
    return unknown.account


@pytest.fixture
def trace(pages):
    return page_of(asked(GROUP_SIZE).messages.first().receipt)


@pytest.fixture
def proposal(trace):
    Lesson.objects.create(receipt=Receipt.objects.get(), source=Source.objects.get(title="Limits"))
    return "/admin/taught/"


@pytest.fixture
def lesson(proposal):
    Lesson.objects.update(accepted_by=StaffFactory())
    return proposal


@pytest.fixture
def account(qiita):
    return qiita.account


@pytest.fixture
def stopped_account(account):
    Account.objects.update(is_stopped=True)
    return account


@pytest.fixture
def failure(unknown):
    Attempt.objects.update(state="failed", reason="refused")
    return f"/admin/failed/reply/{unknown.pk}/"


@pytest.fixture
def tickets(db):
    return "/admin/tickets/"


@pytest.fixture
def ticket_import(approver, tickets):
    started = act(approver, tickets, "import_tickets", file=Export(TICKETS))
    drain()
    return started.request["PATH_INFO"]


@pytest.fixture
def erasure(pages):
    return "/admin/erase/?address=https://docs.example.com/limits"


@contextmanager
def rolled_back():
    block = transaction.atomic()
    block._from_testcase = True  # like the test's own transaction, it may call the fakes
    with block:
        yield
        transaction.set_rollback(True)


def roles_that_can(url, values):
    """Those whose post was carried out and logged. Each starts from the same state."""
    allowed = set()
    for role in [*ROLES, "no role", "signed out"]:
        with rolled_back():
            client = signed_in(role) if role in ROLES else Client()
            if role == "no role":
                client.force_login(StaffFactory())
            entries, steps = LogEntry.objects.count(), Transition.objects.count()
            status = client.post(url, values).status_code
            if LogEntry.objects.count() > entries:
                assert (status, LogEntry.objects.latest("id").user) == (302, client.user)
                allowed.add(role)
            else:
                assert status in (200, 302, 403)
                assert Transition.objects.count() == steps
    return allowed


def test_the_table_lists_every_action():
    screens = [getattr(getattr(url, "callback", None), "view_class", None) for url in admin.site.get_urls()]
    screens += [getattr(each, "screen", None) for each in admin.site._registry.values()]
    declared = {
        name.removeprefix("do_") for screen in screens for name in dir(screen) if name.startswith("do_")
    }
    assert declared == {do for do, *_ in ACTIONS}


@pytest.mark.parametrize(("do", "subject", "typed", "allowed"), ACTIONS, ids=[row[0] for row in ACTIONS])
def test_each_action_is_open_to_its_roles_alone_and_is_logged(
    request, administrator, do, subject, typed, allowed
):
    if do == "assign":
        typed = {"to": member("Agent").pk}
    form = Form(administrator, request.getfixturevalue(subject), do)
    assert roles_that_can(form.url, form.values | typed) == allowed


@pytest.mark.parametrize(("action", "allowed"), [("stop", APPROVER), ("resume", ADMINISTRATOR)])
def test_who_may_stop_and_resume_an_account(db, action, allowed):
    Account.objects.filter(pk=Account.web().pk).update(is_stopped=action == "resume")
    chosen = {"action": action, "_selected_action": Account.web().pk}
    assert roles_that_can("/admin/delivery/account/", chosen) == allowed


def test_only_an_administrator_adds_staff(db):
    password = "a long enough password"
    new = {"username": "new", "password1": password, "password2": password}
    assert roles_that_can("/admin/auth/user/add/", new) == ADMINISTRATOR


def test_someone_added_with_a_role_can_start_work(administrator, waiting):
    password = "a long enough password"
    new = {"username": "new", "password1": password, "password2": password}
    administrator.post("/admin/auth/user/add/", new | {"groups": Group.objects.get(name="Agent").pk})
    client = Client()
    assert client.login(username="new", password=password)
    assert client.get(page_of(waiting)).status_code == 200


def test_an_administrator_sets_the_name_that_visitors_see(administrator):
    agent = User.objects.create_user("agent", is_staff=True)
    page = f"/admin/auth/user/{agent.pk}/change/"
    assert "Visitors see it" in administrator.get(page).text
    administrator.post(page, {"username": "agent", "first_name": "Aiko", "is_active": "on"})
    agent.refresh_from_db()
    assert agent.first_name == "Aiko"


def test_an_auditor_reads_everything_and_is_offered_no_action(administrator, draft, conflict):
    auditor = signed_in("Auditor")
    for record in (draft, draft.conversation, draft.receipt, conflict):
        page = auditor.get(page_of(record))
        assert page.status_code == 200
        assert "<button" not in page.text.partition("<main")[2]
    assert auditor.get("/admin/admin/logentry/").status_code == 200


def test_not_even_a_superuser_can_edit_or_delete_history(admin_client, approver, draft):
    act(approver, draft, "approve")
    entry = LogEntry.objects.get(user=approver.user)
    records = [entry, draft.receipt, draft.original, Attempt.objects.get(pk=draft.pk)]
    for record in [*records, User.objects.get(username="approver")]:
        name = f"admin:{record._meta.app_label}_{record._meta.model_name}"
        assert (
            admin_client.post(reverse(f"{name}_delete", args=[record.pk]), {"post": "yes"}).status_code == 403
        )
        chosen = {"action": "delete_selected", "_selected_action": record.pk, "post": "yes"}
        admin_client.post(reverse(f"{name}_changelist"), chosen)
        assert type(record).objects.filter(pk=record.pk).exists()
    for record in records:
        assert admin_client.post(page_of(record), {"text": "x", "question": "x"}).status_code in (400, 403)
