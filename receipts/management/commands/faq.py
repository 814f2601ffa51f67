import re
from pathlib import Path
from typing import Any

from django.contrib.admin.models import ADDITION, CHANGE
from django.core.management import CommandParser

from provenance.errors import Refused
from provenance.ingest.readers import MAX_DOCUMENT_BYTES
from provenance.management.base import CounterfoilCommand
from receipts.faq_tables import import_faqs
from receipts.teaching.wordings import embed_wordings


class Command(CounterfoilCommand):
    help = "Imports a table of questions and answers, as approved FAQs for customers under every purpose."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("import", help="a CSV, TSV or Excel file").add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with file.expanduser().open("rb") as stream:
                report = import_faqs(file.name, stream.read(MAX_DOCUMENT_BYTES + 1))
        except OSError as error:
            raise Refused(f"{file} could not be read: {error.strerror}.") from error
        except Refused as refusal:
            raise Refused(f"{file}: {refusal} Nothing was imported.") from None
        for flag, faqs in ((ADDITION, report.added), (CHANGE, report.updated)):
            for faq in faqs:
                self.log("Imported from a table.", faq, flag)
        self.stdout.write(_lines(str(report), *(f"Left out: {each}" for each in report.left_out)))
        if problem := embed_wordings():
            self.stderr.write(f"FAQs are found by their words only. {problem}", style_func=str)
        if report.problems:
            raise Refused(
                _lines("These rows were not imported. Mend them, and import again.", *report.problems)
            )


def _lines(*lines: str) -> str:
    """A cell must not be able to send escape sequences to the terminal."""
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", "", line) for line in lines)
