"""An import as the command line shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich.console import Console

from provenance.errors import Refused
from provenance.ingest.files import ingest_path
from provenance.ingest.parsing import spare_processes
from provenance.ingest.runs import ImportChoices, ingest_url
from provenance.ingest.summary import Summary
from provenance.search.embeddings import embed_missing, notice

LISTED_ALIKE = 10


def ingest_showing_progress(target: str, choices: ImportChoices, *, crawl: bool | None = None) -> Summary:
    """Imports a path or a URL, with a progress bar on standard error. It embeds nothing."""
    if not target.strip():
        raise Refused("Give a path or a URL to import.")
    with progress_bar() as progress:
        if "://" in target:
            return ingest_url(target, crawl=crawl, choices=choices, progress=progress)
        if choices.headers or target.startswith("git@"):
            raise Refused("A site or a repository is imported by its http or https URL.")
        return ingest_path(
            Path(target),
            base_url=choices.base_url,
            kind=choices.kind,
            page_suffix=choices.page_suffix,
            scope=choices.about,
            exclude=choices.exclude,
            clears_excludes=choices.clears_excludes,
            rewrites=choices.rewrites,
            withdraws_missing=choices.withdraws_missing,
            processes=spare_processes(),
            progress=progress,
        )


def embed_showing_progress(summary: Summary) -> None:
    with progress_bar() as progress:
        embed_missing(
            progress=lambda done, total: progress(f"Embedding {done:,} of {total:,} passages", done, total)
        )
    summary.notes += filter(None, [notice()])


@contextmanager
def progress_bar() -> Iterator[Callable[[Summary | str, int, int], None]]:
    console = Console(stderr=True)
    columns = (rich.progress.BarColumn(), rich.progress.TaskProgressColumn(), "{task.description}")
    with rich.progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done, total: bar.update(
            task, completed=done, total=total or None, description=str(text)
        )


def report(summary: Summary, *, in_full: bool = False) -> str:
    lines = [f"Failed: {where}: {why}" for where, why in summary.failures]
    by_reason: dict[str, list[str]] = {}
    for where, why in summary.skips:
        by_reason.setdefault(why, []).append(f"Skipped: {where}: {why}")
    copies = [f"Internal: {where}: {why}" for where, why in summary.copies]
    omissions = [f"Left out: {where}: {what}" for where, what in summary.omissions]
    for group in (*by_reason.values(), copies, omissions):
        lines += group if in_full else group[:LISTED_ALIKE]
        if not in_full and len(group) > LISTED_ALIKE:
            lines.append(f"… and {len(group) - LISTED_ALIKE} more like these. -v 2 lists them all.")
    lines += [*summary.remarks, f"{summary}."]
    # Names come from files and servers, and must not be able to steer the terminal.
    return "\n".join("".join(each if each.isprintable() else " " for each in line) for line in lines)
