from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.utils.translation import gettext_noop

from delivery.desk.erasure_preview import Preview, preview
from delivery.erasure import requests
from delivery.erasure.lost_key import forget_lost_key
from delivery.erasure.mentions import Mention
from delivery.ledger.listing import COMMAND_LINE
from delivery.models import Message
from provenance.erasure_queue import erase, finish_all
from provenance.errors import Refused
from provenance.management.base import CounterfoilCommand
from provenance.models import Source
from provenance.text.characters import storable
from receipts.models import Receipt
from receipts.records.erasure import erase_receipts


class Command(CounterfoilCommand):
    help = "Removes text from every table and vault, and leaves a tombstone. It cannot be undone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--message", type=int, metavar="ID", help="a chat message, by its id in the API")
        what.add_argument("--source", type=storable, metavar="URL_OR_PATH", help="a page, file or post")
        what.add_argument(
            "--author", type=storable, metavar="WHO", help="one person, by their id, email address or name"
        )
        what.add_argument(
            "--receipt", type=UUID, metavar="ID", help="a receipt's question, excerpts and draft"
        )
        what.add_argument(
            "--forget-lost-key", action="store_true", help="the hashes kept under another credential key"
        )
        parser.add_argument("--channel", default="", help="the author's channel, when the id is not enough")
        parser.add_argument(
            "--dry-run", action="store_true", help="list all that would go, and erase nothing"
        )

    def handle(self, *, dry_run: bool, **options: Any) -> None:
        if options["forget_lost_key"]:
            count, verb = forget_lost_key(dry_run=dry_run), "Would forget" if dry_run else "Forgot"
            if count and not dry_run:
                self.log(gettext_noop("Forgot the hashes of a lost credential key."))
            self.stdout.write(f"{verb} {count} hashes. Imports cannot recognise what those stood for.")
            return
        named = _named(options)
        # After the search, or finishing an interrupted run of this same command would leave nothing to match.
        if not dry_run and (finished := finish_all()):
            self.stdout.write(f"Finished earlier erasures: {finished}.")
        found = preview(named, options["author"] or "")
        for pk in found.faqs_showing:
            self.stdout.write(
                f"faq {pk} shows the address, and stays: unless that is meant, edit it and erase again"
            )
        if not named:
            raise Refused("Nothing matches that can be erased, so nothing was.")
        self.stdout.write("\n".join(_lines(found)))
        if not dry_run:
            for subject in _subjects(named, options):  # first, because a worker finishes what is interrupted
                self.log("Erased the text.", subject)
            try:
                erase(named, actor=COMMAND_LINE)
            except KeyboardInterrupt:
                raise Refused("Interrupted. A worker will finish it, or run this command again.") from None
        self.stdout.write(f"{'Would erase' if dry_run else 'Erased'} as listed above.")


def _named(options: dict[str, Any]) -> requests.ErasureTargets:
    if options["author"] is not None:
        return requests.person(options["author"], options["channel"])
    if options["source"] is not None:
        return requests.sources_at(options["source"])
    if options["message"] is not None:
        return requests.message(options["message"])
    return {erase_receipts: [options["receipt"]]} if Receipt.objects.filter(pk=options["receipt"]) else {}


def _subjects(named: requests.ErasureTargets, options: dict[str, Any]) -> list[Model]:
    if options["message"] is not None:
        return [Message.objects.get(pk=options["message"])]
    return [Receipt.objects.get(pk=options["receipt"])] if options["receipt"] else requests.records_in(named)


def _lines(found: Preview) -> list[str]:
    """It names records and quotes none, since output is often logged."""
    pages = Source.objects.in_bulk([*found.sources, *found.holders, *found.edited_copies])
    fates = {_name(each): "goes whole" if each.whole_by else "loses only that" for each in found.mentions}
    going = [
        *(f"conversation {pk}, with its asker's name, id and email address" for pk in found.conversations),
        *(f"source {pages[pk].key}" for pk in found.sources),
        *(f"captures of {pages[pk].key} that hold its text: import that again" for pk in found.holders),
        *(f"{pages[pk].key} has most of its text, and is withdrawn: read it" for pk in found.edited_copies),
        *(f"delivery {pk}" for pk in found.replies),
        *(f"note {pk}" for pk in found.notes),
        *(f"faq {pk}" for pk in found.faqs),
        *(f"test question {pk}" for pk in found.test_questions),
        *(f"taught or proposed answer {pk}" for pk in found.lessons),
        *(f"past ticket {pk}" for pk in found.tickets),
    ]
    return [
        *(line for line in going if line not in fates),
        *(f"{name} names the address, and {fate}" for name, fate in fates.items()),
        f"receipts that lose their draft: {len(found.receipts)}",
        *(f"faq {pk} stays, and repeats one of these replies: read it" for pk in found.faqs_to_read),
        *(
            f"the rest of conversation {pk} stays: if it is theirs, erase it with --author {pk}"
            for pk in found.naming_conversations
        ),
    ]


def _name(mention: Mention) -> str:
    record = mention.record
    return f"{record._meta.verbose_name_raw} {record.key if isinstance(record, Source) else record.pk}"
