from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from provenance.errors import Refused
from provenance.management.base import CounterfoilCommand
from provenance.vault.export import export, verify


class Command(CounterfoilCommand):
    help = "Writes every capture and the ledger to a folder that Obsidian opens, or verifies that folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["export", "verify"])
        parser.add_argument(
            "directory", nargs="?", type=Path, metavar="DIR", help="default: COUNTERFOIL_VAULT_DIR"
        )

    def handle(self, *, action: str, directory: Path | None, **options: Any) -> None:
        directory = directory or settings.COUNTERFOIL_VAULT_DIR
        if action == "export":
            self.stdout.write(f"Wrote {export(directory)} files to {directory}.")
            return
        checked, problems = verify(directory)
        for problem, path in problems:
            self.stdout.write(f"{problem}: {path}")
        if problems:
            raise Refused(f"{len(problems)} of {checked} files are not as they were written.")
        self.stdout.write(f"All {checked} files are as they were written.")
