from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

import rich.box
import rich.table
from django.conf import settings
from rich.console import Console
from rich.progress import Progress

from provenance.errors import Refused
from provenance.management.base import CounterfoilCommand
from receipts.evaluation.answers import PURPOSE, Asking
from receipts.evaluation.measuring import Evaluation, evaluate
from receipts.evaluation.report import advice, mistake_text, notices, tables, write_files
from receipts.evaluation.sets import LabelledSet, find_sets


class Command(CounterfoilCommand):
    help = "Measures answers, drafts, grounding or conflicts on labelled sets, and leaves no receipts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=_path, nargs="+", metavar="PATH", help="a set, or a folder of sets")
        corpus = parser.add_mutually_exclusive_group()
        corpus.add_argument(
            "--docs", type=_path, action="append", default=[], metavar="DIR", help="the pages to answer from"
        )
        corpus.add_argument(
            "--live", action="store_true", help="answer from this install's sources and rules"
        )
        parser.add_argument(
            "--exclude",
            action="append",
            default=[],
            metavar="GLOB",
            help="pages to leave out, as in .gitignore",
        )
        parser.add_argument("--purpose", default=PURPOSE, help=f"to ask with ({PURPOSE})")
        parser.add_argument("--precision", type=float, default=0.9, help="to suggest a threshold for (0.9)")
        parser.add_argument("--threshold", type=float, help="the relevance threshold (the purpose's own)")
        parser.add_argument("--misses", action="store_true", help="print each miss, with its answer")
        parser.add_argument("--out", type=_path, metavar="DIR", help="for the reports (the data folder)")
        parser.add_argument("--json", action="store_true", help="print the results as JSON")

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.needs_database = options["live"]
        return super().execute(*args, **options)

    def handle(self, *, path: list[Path], precision: float, threshold: float | None, **options: Any) -> None:
        if not all(0 <= value <= 1 for value in (precision, threshold or 0)):
            raise Refused("--precision and --threshold take a number from 0 to 1.")
        if options["live"] and options["exclude"]:
            raise Refused("--exclude leaves files out of a corpus, and --live imports none.")
        sets = [
            found for each in path for found in find_sets(each, docs=options["docs"], live=options["live"])
        ]
        folder = options["out"] or settings.COUNTERFOIL_DATA_DIR
        try:
            folder.mkdir(parents=True, exist_ok=True)
            evaluation = _showing_progress(
                sets, precision, Asking(options["purpose"], threshold, options["exclude"])
            )
            files = write_files(evaluation, folder)
        except OSError as error:
            raise Refused(f"{error.filename} could not be written: {error.strerror}.") from error
        if options["json"]:
            self.write_json(asdict(evaluation))
            return
        for result in evaluation.sets if options["misses"] else ():
            for mistake in result.mistakes:
                self.stdout.write(mistake_text(result.name, mistake) + "\n")
        self.stdout.write(_readable(evaluation, files))


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _showing_progress(sets: list[LabelledSet], precision: float, asking: Asking) -> Evaluation:
    terminal = Console(stderr=True)
    with Progress(console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
        embedding = bar.add_task("Embedding", visible=False)
        measuring = bar.add_task("Measuring", total=sum(len(labelled.rows) for labelled in sets))
        return evaluate(
            sets,
            wanted_precision=precision,
            asking=asking,
            advance=lambda: bar.advance(measuring),
            embedded=lambda done, total: bar.update(
                embedding, completed=done, total=total, visible=done < total
            ),
        )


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
    notes = [
        *notices(evaluation),
        advice(evaluation),
        *(f"Wrote {file}" for file in files),
    ]
    return printed.get() + "\n".join(filter(None, notes))
