import ssl
from base64 import b64decode
from email.message import EmailMessage

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from delivery.channels.mail.sending import MailServer, submit
from delivery.channels.protocol import Outcome
from tests.fakes.smtp import HANG_UP, SILENCE, Postmaster

TEXT = "こんにちは\n.\n..two\nFrom here\n"


def send(postmaster, security="none", timeout=20, to="help@example.com", **login):
    message = EmailMessage()
    message["From"], message["To"] = "Bot <bot@example.com>", to
    message.set_content(TEXT)
    return submit(MailServer("127.0.0.1", postmaster.port, security, **login), message, timeout=timeout)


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
def test_only_a_loss_after_the_final_dot_is_unknown(faults, outcome, copies):
    with Postmaster() as postmaster:
        postmaster.faults.update(faults)
        sent = send(postmaster, timeout=2 if SILENCE in faults.values() else 20)
    assert sent.outcome == outcome
    assert "@" not in sent.detail
    assert [message.get_content() for message in postmaster] == [TEXT] * copies


def test_one_refused_recipient_does_not_stop_the_others():
    with Postmaster() as postmaster:
        postmaster.faults["RCPT"] = "550 No"
        assert send(postmaster, to="gone@example.com, here@example.com").outcome == Outcome.ACCEPTED
    assert postmaster.envelopes[0].rcpt_tos == ["here@example.com"]


class Guarded(Postmaster):
    async def auth_XOAUTH2(self, server, arguments):
        if b64decode(arguments[1]) == b"user=bot\1auth=Bearer right\1\1":
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False)


@pytest.mark.parametrize("security", ["tls", "starttls"])
@pytest.mark.parametrize("secret", ["password", "token"])
def test_it_signs_in_only_to_a_server_that_it_has_verified(security, secret, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Guarded(
        **{"ssl_context" if security == "tls" else "tls_context": context},
        auth_require_tls=False,
        authenticator=lambda *call: AuthResult(success=call[-1].password == b"right", handled=False),
    ) as postmaster:
        assert (
            "SSLCertVerificationError" in send(postmaster, security, user="bot", **{secret: "right"}).detail
        )
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert send(postmaster, security, user="bot", **{secret: "wrong"}).detail == "SMTP 535"
        assert send(postmaster, security, user="bot", **{secret: "right"}).outcome == Outcome.ACCEPTED
    assert len(postmaster) == 1


def test_nothing_goes_in_the_clear_where_starttls_is_not_offered():
    with Postmaster() as postmaster:
        assert send(postmaster, "starttls").outcome == Outcome.NOT_NOW
    assert not postmaster
