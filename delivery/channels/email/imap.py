"""One IMAP session. It marks nothing as read and moves nothing, so staff can share the mailbox."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _
from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError
from imapclient.imapclient import SENT

from delivery.channels.mail.sending import OUR_MARK, MailServer
from delivery.channels.protocol import ChannelError
from provenance.outbound import require_no_transaction

MAX_MAIL_BYTES = 1_000_000  # its text comes first, and attachments are not needed
DATES_AT_ONCE = 500


@dataclass(frozen=True)
class Entry:
    folder: str
    uid: int
    received_at: datetime


class Folders:
    def __init__(self, client: IMAPClient, sent_folder: str) -> None:
        self._client, self._selected = client, ""
        self.sent: str = sent_folder or client.find_special_folder(SENT)
        if not self.sent:  # a staff reply would go unnoticed
            raise ChannelError(_("The mailbox has no folder of sent mail. Create one, or set sent_folder."))

    def after(self, folder: str, position: Sequence[int], since: datetime) -> tuple[int, list[Entry]]:
        """The folder's UIDVALIDITY and its new mail. `position` is a UIDVALIDITY and the last UID read."""
        validity = self._select(folder)[b"UIDVALIDITY"]
        last = position[1] if position and position[0] == validity else 0
        day = (since - timedelta(days=1)).date()  # the server compares days, in its own time zone
        # "5:*" also means the last mail when its UID is below 5.
        uids = sorted(
            uid for uid in self._client.search(["UID", f"{last + 1}:*", "SINCE", day]) if uid > last
        )
        dates: dict[int, Any] = {}
        for start in range(0, len(uids), DATES_AT_ONCE):
            dates |= self._client.fetch(uids[start : start + DATES_AT_ONCE], ["INTERNALDATE"])
        entries = (
            Entry(folder, uid, dates[uid][b"INTERNALDATE"].astimezone(UTC)) for uid in uids if uid in dates
        )
        return validity, [entry for entry in entries if entry.received_at >= since]

    def content(self, folder: str, uid: int) -> bytes:
        """Empty if the mail has gone meanwhile."""
        if folder != self._selected:
            self._select(folder)
        fetched = self._client.fetch([uid], [f"BODY.PEEK[]<0.{MAX_MAIL_BYTES}>"]).get(uid, {})
        return fetched.get(b"BODY[]<0>") or fetched.get(b"BODY[]") or b""

    def sent_copies(self, message_id: str) -> list[int]:
        self._select(self.sent)
        return self._client.search(["OR", "HEADER", "Message-ID", message_id, "HEADER", OUR_MARK, message_id])

    def file_as_sent(self, content: bytes) -> None:
        self._client.append(self.sent, content, [SEEN])

    def _select(self, folder: str) -> dict[bytes, Any]:
        self._selected = folder
        return self._client.select_folder(folder, readonly=True)


@contextmanager
def signed_in(server: MailServer, *, sent_folder: str, timeout: float) -> Iterator[Folders]:
    """Raises `ChannelError` for whatever goes wrong during the session."""
    require_no_transaction()
    context, client = ssl.create_default_context(), None
    try:
        client = IMAPClient(
            server.host, server.port, ssl=server.security == "tls", ssl_context=context, timeout=timeout
        )
        client.normalise_times = False
        if server.security == "starttls":
            client.starttls(context)
        if server.token:
            client.oauth2_login(server.user, server.token)
        elif (server.user + server.password).isascii():
            client.login(server.user, server.password)
        else:
            client.plain_login(server.user, server.password)
        yield Folders(client, sent_folder)
        with suppress(IMAPClientError, OSError):
            client.logout()
    except LoginError:
        raise ChannelError(_("The IMAP server refused the login.")) from None
    except ssl.SSLCertVerificationError as error:
        raise ChannelError(f"IMAP: {error.verify_message}") from None
    except IMAPClientError as error:
        raise ChannelError(f"IMAP: {str(error)[:300]}") from None
    except (OSError, UnicodeError) as error:
        raise ChannelError(f"IMAP: the connection failed ({type(error).__name__})") from None
    finally:
        if client:
            with suppress(OSError):
                client.shutdown()
