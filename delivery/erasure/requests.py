"""The rows that a request for erasure names: a message, a page or a person. Empty when nothing matches."""

import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import UUID

from django.db.models import Model, Q, QuerySet, Value
from django.db.models.functions import Lower
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from delivery.chat.transcript import CONTEXT_MESSAGES
from delivery.erasure.erasers import erase_attempts, erase_conversations
from delivery.erasure.mentions import erase_mentions, mentions_of
from delivery.erasure.tickets import erase_tickets
from delivery.models import Account, Conversation, Message, Ticket
from provenance.addresses import canonical_url, parse_url
from provenance.erasure import erase_sources, with_copies
from provenance.erasure_queue import Eraser
from provenance.errors import Refused
from provenance.models import Capture, Passage, Source
from receipts.models import EvidenceRecord
from receipts.records.erasure import erase_receipts

ErasureTargets = dict[Eraser, list[Any]]  # ids, by what erases them

# Wider than `MAIL_ADDRESS`: one that we could not write to, such as josé@example.com, must still be erased.
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.[^\s@]+")
# `parseaddr` takes the name in "Sato, Aoi <…>" or "ren@example.com <…>" for the address.
_WITH_A_NAME = re.compile(r"[^<>]*<([^<>]+)>")


def message(pk: int) -> ErasureTargets:
    found = Message.objects.filter(pk=pk).first()
    if found is None or found.attempt is None:
        return _of_sources(Source.objects.filter(captures__message=found)) if found else {}
    # Our replies are no captures, so the receipts that had this one as context are found by position.
    later = found.conversation.messages.filter(pk__gt=pk).exclude(kind=Message.Kind.SYSTEM)
    receipts = {found.attempt.receipt_id, *later.values_list("receipt", flat=True)[:CONTEXT_MESSAGES]}
    return {erase_attempts: [found.attempt.pk], erase_receipts: list(filter(None, receipts))}


def source(pk: int) -> ErasureTargets:
    return _of_sources(Source.objects.filter(pk=pk))


def sources_at(place: str) -> ErasureTargets:
    """The sources with this URL or path."""
    if not place.strip():
        return {}
    tries = [_at(place, str(Path(place).resolve()))]
    with suppress(Refused):
        url, fragment = canonical_url(place), parse_url(place).hash
        spellings = [[url], [url.rstrip("/"), f"{url}/"]]
        if fragment:  # a row of a file may have it in its own address, and the page's other rows stay
            tries += [_at(*(each + fragment for each in urls)) for urls in spellings]
        # A citation's fragment names a section of its page. A comment's names another post than its article.
        sections = Passage.objects.filter(fragment__in=[fragment[1:], unquote(fragment[1:])])
        cited = EvidenceRecord.objects.filter(url__in=[place.strip(), url + fragment])  # it may be gone since
        has_it = Q(pk__in=sections.values("source")) | Q(pk__in=cited.values("capture__source"))
        pages = has_it & ~Q(key__contains="#") if fragment else Q()
        tries += [_at(*urls).filter(pages) for urls in spellings]
    return next(filter(None, map(_of_sources, tries)), {})


def person(who: str, channel: str = "") -> ErasureTargets:
    """`who` is an id, one of their conversations, an email address or a name. It must fit one person."""
    if not (who := who.strip()):
        raise Refused(_("The author is empty."))
    who, channel = address_in(who) or who, _known_channel(channel)
    for as_asker, as_author in (
        (Q(asker_id=who) | Q(pk__in=_as_uuid(who)), Q(author_id=who)),
        (_equals_address("contact_email", who) | _equals_address("asker_id", who), Q(pk__in=[])),
        (Q(asker_name=who), Q(author=who)),
        (_with_short_id(who), Q(pk__in=[])),
    ):
        askers, authors = _askers(as_asker, channel), _authors(as_author, channel)
        if askers or authors:
            break
    else:
        return _with_mentions(_tickets_from({who}), {who})
    # A visitor who never signed in has their conversation's id as author id, which is no second person.
    anonymous = {str(each.pk) for each in askers}
    people = {(each.account.channel, each.asker_id) for each in askers if each.asker_id}
    people |= {(place, identity) for _pk, place, identity in authors if identity not in anonymous}
    if len(people) > 1:
        choices = ", ".join(
            f"{identity or who} on {place or 'documents'}" for place, identity in sorted(people)
        )
        raise Refused(
            _("“%(who)s” names more than one author: %(choices)s. Give the id and the channel.")
            % {"who": who, "choices": choices}
        )
    for place, identity in people:
        if identity:
            askers += _askers(Q(asker_id=identity), place) if place else []
            authors = [each for each in _authors(Q(author_id=identity), place) if each[1] == place]
    # Nobody checks an address that is left, so it never leads on to another person's signed id.
    addresses = {text for each in askers for text in (each.contact_email, each.asker_id) if "@" in text}
    for address in addresses:
        askers += [
            each for each in _askers(_equals_address("contact_email", address), channel) if not each.asker_id
        ]
    theirs: ErasureTargets = {
        erase_conversations: sorted({each.pk for each in askers}),
        erase_sources: sorted({each[0] for each in authors}),
        **_tickets_from({who, *addresses}),
    }
    return _with_mentions(theirs, {who, *(identity for _place, identity in people)})


