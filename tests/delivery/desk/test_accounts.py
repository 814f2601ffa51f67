"""From an empty install to a connected one, without a shell."""

import pytest
from django.conf import settings
from django.core.management import CommandError

from delivery.models import Account
from provenance.runtime.jobs import drain
from tests.delivery.chatting import GROUP_SIZE
from tests.delivery.desk.staff import Form, act, asked, inbox, page_of, select, words
from tests.fakes.qiita import TOKEN, FakeQiita
from tests.fakes.slack import BOT, OPTIONS, SCOPES, FakeSlack
from tests.fakes.zenn import FakeZenn
from tests.importing import import_page
from tests.support import run

ADD = "/admin/delivery/account/add/"
STATE = "//section//span[contains(@class, 'badge')]"


@pytest.fixture
def service(db):
    with FakeQiita() as fake:
        yield fake


def add(client, service, **typed):
    return act(client, f"{ADD}?channel=qiita", "save", name="blog", base_url=service.url, **typed)


def test_the_home_leads_from_empty_to_live(administrator, agent):
    def steps():
        return [step.text_content() for step in select(administrator.get("/admin/"), "//ol/li")]

    assert ["Done" in step for step in steps()] == [False] * 4
    assert not select(agent.get("/admin/"), "//ol/li")
    import_page(
        url="https://docs.example.com/limits", title="Limits", text="A group holds up to 200 members."
    )
    assert "Add a trust rule" in steps()[0]
    run("trust", "docs.example.com", "--kind", "official")
    administrator.post(
        "/admin/try/", {"question": GROUP_SIZE, "purpose": "product_spec", "audience": "customer"}
    )
    assert ["Done" in step for step in steps()] == [True, False, True, False]

    page = administrator.get("/admin/widget/")
    assert (
        words(page, "//textarea[@id='tag']")
        == '<script src="http://testserver/static/counterfoil/widget.js" defer></script>'
    )
    assert "No site may show the widget yet" in words(page)
    asked(GROUP_SIZE)
    assert steps() == []


def test_a_wrong_token_shows_as_failing_until_it_is_repaired_and_is_never_shown(administrator, service):
    pages = [add(administrator, service, option_token="mistyped-token")]
    account = Account.objects.get()
    assert (words(pages[0], STATE), account.mode) == ("Failing", "review")
    assert [url for url, _ in inbox(administrator, "account")] == [page_of(account)]

    pages.append(act(administrator, account, "save", option_token=TOKEN))
    assert (words(pages[1], STATE), inbox(administrator)) == ("Working", [])
    pages.append(act(administrator, account, "save", daily_cap="7"))
    assert (words(pages[2], STATE), Account.objects.get().daily_cap) == ("Working", 7)
    pages.append(administrator.get("/admin/admin/logentry/"))
    assert all(each in words(pages[3]) for each in ("100 → 7", "Token (not kept in the log)"))
    assert not any(secret in page.text for page in pages for secret in ("mistyped-token", TOKEN))

    service.users.clear()
    assert words(act(administrator, account, "check_account"), STATE) == "Failing"
    act(administrator, account, "stop")
    assert inbox(administrator) == []


def test_a_wrong_signing_secret_shows_at_the_first_webhook_and_no_check_hides_it(administrator, client):
    with FakeSlack() as slack:
        typed = {"option_bot_token": OPTIONS["bot_token"], "option_signing_secret": "mistyped"}
        page = act(administrator, f"{ADD}?channel=slack", "save", name="team", base_url=slack.url, **typed)
        assert select(page, "//input[@id='hook']/@value") == ["http://testserver/hooks/team/"]
        assert "COUNTERFOIL_PUBLIC_URL" in words(page)
        assert slack.signed(b"{}").deliver(client, "team").status_code in (401, 403)
        assert words(act(administrator, Account.objects.get(), "check_account"), STATE) == "Failing"
        assert len(inbox(administrator, "account")) == 1


def test_every_bad_value_is_marked_at_once(administrator, chatwoot):
    form = Form(administrator, f"{ADD}?channel=chatwoot", "save")
    typed = {f"option_{name}": value for name, value in chatwoot.service.options.items()}
    typed |= {"name": "help", "base_url": chatwoot.service.url}
    bad = {"option_account_id": "one", "option_inbox_id": "two", "base_url": f"{typed['base_url']}/?a=b"}
    assert select(form.send(**typed | bad), "//input[@aria-invalid]/@name") == list(bad)
    assert words(form.send(**typed), STATE) == "Working"


