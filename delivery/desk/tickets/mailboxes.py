"""A support mailbox in an mbox file. Each thread that a customer began is a ticket."""

import mailbox
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

from delivery.channels.mail import reading
from delivery.channels.mail.decoding import header
from delivery.desk.tickets.wording import PastTicket


@dataclass(frozen=True)
class _Mail:
    ids: list[str]  # its own, and those that it follows
    sent: float
    sender: str
    answer_to: str  # a contact form's mail names the customer here
    names: dict[str, str]  # by address
    recipients: list[str]
    subject: str
    text: str
    is_reply: bool
    is_by_a_person: bool


def tickets_in_mailbox(path: Path) -> Iterator[PastTicket | None]:
    """None for a thread that is left out."""
    with closing(mailbox.mbox(path, create=False)) as box:
        mails = sorted((_read(each) for each in box if not _is_discarded(each)), key=lambda mail: mail.sent)
    # The mailbox's own address is the one that is written to, and that replies.
    seen = Counter(each for mail in mails for each in ([mail.sender] if mail.is_reply else mail.recipients))
    own = max(seen, key=seen.__getitem__, default="")
    return (_ticket(thread, own) for thread in _threads(mails))


def _is_discarded(message: Message) -> bool:
    return bool({"Spam", "Draft", "Drafts"} & set(header(message, "X-Gmail-Labels").split(",")))


def _read(message: Message) -> _Mail:
    date = parsedate_tz(header(message, "Date"))
    sender = next(iter(reading.addresses(message, "From")), "")
    return _Mail(
        ids=reading.message_ids(message, "Message-ID", "In-Reply-To", "References"),
        sent=mktime_tz(date) if date and 1970 <= date[0] <= 9999 else float("inf"),
        sender=sender,
        answer_to=next(iter(reading.addresses(message, "Reply-To")), sender),
        names=_names(message),
        recipients=[*reading.addresses(message, "To"), *reading.addresses(message, "Cc")],
        subject=reading.subject_of(message),
        text=reading.new_text(message),
        is_reply=reading.is_reply(message),
        is_by_a_person=reading.origin_of(message) == reading.Origin.PERSON,
    )


def _names(message: Message) -> dict[str, str]:
    names = {}
    for each in ("To", "From", "Reply-To"):
        name = header(message, each).rpartition("<")[0].strip(' "')
        if name and len(addresses := reading.addresses(message, each)) == 1:
            names[addresses[0]] = name
    return names


def _threads(mails: list[_Mail]) -> list[list[_Mail]]:
    """First mails are placed first, since a sender's clock may be wrong."""
    threads: dict[int, list[_Mail]] = defaultdict(list)
    thread_of: dict[str, int] = {}
    for number, mail in enumerate(sorted(mails, key=lambda mail: mail.is_reply)):
        thread = next((thread_of[each] for each in mail.ids if each in thread_of), number)
        thread_of |= dict.fromkeys(mail.ids, thread)
        threads[thread].append(mail)
    return list(threads.values())


def _ticket(thread: list[_Mail], own: str) -> PastTicket | None:
    def is_ours(address: str) -> bool:
        return address.partition("@")[2] == own.partition("@")[2]

    first, *later = thread
    asker = first.sender if first.answer_to == own else first.answer_to
    # Mail among colleagues does not go to the asker, and is no reply.
    replies = [
        mail
        for mail in later
        if mail.is_by_a_person and is_ours(mail.sender) and mail.sender != asker and asker in mail.recipients
    ]
    we_began = asker == own or (is_ours(asker) and own not in first.recipients)
    if we_began or not (first.is_by_a_person or replies):
        return None
    texts = list(dict.fromkeys(mail.text for mail in replies))
    names = {address: name for mail in reversed(thread) for address, name in mail.names.items()}
    # The mailbox's own name is often the product's.
    agents = [names.get(mail.sender, "") for mail in replies if mail.sender != own]
    return PastTicket(asker, names.get(asker, ""), first.subject, first.text, texts, agents)
