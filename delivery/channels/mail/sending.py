"""One SMTP submission: one try, a total deadline, and an outcome that the ledger can record."""

import smtplib
import socket
import ssl
import threading
from base64 import b64encode
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from email.generator import BytesGenerator
from email.message import Message
from email.utils import getaddresses
from io import BytesIO
from typing import Literal

from django.conf import settings
from django.core.mail import DNS_NAME
from environ import Env

from delivery.channels.protocol import Outcome, Sent
from provenance.outbound import require_no_transaction

Security = Literal["tls", "starttls", "none"]
OUR_MARK = "X-Counterfoil-Id"  # repeats the Message-ID, which some servers replace


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int = 0  # 465 with "tls", and otherwise 25
    security: Security = "starttls"
    user: str = ""
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)  # an OAuth access token, used in the password's place


def submit(server: MailServer, message: Message, *, timeout: float) -> Sent:
    """Sends from the message's From to its To. The server's words are dropped: they can quote an address.

    If only some recipients were accepted, `service_reply` names the others.
    """
    require_no_transaction()
    submission = _Submission(server, timeout)
    # Socket timeouts bound neither a name lookup nor a reply that trickles in; waiting on a thread does.
    threading.Thread(target=submission.run, args=[message], name="mail", daemon=True).start()
    try:
        return submission.outcome.result(timeout)
    except TimeoutError:
        return submission.cut(f"no reply within {timeout:g} s")


def submit_by_own_server(message: Message) -> Sent:
    """Through the server that `COUNTERFOIL_EMAIL_URL` names."""
    if not settings.COUNTERFOIL_EMAIL_URL:
        return Sent(Outcome.REFUSED, "COUNTERFOIL_EMAIL_URL is not set")
    url = Env.email_url_config(settings.COUNTERFOIL_EMAIL_URL)
    server = MailServer(
        url["EMAIL_HOST"],
        url["EMAIL_PORT"] or 0,
        "tls" if url.get("EMAIL_USE_SSL") else "starttls" if url.get("EMAIL_USE_TLS") else "none",
        url["EMAIL_HOST_USER"] or "",
        url["EMAIL_HOST_PASSWORD"] or "",
    )
    message[OUR_MARK] = message["Message-ID"]  # so that a mailbox of ours ignores it
    return submit(server, message, timeout=settings.COUNTERFOIL_SEND_TIMEOUT)


def connect(server: MailServer, *, timeout: float) -> smtplib.SMTP:
    """A connection that has not yet signed in. With implicit TLS, the certificate has been verified."""
    name = str(DNS_NAME)
    if server.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(server.host, server.port, name, timeout=timeout, context=context)
    return smtplib.SMTP(server.host, server.port, name, timeout=timeout)


def sign_in(smtp: smtplib.SMTP, server: MailServer) -> None:
    if server.security == "starttls":
        smtp.starttls(context=ssl.create_default_context())  # raises where the server does not offer it
    smtp.ehlo_or_helo_if_needed()
    if server.token:
        proof = f"user={server.user}\1auth=Bearer {server.token}\1\1"
        # A challenge explains a refusal, and an empty line fetches its code.
        smtp.auth("XOAUTH2", lambda challenge=None: proof if challenge is None else "")
    elif not (server.user + server.password).isascii():  # RFC 4616 allows UTF-8, and smtplib does not
        proof = b64encode(f"\0{server.user}\0{server.password}".encode()).decode()
        _expect(235, smtp.docmd("AUTH", f"PLAIN {proof}"))
    elif server.user and server.password:
        smtp.login(server.user, server.password)


class _Submission:
    """One SMTP exchange. The thread that cuts it off learns whether the mail can already have been sent."""

    def __init__(self, server: MailServer, timeout: float) -> None:
        self.outcome = Future[Sent]()
        self._server, self._timeout = server, timeout
        self._lock = threading.Lock()
        self._smtp: smtplib.SMTP | None = None
        self._is_cut = self._may_have_gone = False

    def run(self, message: Message) -> None:
        try:
            missed = self._exchange(message)
            sent = Sent(Outcome.ACCEPTED, "SMTP 250", message.get("Message-ID", ""), missed, is_verified=True)
        except smtplib.SMTPResponseException as error:
            sent = self._declined(error.smtp_code)
        except OSError as error:
            sent = self._broken(f"the connection failed ({type(error).__name__})")
        except Exception as error:  # such as an address that SMTP cannot carry
            sent = Sent(Outcome.UNKNOWN if self._may_have_gone else Outcome.REFUSED, type(error).__name__)
        self.outcome.set_result(sent)
        if self._smtp:
            with suppress(OSError), self._smtp:
                pass  # leaving the block sends QUIT, and a failure there changes nothing

    def cut(self, detail: str) -> Sent:
        with self._lock:
            self._is_cut = True
        if line := self._smtp and self._smtp.sock:
            with suppress(OSError):
                socket.socket.shutdown(line, socket.SHUT_RDWR)  # a TLS socket's own would drop the encryption
        return self._broken(detail)

    def _exchange(self, message: Message) -> str:
        content = _on_the_wire(message)
        (sender,), recipients = _addresses(message, "From"), _addresses(message, "To")
        smtp = self._smtp = connect(self._server, timeout=self._timeout)
        self._stop_if_cut()
        sign_in(smtp, self._server)
        is_8bit = not content.isascii() and smtp.has_extn("8bitmime")
        _expect(250, smtp.mail(sender, ["BODY=8BITMIME"] if is_8bit else []))
        replies = {recipient: smtp.rcpt(recipient) for recipient in recipients}
        # The lowest code wins: one accepted recipient is enough, and a "not now" outranks a refusal.
        code, words = min(replies.values())
        _expect(251 if code == 251 else 250, (code, words))
        _expect(354, smtp.docmd("DATA"))
        smtp.send(content)
        self._stop_if_cut(before_final_dot=True)
        _expect(250, smtp.docmd("."))
        return ", ".join(f"{to} (SMTP {reply[0]})" for to, reply in replies.items() if reply[0] >= 300)

    def _stop_if_cut(self, *, before_final_dot: bool = False) -> None:
        with self._lock:
            if self._is_cut:
                raise TimeoutError
            self._may_have_gone = before_final_dot

    def _declined(self, code: int) -> Sent:
        if not 400 <= code < 600:
            return self._broken("the reply was not SMTP")
        return Sent(Outcome.NOT_NOW if code < 500 else Outcome.REFUSED, f"SMTP {code}")

    def _broken(self, detail: str) -> Sent:
        return Sent(Outcome.UNKNOWN if self._may_have_gone else Outcome.NOT_NOW, detail)


def _expect(code: int, reply: tuple[int, bytes]) -> None:
    if reply[0] != code:
        raise smtplib.SMTPResponseException(*reply)


def _addresses(message: Message, header: str) -> list[str]:
    return [address for _name, address in getaddresses(message.get_all(header, []))]


def _on_the_wire(message: Message) -> bytes:
    """Every line ends in CRLF and none is a lone dot, so no text can end the message early."""
    flat = BytesIO()
    BytesGenerator(flat, mangle_from_=False).flatten(message)
    lines = flat.getvalue().splitlines()
    return b"".join((b"." + line if line.startswith(b".") else line) + b"\r\n" for line in lines)
