"""An import as the command line shows it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich.console import Console

from provenance.ingest.files import ingest_path
from provenance.ingest.runs import ingest_url
from provenance.ingest.summary import Summary
from provenance.kinds import Kind
from provenance.runtime.errors import Refused
from provenance.scope import Scope
from provenance.search.embeddings import embed_missing, notice


def ingest_showing_progress(
    target: str,
    *,
    base_url: str = "",
    kind: Kind | None = None,
    page_suffix: str | None = None,
    crawl: bool | None = None,
    scope: Scope | None = None,
    embed: bool = True,
) -> Summary:
    """Imports a path or a URL, with a progress bar on standard error."""
    if not target.strip():
        raise Refused("Give a path or a URL to import.")
    with progress_bar() as progress:
        if "://" in target:
            if base_url:
                raise Refused("--base-url is for files. A web page is cited at the URL it was fetched from.")
            summary = ingest_url(target, kind=kind, crawl=crawl, scope=scope, progress=progress)
        else:
            summary = ingest_path(
                Path(target),
                base_url=base_url,
                kind=kind,
                page_suffix=page_suffix,
                scope=scope,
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
                bar.update(task, completed=done, total=total, description=str(summary))

        yield show


def report(summary: Summary) -> str:
    lines = [f"Failed: {where}: {why}" for where, why in summary.failures]
    if unlisted := summary.failed - len(summary.failures):
        lines.append(f"… and {unlisted} more failures.")
    lines += [f"Skipped: {where}: {why}" for where, why in summary.skips[:10]]
    lines += [*summary.notes, f"{summary}."]
    # Names come from files and servers, and must not be able to steer the terminal.
    return "\n".join("".join(each if each.isprintable() else " " for each in line) for line in lines)
