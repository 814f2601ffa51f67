from argparse import BooleanOptionalAction
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from provenance.ingest.links import check_links
from provenance.ingest.repositories import Repository
from provenance.ingest.runs import ImportChoices
from provenance.ingest.site_credentials import login_headers
from provenance.ingest.terminal import embed_showing_progress, ingest_showing_progress, report
from provenance.kinds import ASSIGNABLE_KINDS
from provenance.management.base import CounterfoilCommand
from provenance.models import Place, Source
from provenance.trust import checked_scope


class Command(CounterfoilCommand):
    help = "Imports a file, a folder, a page, a sitemap, a site or a git repository."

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
            "--rewrite",
            action="append",
            nargs=2,
            default=[],
            dest="rewrites",
            metavar=("PATTERN", "REPLACEMENT"),
            help="a regular expression to replace in what follows the base URL",
        )
        parser.add_argument("--check-links", action="store_true", help="then try a sample of citation links")
        parser.add_argument(
            "--withdraw-missing",
            action="store_true",
            dest="withdraws_missing",
            help="withdraw what is missing, even if that is most of the earlier import",
        )
        parser.add_argument(
            "--crawl",
            action=BooleanOptionalAction,
            help="follow links under the URL (default: when it ends in / or index.html)",
        )
        parser.add_argument(
            "--exclude",
            action="append",
            default=[],
            metavar="GLOB",
            help="paths to leave out from now on, as in .gitignore",
        )
        parser.add_argument(
            "--clear-excludes", action="store_true", help="forget what earlier imports of it excluded"
        )
        parser.add_argument("--branch", default="", help="of a git repository, or a tag")
        parser.add_argument("--folder", default="", help="the folder to read in a git repository")
        parser.add_argument(
            "--token", default="", help="for a private site or repository; env:NAME reads a variable"
        )
        parser.add_argument("--cookie", default="", help="for a private site, as name=value or env:NAME")

    def handle(self, *args: Any, target: str, **options: Any) -> None:
        choices = ImportChoices(
            kind=options["kind"] or "",
            about=checked_scope(options["product"], options["product_version"]),
            base_url=options["base_url"],
            page_suffix=options["page_suffix"],
            exclude=options["exclude"],
            clears_excludes=options["clear_excludes"],
            headers=login_headers(options["token"], options["cookie"]),
            rewrites=options["rewrites"],
            withdraws_missing=options["withdraws_missing"],
        )
        if options["branch"] or options["folder"]:
            if "://" not in target or not (given := Repository.parse(f"git+{target.removeprefix('git+')}")):
                raise CommandError("--branch and --folder are for a git repository's URL.")
            branch, folder = options["branch"] or given.branch, options["folder"].strip("/") or given.folder
            target = str(Repository(given.url, branch, folder))
        started, places = timezone.now(), Place.objects.in_bulk(field_name="location")
        try:
            summary = ingest_showing_progress(target, choices, crawl=options["crawl"])
            if summary.new or summary.changed or summary.gone:
                self.log("Content added.")
            embed_showing_progress(summary)
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Run the same command to go on.", returncode=130) from None
        finally:  # a kind holds even if the import stops
            for place in Place.objects.filter(kind=choices.kind):
                earlier = places.get(place.location)
                place.location = place.location.partition("?")[0]  # a query may hold a token
                self.log_change(earlier, place, ["kind"])
        self.stdout.write(report(summary, in_full=options["verbosity"] > 1))
        if summary.stopped:
            raise CommandError(summary.stopped)
        if summary.is_failure:
            raise CommandError(f"Nothing was imported. {(summary.failures or summary.skips)[0][1]}")
        if options["check_links"]:
            all_open, lines = check_links(Source.objects.filter(checked_at__gte=started))
            self.stdout.write("\n".join(lines))
            if not all_open:
                raise CommandError("Check --base-url, --page-suffix and --rewrite.")
