"""A mail provider on loopback: Dovecot for IMAP, and an SMTP server that meets the shared faults."""

import asyncio
import base64
import os
import ssl
import tempfile
import uuid
from contextlib import contextmanager
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from unittest import mock

import trustme
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import RESET
from tests.fakes.smtp import Postmaster
from tests.processes import Dovecot

SUPPORT, AOI = "support@example.com", "aoi@example.org"
FORM = {"form_secret": "0123456789abcdefXYZ", "form_has_consent": "yes"}
FROM_THE_FORM = {"X-Counterfoil-Form": FORM["form_secret"]}


@contextmanager
def dovecot():
    """Inside the block, this process and its children trust the server's certificate."""
    authority = trustme.CA()
    with tempfile.TemporaryDirectory(prefix="counterfoil-mail-") as folder:
        trusted, certificate = Path(folder, "authority.pem"), Path(folder, "server.pem")
        authority.cert_pem.write_to_path(trusted)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
        with mock.patch.dict(os.environ, SSL_CERT_FILE=str(trusted)), Dovecot(folder, certificate) as server:
            server.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            server.tls.load_cert_chain(certificate)
            yield server


@contextmanager
def filing_provider():
    with dovecot() as server, FakeMail(server, files_sent_mail=True) as provider:
        yield provider


class FakeMail(Faults, Postmaster):
    """One new mailbox. `posts` are the mails that SMTP has taken."""

    def __init__(self, imap, *, files_sent_mail=False):
        self.imap, self.user, self.files_sent_mail = imap, uuid.uuid4().hex, files_sent_mail
        self.requests, self.posts, self._sent_is_away = [], [], False
        super().__init__(
            tls_context=imap.tls, require_starttls=True, auth_required=True, authenticator=self._check
        )
        self.options = {
            "address": SUPPORT,
            "user": self.user,
            "password": Dovecot.PASSWORD,
            "imap_url": f"imaps://127.0.0.1:{imap.port}",
            "smtp_url": self.url,
        }
        self.url = ""  # no base URL
        with self.client() as client:
            client.create_folder("Sent")

    def client(self):
        client = IMAPClient("127.0.0.1", self.imap.port, ssl_context=ssl.create_default_context())
        client.login(self.user, Dovecot.PASSWORD)
        return client

    def put(self, mail, folder="INBOX", at=None):
        with self.client() as client:
            client.append(folder, mail if isinstance(mail, bytes) else mail.as_bytes(), msg_time=at)
        return mail

    def write(self, text, *, folder="INBOX", at=None, **details):
        return self.put(letter(text, **details), folder, at)

    def count(self, folder, *criteria):
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            return len(client.search(list(criteria) or "ALL"))

    @property
    def reads_fail(self):
        return self._sent_is_away

    @reads_fail.setter
    def reads_fail(self, fails):
        if fails != self._sent_is_away:
            with self.client() as client:
                client.rename_folder(*(("Sent", "Away") if fails else ("Away", "Sent")))
        self._sent_is_away = fails

    def rate_limited(self):
        return "451 4.7.1 Try again later"

    def refused(self):
        return "554 5.7.1 Refused"

    def _check(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password.decode() == Dovecot.PASSWORD, handled=False)

    async def auth_XOAUTH2(self, server, arguments):
        expected = f"user={self.user}\1auth=Bearer {Dovecot.TOKEN}\1\1"
        return AuthResult(success=base64.b64decode(arguments[1]).decode() == expected, handled=False)

    async def handle_DATA(self, server, session, envelope):
        def store():
            if self.files_sent_mail:
                self.put(envelope.content, "Sent")
            self.posts.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

        self.requests.append(envelope)
        reply = await asyncio.to_thread(self.take_post, envelope, store)
        if isinstance(reply, str):
            return reply
        if reply is RESET or reply.status != 200:
            server.transport.abort()
        return "what is this"


def letter(text, *, sender=AOI, to=SUPPORT, subject="Groups", answering=None, headers=()):
    """As a mail program writes it. A reply quotes the whole of what it is `answering`."""
    mail = EmailMessage(policy.SMTP.clone(max_line_length=998))
    mail["From"], mail["To"], mail["Message-ID"] = sender, to, f"<{uuid.uuid4().hex}@example.org>"
    mail["Subject"] = f"Re: {subject}" if answering else subject
    if answering:
        mail["In-Reply-To"] = answering["Message-ID"]
        mail["References"] = f"{answering.get('References', '')} {answering['Message-ID']}".strip()
        earlier = "".join(f"\n> {line}" for line in answering.get_body("plain").get_content().splitlines())
        text = f"{text}\n\nOn Tue, Jan 5, 2027 at 9:00 AM {answering['From']} wrote:{earlier}"
    mail.set_content(text)
    for name, value in dict(headers).items():
        del mail[name]
        if value:
            mail[name] = value
    return mail


def bounce(mail, action="failed"):
    return (
        "From: MAILER-DAEMON@example.org\nSubject: Undelivered\n"
        'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        f"--b\nContent-Type: message/delivery-status\n\nAction: {action}\nStatus: 5.1.1\n\n"
        f"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: {mail['Message-ID']}\n\n--b--\n"
    ).encode()
