from argparse import BooleanOptionalAction
from typing import Any

from django.core.management import CommandError, CommandParser

from provenance.ingest.terminal import ingest_showing_progress, report
from provenance.kinds import ASSIGNABLE_KINDS
from provenance.management.base import CounterfoilCommand
from provenance.trust import checked_scope


class Command(CounterfoilCommand):
    help = "Imports a file, a folder, a page, a sitemap or a site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("target", metavar="PATH_OR_URL")
        parser.add_argument("--base-url", default="", metavar="URL", help="where the files are published")
        parser.add_argument(
            "--kind",
            type=str.lower,
            choices=[kind.value for kind in ASSIGNABLE_KINDS],
            help="the kind of files that no trust rule covers; internal always holds",
        )
        parser.add_argument("--product", help="the product that these sources are about")
        parser.add_argument("--product-version", metavar="VERSION", help="the version that they describe")
        parser.add_argument(
            "--page-suffix", metavar="SUFFIX", help="what replaces .md in a published URL, such as .html or /"
        )
        parser.add_argument(
            "--crawl",
            action=BooleanOptionalAction,
            help="follow links under the URL (default: when it ends in / or index.html)",
        )

    def handle(self, *args: Any, target: str, **options: Any) -> None:
        choices = {name: options[name] for name in ("base_url", "kind", "page_suffix", "crawl")}
        choices["scope"] = checked_scope(options["product"], options["product_version"])
        try:
            summary = ingest_showing_progress(target, **choices)
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Run the same command to go on.", returncode=130) from None
        self.stdout.write(report(summary))
        if summary.is_failure:
            raise CommandError(f"Nothing was imported. {(summary.failures or summary.skips)[0][1]}")
