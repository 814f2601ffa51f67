from argparse import ArgumentParser
from typing import Any

from django.contrib.admin.models import LogEntry

from delivery.desk.insight.export_formats import FORMATS
from delivery.desk.insight.trail import LOG_COLUMNS, RECEIPT_COLUMNS, log_records, receipt_records
from provenance.management.base import CounterfoilCommand
from receipts.models import Receipt


class Command(CounterfoilCommand):
    help = "Streams the audit trail of every receipt, or the log of what staff did, to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=["receipts", "log"])
        parser.add_argument("--format", choices=list(FORMATS), default="jsonl")

    def handle(self, **options: Any) -> None:
        write = FORMATS[options["format"]]
        if options["what"] == "log":
            lines = write(LOG_COLUMNS, log_records(LogEntry.objects.all()))
        else:
            lines = write(RECEIPT_COLUMNS, receipt_records(Receipt.objects.all()))
        for line in lines:
            self.stdout.write(line)
