"""What a stored mail means: a question, a staff reply, a bounce, or nothing that may be answered."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from email.message import Message
from email.parser import BytesParser
from hashlib import sha256

from delivery.channels.chat import ATTACHMENT, Choices, Role
from delivery.channels.email.imap import MAX_MAIL_BYTES
from delivery.channels.mail import reading
from delivery.channels.mail.decoding import header, raw_headers
from delivery.channels.mail.reading import Origin, addresses, message_ids
from delivery.channels.mail.sending import OUR_MARK
from delivery.channels.mailbox import Bounce, Letter
from delivery.channels.options import MAIL_ADDRESS
from provenance.text.characters import fold

FORM_HEADER = "X-Counterfoil-Form"
MAX_REFERENCES = 20
LONGEST_SUBJECT, LONGEST_ADDRESS = 200, 254
UNREADABLE = "…"  # stands for a mail without any text

_AI = r"(?<![a-z])ai(?![a-z])"
# Looked for anywhere, since a mail is seldom one phrase. A false match only calls a person.
_REFUSES_AI = re.compile(
    rf"(?:\b(?:no|stop|without)|(?:not|n['’]t|never) (?:use|want|let|allow)(?: \w+)?)[ -]{_AI}"
    rf"|{_AI}(?:による回答|の回答|の利用)?[はをでに]{{0,2}}(?:停止|不要|禁止|なし|使わな|[使利]用しな|希望し[なま][いせ])"
)


def received(content: bytes, at: datetime, options: Mapping[str, str]) -> list[Letter | Bounce]:
    mail = _parsed(content)
    origin, own = reading.origin_of(mail), options["address"].lower()
    if origin == Origin.BOUNCE:
        return [*_bounce(content)]
    is_form = _is_from_the_form(mail, options.get("form_secret", ""))
    senders, recipients = addresses(mail, "From"), [*addresses(mail, "To"), *addresses(mail, "Cc")]
    if OUR_MARK in mail or (origin == Origin.AUTO_REPLY and not is_form):
        return []
    # Forms and groups put their own address in From. What they relay gets no automatic mail unless it has
    # the form's secret, or a stranger's Reply-To would have us write to anyone that they like.
    is_relayed = origin == Origin.AUTOMATIC or own in senders
    if is_form or is_relayed or (origin == Origin.LIST and set(senders) & set(recipients)):
        senders = addresses(mail, "Reply-To") or senders
    asker = senders[0] if senders else ""
    if asker == own or len(asker) > LONGEST_ADDRESS or not re.fullmatch(MAIL_ADDRESS, asker):
        asker = ""
    letter = _letter(mail, content, asker, Role.PERSON, at)
    subject = "" if reading.is_reply(mail) and not is_form else reading.subject_of(mail)
    text = letter.text if subject in letter.text else f"{subject}\n{letter.text}".strip()
    was_asked = is_form and options.get("form_has_consent", "").lower() == "yes"
    letter = replace(
        letter,
        text=text or reading.whole_text(mail) or reading.subject_of(mail) or UNREADABLE,
        choices=Choices(ai_consent=_consent(f"{subject}\n{reading.unquoted_text(mail)}", was_asked)),
        is_doubtful=not (text and asker),
    )
    if is_form:  # anyone can type an address in a form, so it joins no thread
        return [replace(letter, references=())]
    if is_relayed or origin == Origin.LIST:
        return [replace(letter, references=(), is_indirect=True)]
    if len(senders) > 1 or _failed_dmarc(mail):  # it joins no thread, and no mail can follow it into one
        return [
            replace(letter, references=(), message_id=f"unconfirmed {letter.message_id}", is_doubtful=True)
        ]
    return [letter]


def sent(content: bytes, at: datetime) -> list[Letter | Bounce]:
    """Staff replies are known by being in the sent folder, because anyone can put our address in From."""
    mail = _parsed(content)
    if OUR_MARK in mail or reading.origin_of(mail) != Origin.PERSON:
        return []
    recipients = dict.fromkeys([*addresses(mail, "To"), *addresses(mail, "Cc")])
    letters = (_letter(mail, content, recipient, Role.STAFF, at) for recipient in recipients)
    return [replace(letter, text=letter.text or reading.subject_of(mail) or UNREADABLE) for letter in letters]


def _parsed(content: bytes) -> Message:
    try:
        return BytesParser().parsebytes(content)
    except RecursionError:  # its body then counts as a file
        return BytesParser().parsebytes(content, headersonly=True)


def _letter(mail: Message, content: bytes, asker: str, role: Role, at: datetime) -> Letter:
    own_id = message_ids(mail, "Message-ID")[:1]
    earlier = message_ids(mail, "References", "In-Reply-To")
    del earlier[1:-MAX_REFERENCES]
    has_attachment = len(content) >= MAX_MAIL_BYTES or reading.has_attachment(mail)
    return Letter(
        asker=asker,
        message_id=own_id[0] if own_id else sha256(content).hexdigest(),
        references=tuple(reversed(earlier)),
        role=role,
        received_at=at,
        text=f"{reading.new_text(mail)}\n{ATTACHMENT if has_attachment else ''}".strip(),
        address={"subject": reading.subject_of(mail)[:LONGEST_SUBJECT], "references": [*earlier, *own_id]},
        choices=Choices(),
        has_attachment=has_attachment,
    )


def _consent(text: str, was_asked: bool) -> bool | None:
    """A refusal can take any words, so whoever mentions AI is asked, whatever the form says."""
    words = fold(text)
    if _REFUSES_AI.search(words):
        return False
    return True if was_asked and not re.search(_AI, words) else None


def _failed_dmarc(mail: Message) -> bool:
    """The header is believed whoever wrote it, because a forged failure only calls a person."""
    return any("dmarc=fail" in each.lower() for each in raw_headers(mail, "Authentication-Results"))


def _is_from_the_form(mail: Message, secret: str) -> bool:
    """The form sends its secret in a header or, if it cannot set one, writes to support+SECRET@."""
    tags = (address.partition("@")[0].partition("+")[2] for address in addresses(mail, "To"))
    shown = [header(mail, FORM_HEADER).lower(), *tags]
    return bool(secret) and any(hmac.compare_digest(each.encode(), secret.lower().encode()) for each in shown)


def _bounce(content: bytes) -> list[Bounce]:
    """Servers attach the returned mail or paste it in, so its id is looked for everywhere."""
    text = content.decode("ascii", "replace")
    actions = {action.lower() for action in re.findall(r"(?mi)^Action: *(\w+)", text)}
    if actions and "failed" not in actions:  # the server is still trying
        return []
    ids = re.findall(rf"(?mi)^(?:Message-ID|In-Reply-To|{OUR_MARK}):\s*(<[!-;=?-~]+>)", text)
    status = re.search(r"(?mi)^Status: *(\d\.\d{1,3}\.\d{1,3})", text)
    return [Bounce(tuple(ids[:MAX_REFERENCES]), status[1] if status else "")]
