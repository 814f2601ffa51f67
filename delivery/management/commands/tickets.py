import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from delivery.desk.tickets.findings import figures_of, open_groups, progress_of
from delivery.desk.tickets.importing import import_tickets
from delivery.desk.tickets.learning import learn_from_tickets, unfinished, work_on_import
from delivery.erasure.tickets import delete_import
from delivery.ledger.listing import COMMAND_LINE
from delivery.models import TicketImport
from provenance.errors import Refused
from provenance.ingest.terminal import progress_bar
from provenance.management.base import CounterfoilCommand
from receipts.models import Purpose

SHOWN = 10
LOGGED_EVERY = 10  # seconds, where standard error is no terminal


class Command(CounterfoilCommand):
    help = "Reads past tickets as questions to measure and FAQs to approve, and never as evidence."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing = actions.add_parser("import", help="a help desk's CSV or Excel export, or an mbox")
        importing.add_argument("file", type=Path)
        importing.add_argument("--purpose", help="to ask under; by default the first")
        importing.add_argument(
            "--use-model", action="store_true", help="let the connected model servers read the tickets"
        )
        importing.add_argument("--json", action="store_true")
        actions.add_parser("list", help="the imports and their ids")
        actions.add_parser("delete", help="an import with all its tickets").add_argument("id", type=int)

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "import":
            report = _report(self._finished(options))
            self.write_json(report) if options["json"] else self._write(_lines(report))
        elif action == "list":
            runs = TicketImport.objects.order_by("pk")
            self._write([f"{run.pk}  {run.name}  {run.tickets.count()} tickets  {run.stage}" for run in runs])
        elif doomed := TicketImport.objects.filter(pk=options["id"]).first():
            self.log("Deleted the import and its tickets.", doomed)
            delete_import(doomed, actor=COMMAND_LINE)
            self.stdout.write("Deleted the import and its tickets. Approved FAQs stay.")
        else:
            raise Refused("There is no such import. `counterfoil tickets list` shows them.")

    def _finished(self, options: dict[str, Any]) -> TicketImport:
        """A running server may do part of the work."""
        stage, logged = "", 0.0

        def tell(doing: str, done: int = 0, total: int = 0) -> None:
            nonlocal stage, logged
            line = doing + (f": {done:,} of {total:,}" if total else "")
            show(line, done, total)
            if not self.stderr.isatty() and (doing != stage or time.monotonic() - logged > LOGGED_EVERY):
                stage, logged = doing, time.monotonic()
                self.stderr.write(line, style_func=str)

        def tell_progress() -> None:
            for now in unfinished().filter(pk=run.pk):
                tell(now.get_stage_display(), *progress_of(now))

        with progress_bar() as show:
            tell("Reading the tickets")
            run = _imported(options)
            self.log("Imported past tickets.", run)
            try:
                while unfinished().filter(pk=run.pk).exists():
                    tell_progress()
                    if run.pk not in learn_from_tickets.due():
                        time.sleep(0.5)
                    work_on_import(run.pk, on_progress=tell_progress)
            except KeyboardInterrupt:
                raise Refused("Interrupted. A worker will finish it, or run this command again.") from None
        if done_run := TicketImport.objects.filter(pk=run.pk, stage=TicketImport.Stage.DONE).first():
            return done_run
        raise Refused("The import was deleted meanwhile.")

    def _write(self, lines: list[str]) -> None:
        for line in lines:  # A ticket must not be able to steer the terminal.
            self.stdout.write("".join(each if each.isprintable() else " " for each in line))


def _imported(options: dict[str, Any]) -> TicketImport:
    file = options["file"]
    purpose = options["purpose"] or Purpose.objects.filter(is_active=True).values_list("code", flat=True)[0]
    try:
        return import_tickets(
            file.name, file.expanduser(), purpose=purpose, may_use_models=options["use_model"]
        )
    except OSError as error:
        raise Refused(f"{file} could not be read: {error.strerror}.") from error
    except Refused as refusal:
        raise Refused(f"{file}: {refusal} Nothing was imported.") from None


def _report(run: TicketImport) -> dict[str, Any]:
    groups = open_groups(run).values("size", "wordings", "answer", "by_model")
    return {
        "id": run.pk,
        **figures_of(run),
        "groups": [{"count": each.pop("size"), "question": each["wordings"][0], **each} for each in groups],
    }


def _lines(report: dict[str, Any]) -> list[str]:
    groups, proposed = report["groups"], [each for each in report["groups"] if each["answer"]]
    asides = {
        "Left out, such as spam and automatic mail": report["left_out"],
        "With no question": report["without_question"],
        "Could not be asked": report["failed"],
    }
    return [
        f"Import {report['id']}: {report['tickets']:,} tickets.",
        *(f"{label}: {count:,}." for label, count in asides.items() if count),
        f"Your sources would answer {report['answered']:,} today ({report['share_answered']:.0%}). "
        f"Of the other {report['unanswered']:,}, {report['with_suggestions']:,} would get suggestions.",
        *(["The most asked of those:"] if groups else []),
        *(f"{each['count']:>6,}  {each['question'][:100]}" for each in groups[:SHOWN]),
        f"Groups: {len(groups):,}. With a proposed answer: {len(proposed):,}. "
        f"Worded by a model: {sum(each['by_model'] for each in proposed):,}.",
        f"Nothing is used until a person approves it in the desk, at /admin/tickets/{report['id']}/.",
    ]
