from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

import rich.box
import rich.table
from django.conf import settings
from rich.console import Console
from rich.progress import Progress

from provenance.management.base import CounterfoilCommand
from provenance.runtime.errors import Refused
from receipts.evaluation.measuring import Evaluation, evaluate
from receipts.evaluation.report import advice, tables, write_files
from receipts.evaluation.sets import find_sets


class Command(CounterfoilCommand):
    help = "Measures answers, grounding or conflicts on labelled sets, in a scratch database."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH", help="a set, or a folder of sets")
        parser.add_argument("--precision", type=float, default=0.9, help="to suggest a threshold for (0.9)")
        parser.add_argument("--threshold", type=float, help="the relevance threshold to run with (0.5)")
        parser.add_argument("--out", type=Path, metavar="DIR", help="for the reports (the data folder)")
        parser.add_argument("--json", action="store_true", help="print the results as JSON")

    def handle(self, *, path: Path, precision: float, threshold: float | None, **options: Any) -> None:
        if not all(0 <= value <= 1 for value in (precision, threshold or 0)):
            raise Refused("--precision and --threshold take a number from 0 to 1.")
        sets = find_sets(path.expanduser())
        folder = (options["out"] or settings.COUNTERFOIL_DATA_DIR).expanduser()
        terminal = Console(stderr=True)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with Progress(console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
                task = bar.add_task("Measuring", total=sum(len(labelled.rows) for labelled in sets))
                evaluation = evaluate(
                    sets, wanted_precision=precision, threshold=threshold, advance=lambda: bar.advance(task)
                )
            files = write_files(evaluation, folder)
        except OSError as error:
            raise Refused(f"{error.filename} could not be written: {error.strerror}.") from error
        if options["json"]:
            self.write_json(asdict(evaluation))
        else:
            self.stdout.write(_readable(evaluation, files))


def _readable(evaluation: Evaluation, files: list[Path]) -> str:
    console = Console(width=200, markup=False, emoji=False, color_system=None)
    with console.capture() as printed:
        for table in tables(evaluation):
            first, *others = table.columns
            columns = (rich.table.Column(name.replace(" ", "\n"), justify="right") for name in others)
            shown = rich.table.Table(
                first, *columns, box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False
            )
            for row in table.rows:
                shown.add_row(*row)
            console.print(shown, "")
    notes = [advice(evaluation), f"Tier: {evaluation.tier}.", *(f"Wrote {file}" for file in files)]
    return printed.get() + "\n".join(filter(None, notes))
