from argparse import ArgumentParser
from typing import Any

from delivery.desk.insight.trail import write_csv, write_jsonl
from provenance.management.base import CounterfoilCommand

WRITERS = {"jsonl": write_jsonl, "csv": write_csv}


class Command(CounterfoilCommand):
    help = "Streams the audit trail of every receipt to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=["receipts"])
        parser.add_argument("--format", choices=list(WRITERS), default="jsonl")

    def handle(self, **options: Any) -> None:
        WRITERS[options["format"]](self.stdout)
