"""An adapter that is a plain class, and declares its options in both of the manual's ways."""

import pytest
from django.core.management import CommandError

from delivery.channels.protocol import Identity, Option, Traits
from delivery.models import Account
from tests.support import run
from tests.tables import tables_holding

TOKEN = "a-token-for-the-forum"


class PlainChannel:
    traits = Traits(
        options=(Option("token", "Token"), Option("board", "Board")),
        required_options=("token",),
        secret_options=("token", "signing_key"),
    )

    def __init__(self, config):
        self.options = config.options

    def identify(self):
        return Identity("1", "bot")


class WithProblems(PlainChannel):
    def problems(self):
        return ["The board is closed."]


class WithWarnings(PlainChannel):
    def warnings(self):
        return ["The token expires soon."]


@pytest.fixture
def add(db, settings):
    def add_account(adapter, *options):
        settings.COUNTERFOIL_CHANNELS = {"forum": f"{__name__}.{adapter.__name__}"}
        run("account", "add", "forum", "--channel=forum", *(f"--set={each}" for each in options))

    return add_account


def test_options_that_are_listed_as_secret_are_in_no_table(add):
    add(PlainChannel, f"token={TOKEN}", f"signing_key={TOKEN}", "board=general")
    assert tables_holding(TOKEN) == []
    options = Account.objects.get(name="forum").open_channel().options
    assert (options["token"], options["signing_key"], options["board"]) == (TOKEN, TOKEN, "general")


def test_an_option_that_is_listed_as_required_is_asked_for(add):
    with pytest.raises(CommandError, match="token"):
        add(PlainChannel, "board=general")


def test_its_problems_fail_the_check(add):
    add(WithProblems, f"token={TOKEN}")
    with pytest.raises(CommandError, match="The board is closed"):
        run("account", "check", "forum")


def test_its_warnings_are_shown(add):
    add(WithWarnings, f"token={TOKEN}")
    assert "The token expires soon." in run("account", "check", "forum")
