"""What an operator does with a command is in the audit log, as it is when staff do it in the desk."""

import json

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.test import Client

from tests.delivery.desk.staff import asked, member, page_of, select, words
from tests.receipts.asking import decision
from tests.support import run

pytestmark = pytest.mark.django_db(transaction=True)

LOG = "/admin/admin/logentry/"


def exported():
    """Without the entries of these exports."""
    entries = map(json.loads, run("export", "log").splitlines())
    return [each for each in entries if each["action"] != "Exported the audit log."]


def logged():
    return [(each["action"], each["record"]) for each in exported()]


def stored():
    return str(list(LogEntry.objects.values())).lower()


def twice(*arguments):
    run(*arguments)
    run(*arguments)


def test_a_trust_rule_is_logged_with_its_values_when_it_changes(administrator):
    twice("trust", "Docs.example.com", "--kind", "official")
    twice("trust", "docs.example.com", "--kind", "internal")
    with pytest.raises(CommandError):
        run("trust", "not a pattern", "--kind", "official")

    assert logged() == [("Addition", "docs.example.com"), ("Change", "docs.example.com")]
    assert {each["user"] for each in exported()} == {"command line"}
    assert "Kind Official source → Internal source" in words(administrator.get(LOG))


def test_an_import_is_logged_when_it_changes_content_or_a_kind(tmp_path):
    (tmp_path / "hours.md").write_text("# Hours\n\nThe office opens at nine.")
    twice("ingest", tmp_path, "--kind", "community")
    twice("ingest", tmp_path, "--kind", "official")

    *_, added, changed = exported()
    assert [action for action, _record in logged()] == ["Content added.", "Addition", "Change"]
    assert (added["record"], changed["record"]) == (str(tmp_path), str(tmp_path))
    assert changed["changes"] == [{"field": "Kind", "from": "community", "to": "official"}]


def test_an_account_is_logged_without_its_secrets_or_who_opted_out(administrator):
    nowhere = ["--base-url", "http://127.0.0.1:9"]  # never called
    run("account", "add", "blog", "--channel", "qiita", *nowhere, "--set", "token=first-secret")
    twice("account", "set", "blog", "--mode", "auto")
    run("account", "set", "blog", "--set", "token=second-secret")
    twice("account", "stop", "blog")
    run("account", "start", "blog")
    run("account", "opt-out", "blog", "@nightjar")
    run("account", "opt-in", "blog", "@nightjar")
    run("account", "list")

    assert [action for action, _record in logged()] == [
        *("Addition", "Change", "Change", "Stopped sending.", "Resumed sending."),
        *("Recorded an opt-out.", "Took back an opt-out."),
    ]
    assert "Token (not kept in the log) → (not kept in the log)" in words(administrator.get(LOG))
    assert [each for each in ("-secret", "encrypted:", "nightjar") if each in stored()] == []


def test_a_key_is_logged_without_the_key():
    secret = run("apikey", "add", "our bot").strip()
    run("apikey", "revoke", "our bot")
    with pytest.raises(CommandError):
        run("apikey", "revoke", "our bot")

    assert logged() == [("Addition", "our bot"), ("Revoked", "our bot")]
    assert secret[:10].lower() not in stored()


def test_each_kind_of_erasure_is_logged_without_what_it_erased(pages, administrator):
    LogEntry.objects.all().delete()  # those of importing the pages
    asked("Is Nightjar Lane served?", contact_email="nightjar@example.com")
    asked("Please write to nightjar@example.com")
    message = asked("Is Nightjar Hill served?").messages.first()
    receipt = decision("Is Nightjar Road served?")["receipt"]["id"]
    run("erase", "--author", "nightjar@example.com", "--dry-run")
    assert logged() == []

    run("erase", "--author", "nightjar@example.com")
    run("erase", "--message", message.pk)
    run("erase", "--receipt", receipt)
    run("erase", "--source", next(iter(pages)))

    kinds = ["conversation", "source", "message", "receipt", "source"]
    assert [(each["action"], each["record_type"]) for each in exported()] == [
        ("Erased the text.", kind) for kind in kinds
    ]
    assert "nightjar" not in f"{stored()} {exported()} {administrator.get(LOG).text}".lower()


def test_an_erased_page_is_stored_by_its_id_and_shown_by_its_url(pages):
    run("erase", "--source", url := next(iter(pages)))

    assert (logged()[-1], url in stored()) == (("Erased the text.", url), False)


def test_imports_of_faqs_and_tickets_and_exports_are_logged(tmp_path):
    (faqs := tmp_path / "faqs.csv").write_text("question,answer\nIs there a fax gateway?,There is none.\n")
    (tickets := tmp_path / "tickets.csv").write_text("Subject,Description\nPrint,Can I print a folder?\n")
    twice("faq", "import", faqs)
    run("tickets", "delete", json.loads(run("tickets", "import", tickets, "--json"))["id"])
    run("export", "receipts")

    assert [action for action, _record in logged()] == [
        *("Imported from a table.", "Imported past tickets."),
        *("Deleted the import and its tickets.", "Exported receipts."),
    ]


def test_new_administrators_passwords_and_lifted_lockouts_are_logged(monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: "correct horse battery")
    run("createsuperuser", "--no-input", "--username", "aoi", "--email", "aoi@example.com")
    assert "successfully" in run("changepassword", "aoi")
    run("axes_reset")
    run("axes_reset_ip", "192.0.2.1")

    assert logged() == [
        *(("Addition", "aoi"), ("Set a new password.", "aoi")),
        *[("Lifted the lockout, if there was one.", "command line")] * 2,
    ]
    assert "horse" not in stored()


def test_the_user_that_stands_for_commands_cannot_sign_in_or_be_edited(administrator, monkeypatch):
    run("export", "receipts")
    user = User.objects.get(username="command line")
    monkeypatch.setattr("getpass.getpass", lambda prompt: "correct horse battery")
    run("changepassword", user.username)

    visitor = Client()
    visitor.post("/admin/login/", {"username": user.username, "password": "correct horse battery"})
    assert "_auth_user_id" not in visitor.session
    assert administrator.get(page_of(user)).status_code == 200
    assert administrator.post(page_of(user), {"username": "x", "is_active": "on"}).status_code == 403


def test_staff_read_the_entries_in_japanese(tmp_path):
    (tmp_path / "hours.md").write_text("# Hours\n\nThe office opens at nine.")
    run("ingest", tmp_path, "--kind", "official")
    run("apikey", "add", "bot")
    run("apikey", "revoke", "bot")
    run("axes_reset")
    auditor = Client(headers={"Accept-Language": "ja"})
    auditor.force_login(member("Auditor"))

    page = auditor.get(LOG)
    actions = select(page, "//td[@class='field-action']/text()")
    assert (len(actions), [each for each in actions if each.isascii()]) == (5, [])
    assert "Place" not in words(page)