def test_an_account_whose_channel_was_uninstalled_stops_no_other_from_replying(agent, qiita):
    Account.objects.create(name="old", channel="forum")
    assert select(agent.get("/admin/reply/"), "//select[@name='account']/option/@value") == [
        str(qiita.account.pk)
    ]


def test_a_form_cannot_send_a_stored_secret_or_the_environment_elsewhere(administrator, service):
    assert "Only the command line" in words(add(administrator, service, option_token="env:HOME"))
    add(administrator, service, option_token=TOKEN)
    with FakeQiita() as elsewhere:
        refused = act(administrator, Account.objects.get(), "save", base_url=elsewhere.url)
        assert ("Enter it again" in words(refused), elsewhere.requests) == (True, [])


def test_a_taken_name_and_a_stale_form_are_refused(administrator, admin_client, service):
    add(administrator, service, option_token=TOKEN)
    assert "already exists" in words(add(administrator, service, option_token=TOKEN))
    stale = Form(admin_client, Account.objects.get(), "save")
    act(administrator, Account.objects.get(), "save", mode="auto")
    assert (stale.send(daily_cap="1").status_code, Account.objects.get().mode) == (409, "auto")


def test_a_user_name_that_nobody_checked_is_not_said_to_work(administrator):
    with FakeZenn() as zenn:
        typed = {"name": "zenn", "base_url": zenn.url, "option_username": "made_up"}
        page = act(administrator, f"{ADD}?channel=zenn", "save", **typed)
    assert (words(page, STATE), "check passed" in page.text) == ("Not tested yet", False)


def test_a_missing_scope_shows_whatever_gets_through_until_a_check_passes(administrator, client):
    with FakeSlack() as slack:
        slack.scopes = SCOPES.replace("im:history,", "", 1)
        typed = {f"option_{name}": value for name, value in OPTIONS.items()}
        page = act(administrator, f"{ADD}?channel=slack", "save", name="team", base_url=slack.url, **typed)
        assert "receiving is not tested" in words(page)
        slack.event(slack.say("U1", f"<@{BOT}> hello")).deliver(client, "team")
        drain()
        page = administrator.get(page_of(account := Account.objects.get(name="team")))
        assert (len(slack.posts), words(page, STATE), "im:history" in words(page)) == (1, "Failing", True)
        slack.scopes = SCOPES
        assert words(act(administrator, account, "check_account"), STATE) == "Working"


def test_a_token_that_was_copied_in_short_is_named_as_such(administrator, service, monkeypatch):
    assert "Copy it again" in words(add(administrator, service, option_token="abc…xyz"))
    monkeypatch.setenv("TOKEN", "abc…xyz")
    run("account", "add", "blog", "--channel=qiita", "--set=token=env:TOKEN", f"--base-url={service.url}")
    with pytest.raises(CommandError, match="cannot be sent"):
        run("account", "check", "blog")


def test_an_account_is_renamed_and_goes_without_taking_records_with_it(administrator, service):
    add(administrator, service, option_token=TOKEN)
    assert words(act(administrator, Account.objects.get(), "save", label="Our blog"), "//h1") == "Our blog"
    act(administrator, Account.objects.get(), "delete_account")
    assert "Our blog" in words(administrator.get("/admin/admin/logentry/"))

    add(administrator, service, option_token=TOKEN)
    stale = Form(administrator, account := Account.objects.get(), "delete_account")
    run("reply", service.add_item()["url"], "--account", account.name, "--text", "Hello.")
    assert stale.send().status_code == 409
    act(administrator, account, "disconnect_account")
    account.refresh_from_db()
    assert (account.is_stopped, account.option("token"), account.attempts.count()) == (True, "", 1)


@pytest.mark.parametrize("channel", sorted(set(settings.COUNTERFOIL_CHANNELS) - {"web"}))
def test_a_channels_form_links_to_its_guide(administrator, channel):
    [link] = select(administrator.get(f"{ADD}?channel={channel}"), "//fieldset//a/@href")
    assert "counterfoil account add" in words(administrator.get(link))
    assert administrator.get("/admin/manual/../README.md").status_code == 404
