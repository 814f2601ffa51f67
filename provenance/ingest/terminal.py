"""An import as the command line shows it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich.console import Console

from provenance.ingest.files import ingest_path
from provenance.ingest.readings import spare_processes
from provenance.ingest.runs import ImportChoices, ingest_url
from provenance.ingest.summary import Summary
from provenance.kinds import Kind
from provenance.runtime.errors import Refused
from provenance.scope import Scope
from provenance.search.embeddings import embed_missing, notice

LISTED_ALIKE = 10


def ingest_showing_progress(
    target: str,
    *,
    base_url: str = "",
    kind: Kind | None = None,
    page_suffix: str | None = None,
    crawl: bool | None = None,
    scope: Scope | None = None,
    exclude: Sequence[str] | None = None,
    headers: dict[str, str] | None = None,
    rewrites: Sequence[Sequence[str]] = (),
    withdraws_missing: bool = False,
    embed: bool = True,
) -> Summary:
    """Imports a path or a URL, with a progress bar on standard error."""
    if not target.strip():
        raise Refused("Give a path or a URL to import.")
    with progress_bar() as progress:
        if "://" in target:
            choices = ImportChoices(
                kind or "",
                scope or Scope(),
                base_url,
                page_suffix,
                exclude,
                headers or {},
                rewrites,
                withdraws_missing,
            )
            summary = ingest_url(target, crawl=crawl, choices=choices, progress=progress)
        elif headers or target.startswith("git@"):
            raise Refused("A site or a repository is imported by its http or https URL.")
        else:
            summary = ingest_path(
                Path(target),
                base_url=base_url,
                kind=kind,
                page_suffix=page_suffix,
                scope=scope,
                exclude=exclude or (),
                rewrites=rewrites,
                withdraws_missing=withdraws_missing,
                processes=spare_processes(),
                progress=progress,
            )
    if embed:
        embed_showing_progress(summary)
    return summary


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
        shown = 0.0

        def show(summary: Summary | str, done: int, total: int) -> None:
            nonlocal shown
            if time.monotonic() - shown > 0.1:
                shown = time.monotonic()
                bar.update(task, completed=done, total=total or None, description=str(summary))

        yield show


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
