"""What a mail's writer newly said, and whether a person wrote it at all. Any `email` policy will do."""

import re
from collections.abc import Iterator
from email.message import Message
from email.utils import getaddresses
from enum import StrEnum

from delivery.channels.mail.decoding import header, raw_headers, text_of
from delivery.channels.mail.quoting import without_history, without_signature
from provenance.text.courtesy import without_salutation

_SUBJECT_PREFIX = re.compile(r"(?:(?:re|aw|sv|返信)(?:\[\d+\])?\s*[:：]\s*)+", re.IGNORECASE)
_NOBODY_READS = re.compile(r"(?:.*[-_.+])?(?:no|do[-_.]?not)[-_.]?reply(?:[-_.+].*)?@.*")
_DIGITAL_SIGNATURES = (
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
    "application/pgp-signature",
)
LARGEST_LOGO = 20_000  # bytes; a larger picture in the text is more likely a screenshot


class Origin(StrEnum):
    PERSON = "person"
    BOUNCE = "bounce"
    LIST = "list"
    AUTO_REPLY = "auto_reply"  # such as an out-of-office reply or a read receipt
    AUTOMATIC = "automatic"  # such as a notification, or what a contact form sends


def origin_of(message: Message) -> Origin:
    """By RFC 3834, 3464 and 2369, and by the headers that mail programs use instead of them."""
    sender = next(iter(addresses(message, "From")), "")
    is_report = message.get_content_type() == "multipart/report"
    if (
        (is_report and "delivery-status" in str(message.get_param("report-type")).lower())
        or sender.partition("@")[0] in ("mailer-daemon", "postmaster")
        or "X-Failed-Recipients" in message
    ):
        return Origin.BOUNCE
    precedence = header(message, "Precedence").lower()
    submitted = header(message, "Auto-Submitted").lower()
    is_automatic = not re.match(r"no\b|$", submitted)
    if (
        is_report
        or submitted.startswith("auto-replied")
        or (is_automatic and "In-Reply-To" in message)
        or precedence == "auto_reply"
        or any(name in message for name in ("X-Autoreply", "X-Autorespond"))
    ):
        return Origin.AUTO_REPLY
    if precedence == "list" or any(name in message for name in ("List-Id", "List-Post", "List-Unsubscribe")):
        return Origin.LIST
    if (
        is_automatic
        or precedence in ("bulk", "junk")
        or re.search(r"\b(?:all|autoreply)\b", header(message, "X-Auto-Response-Suppress").lower())
        or header(message, "Return-Path") == "<>"
        or _NOBODY_READS.fullmatch(sender)
    ):
        return Origin.AUTOMATIC
    return Origin.PERSON


def addresses(message: Message, name: str) -> list[str]:
    """The addresses in a header, in lower case and without display names."""
    return [address.lower() for _name, address in getaddresses(raw_headers(message, name)) if "@" in address]


def message_ids(message: Message, *names: str) -> list[str]:
    """The Message-IDs in these headers, in order and with their angle brackets."""
    values = " ".join(value for name in names for value in raw_headers(message, name))
    return list(dict.fromkeys(re.findall(r"<[!-;=?-~]{1,900}>", values)))


def subject_of(message: Message) -> str:
    """The subject without a leading "Re:"."""
    subject = header(message, "Subject")
    return subject[prefix.end() :] if (prefix := _SUBJECT_PREFIX.match(subject)) else subject


def is_reply(message: Message) -> bool:
    has_prefix = _SUBJECT_PREFIX.match(header(message, "Subject"))
    return bool(has_prefix or message_ids(message, "In-Reply-To", "References"))


def whole_text(message: Message) -> str:
    """The plain text, or else the HTML as text."""
    parts = [part for part in _parts(message) if _is_body(part)]
    for subtype in ("plain", "html"):
        if text := "\n".join(
            text_of(part) for part in parts if part.get_content_subtype() == subtype
        ).strip():
            return text
    return ""


def unquoted_text(message: Message) -> str:
    """All that the writer added, with their signature."""
    return without_history(whole_text(message), is_reply=is_reply(message))


def new_text(message: Message) -> str:
    """What the writer newly said: without salutation, quoted history and signature."""
    text = without_signature(unquoted_text(message), header(message, "From").rpartition("<")[0])
    return without_salutation(text)


def has_attachment(message: Message) -> bool:
    """A digital signature does not count, and nor does a small inline picture such as a logo."""
    return any(
        not (_is_body(part) or part.get_content_type() in _DIGITAL_SIGNATURES or _is_logo(part))
        for part in _parts(message)
    )


def _parts(message: Message) -> Iterator[Message]:
    """Unlike `walk`, it stays out of attached mails."""
    if message.get_content_maintype() == "multipart" and message.is_multipart():
        for part in message.get_payload():
            if isinstance(part, Message):
                yield from _parts(part)
    else:
        yield message


def _is_body(part: Message) -> bool:
    is_file = part.get_content_disposition() == "attachment" or part.get_filename()
    return part.get_content_type() in ("text/plain", "text/html") and not is_file


def _is_logo(part: Message) -> bool:
    is_inline = "Content-ID" in part and part.get_content_disposition() != "attachment"
    is_picture = part.get_content_maintype() == "image"
    return is_inline and is_picture and len(part.get_payload(decode=True) or b"") <= LARGEST_LOGO
