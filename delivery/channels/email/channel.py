import heapq
import logging
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import datetime
from email import message_from_bytes
from email.message import EmailMessage
from typing import Any

from django.utils.translation import gettext as _

from delivery.channels.base import Adapter, Sighting
from delivery.channels.email import incoming
from delivery.channels.email.imap import Entry, Folders, signed_in
from delivery.channels.email.options import OPTIONS
from delivery.channels.email.reply import as_mail, as_post
from delivery.channels.email.servers import MailProvider
from delivery.channels.mail.reading import addresses, whole_text
from delivery.channels.mail.sending import connect, sign_in, submit
from delivery.channels.mailbox import Bounce, Letter, NewMail
from delivery.channels.options import HANDOFF_EMAIL
from delivery.channels.protocol import ChannelError, Identity, Outcome, Outgoing, Post, Sent, Traits
from delivery.channels.service import ServiceError

logger = logging.getLogger(__name__)

MAILS_AT_ONCE = 25
# These put a copy in the sent folder themselves, but too late for us to see it after the send.
HOSTS_THAT_FILE_SENT_MAIL = ("smtp.gmail.com", "smtp.office365.com", "smtp-mail.outlook.com")


class EmailChannel(Adapter):
    traits = Traits(title="Email", guide="channels/email.md", options=OPTIONS, mailbox=True)
    service_class = MailProvider
    service: MailProvider

    @property
    def own_address(self) -> str:
        return self.options["address"].lower()

    def identify(self) -> Identity:
        with self._folders():
            return Identity(self.own_address, self.own_address)

    def problems(self) -> list[str]:
        if self.options.get(HANDOFF_EMAIL.name, "").lower() == self.own_address:
            return [
                _("Handoffs must go to another address than this mailbox, or they come back as questions.")
            ]
        self.new_mail({}, since=datetime.now().astimezone())  # both folders can be read
        server = self.service.server("smtp_url")
        try:
            with connect(server, timeout=self.config.timeout) as smtp:
                sign_in(smtp, server)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "smtp_code", type(error).__name__)
            return [_("Could not sign in to the SMTP server (%(cause)s).") % {"cause": cause}]
        return []

    def warnings(self) -> list[str]:
        if self.options.get("form_has_consent", "").lower() == "yes" and not self.options.get("form_secret"):
            return [_("Without form_secret no mail is known to come from the form, so everyone is asked.")]
        return []

    def compose(self, message: Outgoing) -> Post:
        if not message.address.get("asker"):
            raise ChannelError(_("The asker's address is erased or unusable."))
        return as_post(message, self.own_address)

    def send(self, post: Post) -> Sent:
        try:
            server = self.service.server("smtp_url")
        except ChannelError as error:  # no mail has left
            is_final = isinstance(error, ServiceError) and error.outcome == Outcome.REFUSED
            return Sent(Outcome.REFUSED if is_final else Outcome.NOT_NOW, str(error))
        mail = as_mail(post, self.own_address, self.options.get("sender_name", ""))
        sent = submit(server, mail, timeout=self.config.timeout)
        if sent.outcome == Outcome.ACCEPTED and server.host not in HOSTS_THAT_FILE_SENT_MAIL:
            self._file_as_sent(post, mail)
        return sent

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        """A copy is in the sent folder only if the mail server took the mail."""
        message_id = post.payload["message_id"]
        with self._folders() as folders:
            copies = [folders.content(folders.sent, uid) for uid in folders.sent_copies(message_id)]
        for copy in map(message_from_bytes, copies):
            if addresses(copy, "From") == [self.own_address]:
                yield Sighting(message_id, self.same_text(post.text.strip(), whole_text(copy)))

    def new_mail(self, cursor: Mapping[str, Any], *, since: datetime) -> NewMail:
        inbox, following = self.options.get("folder") or "INBOX", dict(cursor)
        with self._folders() as folders:
            # The sent folder first, so that no staff reply is listed without its question.
            listed = {
                name: folders.after(name, cursor.get(name, ()), since) for name in (folders.sent, inbox)
            }
            waiting = list(
                heapq.merge(listed[inbox][1], listed[folders.sent][1], key=lambda entry: entry.received_at)
            )
            contents = {each: folders.content(each.folder, each.uid) for each in waiting[:MAILS_AT_ONCE]}
        items: list[Letter | Bounce] = []
        for entry, content in contents.items():
            items += self._parse(entry, content, is_sent=entry.folder != inbox)
            following[entry.folder] = [listed[entry.folder][0], entry.uid]
        return NewMail(
            items, following, has_more=len(waiting) > len(contents), renewed=self.service.renewed()
        )

    def _parse(self, entry: Entry, content: bytes, *, is_sent: bool) -> list[Letter | Bounce]:
        try:
            if is_sent:
                return incoming.sent(content, entry.received_at)
            return incoming.received(content, entry.received_at, self.options)
        except Exception:  # one malformed mail must not stop all that follow it
            logger.exception("Mail %s in %s cannot be read, and is left there", entry.uid, entry.folder)
            return []

    def _folders(self) -> AbstractContextManager[Folders]:
        server, sent_folder = self.service.server("imap_url"), self.options.get("sent_folder", "")
        return signed_in(server, sent_folder=sent_folder, timeout=self.config.timeout)

    def _file_as_sent(self, post: Post, mail: EmailMessage) -> None:
        """The copy shows staff what was sent, and stops a ledger restored from a backup sending it again."""
        try:
            with self._folders() as folders:
                if not folders.sent_copies(post.payload["message_id"]):
                    folders.file_as_sent(mail.as_bytes())
        except ChannelError as error:
            logger.warning("A mail was sent, but not put in the sent folder: %s", error)
