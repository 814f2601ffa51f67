import pytest
from django.core.management import CommandError

from delivery.models import Account
from tests.delivery import at_the_desk
from tests.delivery.public.replying import TEXT, ledger, outcome, reply
from tests.fakes.qiita import READER, TOKEN
from tests.support import run

pytestmark = pytest.mark.django_db
QIITA = ["--channel", "qiita", "--base-url", "http://127.0.0.1:9/", "--set", "token=hush=hush"]


def test_a_public_account_starts_in_review_with_a_cap_and_shows_no_secret():
    said = run("account", "add", "devrel", *QIITA) + run("account", "list")
    account = Account.objects.get()
    assert (account.mode, account.daily_cap, account.option("token")) == ("review", 100, "hush=hush")
    assert account.base_url == "http://127.0.0.1:9"
    assert "hush" not in said


def test_a_change_leaves_the_rest_alone():
    run("account", "add", "devrel", *QIITA, "--mode", "auto", "--purpose", "security")
    run("account", "set", "devrel", "--daily-cap", "none")
    account = Account.objects.get()
    assert (account.mode, account.purpose.code, account.daily_cap) == ("auto", "security", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a", "--channel", "myspace"], "Unknown channel"),
        (["a", "--channel", "qiita"], "needs --set token="),
        (["a b", *QIITA], "name"),
        (["web", *QIITA], "chat page"),
        (["taken", *QIITA], "already exists"),
        (["a", *QIITA, "--set", "tokne=hush"], "no option 'tokne'"),
        (["a", *QIITA, "--set", "hush"], "KEY=VALUE"),
        (["a", *QIITA, "--set", "token=env:"], "environment variable"),
        (["a", *QIITA, "--audience", "internal"], "internal audience"),
        (["a", *QIITA, "--purpose", "gossip"], "Unknown purpose"),
        (["a", *QIITA, "--daily-cap", "-1"], "greater than or equal to 0"),
        (["a", *QIITA, "--base-url", "127.0.0.1:9"], "not a valid URL"),
    ],
)
def test_a_bad_account_is_refused_with_its_cause(arguments, cause):
    run("account", "add", "taken", *QIITA)
    with pytest.raises(CommandError, match=cause) as error:
        run("account", "add", *arguments)
    assert "hush" not in str(error.value)
    assert Account.objects.count() == 1


def test_check_says_who_we_are_or_what_is_wrong(qiita, article, monkeypatch):
    assert "signed in as example_bot" in run("account", "check", "qiita")
    reply(article["url"])
    qiita.users[TOKEN] = READER
    with pytest.raises(CommandError, match="first used as example_bot"):
        run("account", "check", "qiita")
    monkeypatch.setenv("QIITA_TOKEN", "expired")
    with pytest.raises(CommandError, match="HTTP 401"):
        run("account", "check", "qiita")
    monkeypatch.delenv("QIITA_TOKEN")
    with pytest.raises(CommandError, match="QIITA_TOKEN"):
        run("account", "check", "qiita")


def test_an_opt_out_and_a_stop_can_be_taken_back(qiita, article):
    run("account", "opt-out", "qiita", "7")
    run("account", "stop", "qiita")
    assert outcome(reply(article["url"])) == ("held", "opted_out")
    run("account", "opt-in", "qiita", "7")
    run("account", "start", "qiita")
    assert reply(article["url"], "--again")["state"] == "verified"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--account", "nobody"], "no account named"),
        (["--account", "web"], "not an account on a public channel"),
        (["--account", "x"], "links look like https://x.com"),
        (["--text", " "], "empty"),
        (["--text", "x" * 10_001], "too long"),
        (["--purpose", "gossip"], "Unknown purpose"),
    ],
)
def test_a_bad_reply_is_refused_and_takes_no_target(qiita, x, article, options, cause):
    Account.web()
    with pytest.raises(CommandError, match=cause):
        reply(article["url"], *options)
    assert ledger() == []


def test_the_ledger_reads_well_and_can_be_filtered(qiita, article):
    assert "verified" in run("reply", article["url"], "--account", "qiita", "--text", TEXT)
    assert f"{article['url']}#comment-" in run("ledger", "--account", "qiita")
    assert run("ledger", "--state", "unknown") == "No attempts.\n"


def test_an_accounts_state_follows_its_last_check_or_send(qiita, article, monkeypatch):
    def state():
        return at_the_desk.state_of(qiita.account)

    assert state() == ("Not tested yet", "")
    monkeypatch.setenv("QIITA_TOKEN", "expired")
    at_the_desk.do(qiita.account, "check_account")
    assert state() == ("Failing", "Qiita: HTTP 401 unauthorized")
    monkeypatch.setenv("QIITA_TOKEN", TOKEN)
    reply(article["url"])
    assert state() == ("Working", "")
    run("account", "stop", "qiita")
    assert state() == ("Stopped", "")


def test_the_web_chats_account_can_be_set_on_a_new_install():
    run("account", "set", "web", "--mode", "review")
    assert Account.objects.get(channel="web").mode == "review"
