from argparse import ArgumentParser
from typing import Any

from django.contrib.admin.models import LogEntry

from delivery.desk.insight.exports import export_lines
from provenance.management.base import CounterfoilCommand
from receipts.models import Receipt


class Command(CounterfoilCommand):
    help = "Streams the audit trail of every receipt, or the log of what staff did, to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=["receipts", "log"])
        parser.add_argument("--format", choices=["jsonl", "csv"], default="jsonl")

    def handle(self, **options: Any) -> None:
        self.log("Exported the audit log." if options["what"] == "log" else "Exported receipts.")
        rows = LogEntry.objects.all() if options["what"] == "log" else Receipt.objects.all()
        for line in export_lines(rows, options["format"]):
            self.stdout.write(line)
