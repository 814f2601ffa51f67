"""The credentials of accounts and of private sites, in the database and without their key."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from delivery.models import Account, Attempt
from provenance.models import Import, Source
from tests.delivery.chat.inbound.places import GROUP_SIZE, SlackDirect
from tests.delivery.desk.staff import act, page_of, signed_in, words
from tests.delivery.public.replying import reply
from tests.fakes import slack
from tests.fakes.qiita import TOKEN, FakeQiita
from tests.fakes.site import FakeSite, page
from tests.support import run
from tests.surface.install import Install
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db

LOST = "enter the credential again"


@pytest.fixture
def key(settings, tmp_path):
    settings.COUNTERFOIL_DATA_DIR = tmp_path
    return tmp_path / "credential_key"


@pytest.fixture
def blog(key):
    with FakeQiita() as fake:
        options = ("--base-url", fake.url, "--mode=auto", f"--set=token={TOKEN}")
        run("account", "add", "qiita", "--channel=qiita", *options)
        yield fake


@pytest.fixture
def site(key, settings):
    settings.COUNTERFOIL_FETCH_ALLOW = ["127.0.0.0/8"]
    with FakeSite() as fake:
        fake.pages["/vpn"] = page("VPN", "The gateway is named Osprey.")
        yield fake


def test_an_accounts_token_is_in_no_table_and_a_variable_is_still_read(blog, monkeypatch):
    assert "signed in" in run("account", "check", "qiita")
    assert tables_holding(TOKEN) == []
    monkeypatch.setenv("BLOG_TOKEN", TOKEN)
    run("account", "set", "qiita", "--set=token=env:BLOG_TOKEN")
    assert "signed in" in run("account", "check", "qiita")


def test_without_the_key_nothing_is_sent_and_the_token_is_asked_for_again(blog, key, pages):
    run("account", "check", "qiita")
    key.unlink()
    assert LOST in run("account", "list")
    with pytest.raises(CommandError, match=LOST):
        run("account", "check", "qiita")
    assert reply(blog.add_item()["url"])["state"] == "held"
    assert LOST in Attempt.objects.get().detail

    staff, account = signed_in("Administrator"), Account.objects.get(name="qiita")
    shown = staff.get(page_of(account))
    assert (LOST in words(shown), "Leave it empty to keep it" in shown.text) == (True, False)
    assert act(staff, account, "save").status_code == 400
    assert "The check passed" in words(act(staff, account, "save", option_token=TOKEN))
    assert tables_holding(TOKEN) == []


def test_without_the_key_a_webhook_is_refused_so_that_the_service_sends_it_again(key, pages, client):
    with slack.FakeSlack() as service:
        pairs = [f"--set={name}={value}" for name, value in service.options.items()]
        run("account", "add", "slack", "--channel=slack", "--base-url", service.url, *pairs)
        place = SlackDirect(service)
        call = place.webhook(place.write(GROUP_SIZE))
        key.unlink()
        assert call.deliver(client, "slack").status_code == 503
        run("account", "set", "slack", *pairs)
        assert call.deliver(client, "slack").status_code == 200


def test_a_sites_login_is_in_no_table_and_can_be_entered_again(site, key):
    run("ingest", f"{site.url}/vpn", "--token=nightjar", "--cookie=session=kestrel")
    assert site.visits("/vpn")[-1].headers["Authorization"] == "Bearer nightjar"
    assert tables_holding("nightjar") == tables_holding("kestrel") == []

    key.unlink()
    run("refresh")
    source = Source.objects.get()
    assert (source.is_live, LOST in source.last_error) == (True, True)

    run("ingest", f"{site.url}/vpn", "--token=plover")
    run("refresh")
    assert site.visits("/vpn")[-1].headers["Authorization"] == "Bearer plover"
    assert Source.objects.get().last_error == ""


def test_an_unfinished_crawl_goes_on_when_it_is_given_the_same_token(site, admin_client):
    def started():
        form = {"url": f"{site.url}/", "kind": "official", "token": "nightjar"}
        assert admin_client.post(reverse("admin:provenance_import_add"), form).status_code == 302
        return Import.objects.get().started_at

    assert started() == started()


RELEASE = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

executor, release = MigrationExecutor(connection), [("delivery", "0008_attempts_by_target")]
executor.migrate(release := [*release, ("provenance", "0008_terms")])
old = executor.loader.project_state(release).apps.get_model
connection.cursor().execute("PRAGMA secure_delete=OFF")
add = old("delivery", "Account").objects.create
add(name="a", channel="x", options={"token": "nightjar-1", "keep_days": "7"}, last_error="401: nightjar-1")
add(name="b", channel="x", options={"token": "env:TOKEN"})
add(name="c", channel="uninstalled", options={"key": "nightjar-2"})
add(name="d", channel="x", options={"token": "nightjar-3" * 500}).delete()
old("provenance", "Import").objects.create(target="https://wiki.test/", headers={"Cookie": "nightjar-4"})
"""
TODAY = """
from delivery.models import Account
from provenance.ingest.site_credentials import headers_for
from provenance.models import Import

print([account.option(name) for account in Account.objects.all() for name in account.options])
run = Import.objects.get()
print(Account.objects.get(name="a").options["keep_days"], headers_for(run.target, run))
"""


@pytest.mark.slow
def test_an_upgrade_encrypts_them_and_leaves_no_clear_copy_in_the_data_folder(tmp_path):
    install = Install(tmp_path)
    install.run("shell", "--no-imports", "-c", f"exec({RELEASE!r}, {{}})")
    install.run("migrate")

    assert [file for file in tmp_path.rglob("*") if file.is_file() and b"nightjar" in file.read_bytes()] == []
    assert install.run("shell", "--no-imports", "-c", f"exec({TODAY!r}, {{}})").splitlines() == [
        "['nightjar-1', '7', 'env:TOKEN', 'nightjar-2']",
        "7 {'Cookie': 'nightjar-4'}",
    ]