def address_in(who: str) -> str:
    """The email address, if that is what `who` is: bare, or as a mail program copies it."""
    narrow = unicodedata.normalize("NFKC", who).strip()
    named = _WITH_A_NAME.fullmatch(narrow)
    address = (named[1] if named else narrow).strip().removeprefix("mailto:")
    return address if _ADDRESS.fullmatch(address) else ""


def records_in(named: ErasureTargets) -> list[Model]:
    """What the audit log names for the erasure of a page or a person."""
    conversations = Conversation.objects.in_bulk(named.get(erase_conversations, []))
    records = conversations or Source.objects.in_bulk(named.get(erase_sources, []))
    tickets = Ticket.objects.in_bulk(named.get(erase_tickets, []))
    naming = [mention.record for mention in named.get(erase_mentions, [])]
    return list(dict.fromkeys([*records.values(), *tickets.values(), *naming]))


def _with_mentions(theirs: ErasureTargets, names: set[str]) -> ErasureTargets:
    """Adds what names one of their addresses, outside their own conversations."""
    for address in sorted({name.lower() for name in names if _ADDRESS.fullmatch(name)}):
        for mention in dict.fromkeys(mentions_of(address)):
            if mention.conversation not in theirs.get(erase_conversations, []):
                theirs.setdefault(erase_mentions, []).append(mention)
                if mention.whole_by:
                    theirs.setdefault(mention.whole_by, []).append(mention.record.pk)
    return theirs


def _known_channel(typed: str) -> str:
    """A misspelt one would match none of their conversations, and the erasure would look complete."""
    if not typed or Source.objects.filter(channel=typed).exists():
        return typed
    known = {name.lower(): name for name in Account.objects.values_list("channel", flat=True)}
    if typed.lower() not in known:
        choices = {"channel": typed, "known": ", ".join(sorted(known))}
        raise Refused(_("No account has the channel “%(channel)s”. Choose one of: %(known)s.") % choices)
    return known[typed.lower()]


def _at(*spellings: str) -> QuerySet[Source]:
    return Source.objects.filter(Q(key__in=spellings) | Q(url__in=spellings) | Q(location__in=spellings))


def _with_short_id(code: str) -> Q:
    """The desk shows the first eight characters of a conversation's id."""
    ends = [*_as_uuid(code + "0" * 24), *_as_uuid(code + "f" * 24)]
    return Q(pk__range=ends) if ends else Q(pk__in=[])


def _tickets_from(addresses: set[str]) -> ErasureTargets:
    theirs = Ticket.objects.filter(requester__in=[each.lower() for each in addresses])
    ids = list(theirs.order_by("pk").values_list("pk", flat=True))
    return {erase_tickets: ids} if ids else {}


def _askers(matching: Q, channel: str) -> list[Conversation]:
    found = Conversation.objects.filter(matching).select_related("account")
    return [each for each in found if channel in ("", each.account.channel)]


def _authors(matching: Q, channel: str) -> list[tuple[int, str, str]]:
    found = Capture.objects.filter(matching).values_list("source", "source__channel", "author_id")
    return [each for each in found if channel in ("", each[1])]


def _equals_address(column: str, address: str) -> Q:
    """Compares in any letter case, with the expression that the column's index uses."""
    return Q(Exact(Lower(column), Lower(Value(address))))


def _as_uuid(text: str) -> list[UUID]:
    with suppress(ValueError):
        return [UUID(text)]
    return []


def _of_sources(sources: QuerySet[Source]) -> ErasureTargets:
    ids = list(sources.order_by("pk").values_list("pk", flat=True))
    return with_copies(ids) if ids else {}
