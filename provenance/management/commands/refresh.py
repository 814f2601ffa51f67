from typing import Any

from provenance.ingest.refresh import refresh_all
from provenance.ingest.terminal import embed_showing_progress, progress_bar, report
from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand):
    help = "Fetches the web sources again now, and looks for new pages on crawled sites and in sitemaps."

    def handle(self, *args: Any, **options: Any) -> None:
        with progress_bar() as progress:
            summary = refresh_all(progress)
        embed_showing_progress(summary)
        self.stdout.write(report(summary, in_full=options["verbosity"] > 1))
        if summary.stopped:
            self.stdout.write(summary.stopped)
