import socket
import ssl
from base64 import b64decode
from dataclasses import replace

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from delivery.channels.protocol import ChannelConfig, Outcome
from delivery.channels.testing.contract import staff_message
from delivery.models import Account, Attempt
from provenance.runtime.jobs import drain
from tests.delivery.accounts import change_account
from tests.delivery.channels.adapters import adapter_of
from tests.delivery.desk.staff import asked
from tests.fakes.smtp import HANG_UP, SILENCE, Postmaster

TEXT = "Hello\n.\n..two\nFrom here\n"  # in ASCII, so that no encoding hides the dots


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


class Guarded(Postmaster):
    """It takes the password or the token "right"."""

    def __init__(self, authority, scheme="smtp"):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        super().__init__(
            **{"ssl_context" if scheme == "smtps" else "tls_context": context},
            auth_require_tls=False,
            authenticator=lambda *call: AuthResult(success=call[-1].password == b"right", handled=False),
        )
        self.url = f"{scheme}://127.0.0.1:{self.port}"

    async def auth_XOAUTH2(self, server, arguments):
        if b64decode(arguments[1]) == b"user=bot\1auth=Bearer right\1\1":
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False)


def send(postmaster, timeout=20, to="help@example.com", text=TEXT, **login):
    """Through the email adapter. Its IMAP server is down, so no copy is filed."""
    with socket.socket() as imap:
        imap.bind(("127.0.0.1", 0))
        servers = {"smtp_url": postmaster.url, "imap_url": f"imaps://127.0.0.1:{imap.getsockname()[1]}"}
        options = {"address": "bot@example.com", "user": "bot", **servers, **(login or {"password": "right"})}
        channel = adapter_of("email")(ChannelConfig(options, timeout=timeout))
        return channel.send(replace(channel.compose(staff_message({"asker": to})), text=text))


@pytest.mark.parametrize(
    ("faults", "outcome", "copies"),
    [
        ({}, Outcome.ACCEPTED, 1),
        ({"RCPT": "451 Later"}, Outcome.NOT_NOW, 0),
        ({"RCPT": "550 No help@example.com here"}, Outcome.REFUSED, 0),
        ({"RCPT": HANG_UP}, Outcome.NOT_NOW, 0),
        ({"RCPT": SILENCE}, Outcome.NOT_NOW, 0),
        ({"DATA": "451 Later"}, Outcome.NOT_NOW, 0),
        ({"DATA": "554 No"}, Outcome.REFUSED, 0),
        ({"DATA": "What?"}, Outcome.UNKNOWN, 0),
        ({"DATA": HANG_UP}, Outcome.UNKNOWN, 1),
        ({"DATA": SILENCE}, Outcome.UNKNOWN, 1),
    ],
)
def test_only_a_loss_after_the_final_dot_is_unknown(authority, faults, outcome, copies):
    with Guarded(authority) as postmaster:
        postmaster.faults.update(faults)
        sent = send(postmaster, timeout=2 if SILENCE in faults.values() else 20)
    assert sent.outcome == outcome
    assert "@" not in sent.detail
    assert [message.get_body("plain").get_content() for message in postmaster] == [TEXT] * copies


def test_japanese_arrives_whole(authority):
    with Guarded(authority) as postmaster:
        send(postmaster, text="こんにちは\n.\n..two\n")
    assert postmaster[0].get_body("plain").get_content().splitlines() == ["こんにちは", ".", "..two"]


def test_a_ticket_in_japanese_goes_as_eight_bit_text(pages, settings):
    with Postmaster() as postmaster:
        settings.COUNTERFOIL_EMAIL_URL = postmaster.url
        change_account(Account.web(), handoff_email="help@example.com")
        asked("おすすめのピザは何ですか？", contact_email="aoi@example.net")
        Attempt.objects.exclude(due_at=None).update(due_at=timezone.now())
        drain()
    assert "おすすめのピザは何ですか？" in postmaster[0].get_content()
    assert "BODY=8BITMIME" in postmaster.envelopes[0].mail_options


def test_one_refused_recipient_does_not_stop_the_others(authority):
    with Guarded(authority) as postmaster:
        postmaster.faults["RCPT"] = "550 No"
        assert send(postmaster, to="gone@example.com, here@example.com").outcome == Outcome.ACCEPTED
    assert postmaster.envelopes[0].rcpt_tos == ["here@example.com"]


@pytest.mark.parametrize("scheme", ["smtps", "smtp"])
@pytest.mark.parametrize("secret", ["password", "access_token"])
def test_it_signs_in_only_to_a_server_that_it_has_verified(authority, scheme, secret):
    with Guarded(trustme.CA(), scheme) as stranger, Guarded(authority, scheme) as postmaster:
        assert "SSLCertVerificationError" in send(stranger, **{secret: "right"}).detail
        assert send(postmaster, **{secret: "wrong"}).detail == "SMTP 535"
        assert send(postmaster, **{secret: "right"}).outcome == Outcome.ACCEPTED
    assert (len(stranger), len(postmaster)) == (0, 1)


def test_nothing_goes_in_the_clear_where_starttls_is_not_offered():
    with Postmaster() as postmaster:
        assert send(postmaster).outcome == Outcome.NOT_NOW
    assert not postmaster
