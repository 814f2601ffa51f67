from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from delivery.desk.erasure_preview import Preview, preview, sources_at
from delivery.erasure import erase_message
from delivery.ledger.listing import COMMAND_LINE
from delivery.models import Message
from provenance.erasure import erase_author, erase_source, written_by
from provenance.management.base import CounterfoilCommand
from provenance.runtime.errors import Refused
from receipts.models import Receipt
from receipts.records.erasure import erase_receipts


class Command(CounterfoilCommand):
    help = "Removes text from every table and vault, and leaves a tombstone. It cannot be undone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--message", type=int, metavar="ID", help="a chat message, by its id in the API")
        what.add_argument("--source", metavar="URL_OR_PATH", help="a page, file or post")
        what.add_argument("--author", metavar="ID_OR_NAME", help="everything from one author")
        what.add_argument(
            "--receipt", type=UUID, metavar="ID", help="a receipt's question, excerpts and draft"
        )
        parser.add_argument("--channel", default="", help="the author's channel, when the id is not enough")
        parser.add_argument(
            "--dry-run", action="store_true", help="list all that would go, and erase nothing"
        )

    def handle(self, *, dry_run: bool, **options: Any) -> None:
        if options["author"] is not None:
            found: list[Any] = list(written_by(options["author"], options["channel"]))
        elif options["source"] is not None:
            found = list(sources_at(options["source"]))
        elif options["message"] is not None:
            found = list(Message.objects.filter(pk=options["message"]))
        else:
            found = list(Receipt.objects.filter(pk=options["receipt"]))
        if not found:
            raise Refused("Nothing matches, so nothing was erased.")
        going = preview(lambda: _erase(found, options))
        for line in _lines(going):
            self.stdout.write(line)
        if not dry_run:
            _erase(found, options)
        self.stdout.write(
            f"{'Would erase' if dry_run else 'Erased'} {len(found)}, and what was drafted from it."
        )


def _lines(going: Preview) -> list[str]:
    """It names records and quotes none, since output is often logged."""
    return [
        *(f"source {source.key}" for source in going.sources),
        *(f"delivery {reply.pk}" for reply in going.replies),
        *(f"note {note.pk}" for note in going.notes),
        *(f"faq {faq.pk}" for faq in going.faqs),
        *(f"test question {question.pk}" for question in going.test_questions),
        f"receipts that lose their draft: {going.receipts}",
        *(f"faq {faq.pk} stays, and repeats one of these replies: read it" for faq in going.faqs_to_read),
    ]


def _erase(found: list[Any], options: dict[str, Any]) -> None:
    if options["author"] is not None:
        erase_author(options["author"], channel=options["channel"], actor=COMMAND_LINE)
    elif options["source"] is not None:
        for source in found:
            erase_source(source, actor=COMMAND_LINE)
    elif options["message"] is not None:
        erase_message(found[0], actor=COMMAND_LINE)
    else:
        erase_receipts(Receipt.objects.filter(pk=options["receipt"]), actor=COMMAND_LINE)
