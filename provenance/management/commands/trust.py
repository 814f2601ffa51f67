from argparse import BooleanOptionalAction
from typing import Any

from django.core.management import CommandParser

from provenance.copies import internal_ids, public_copies_notes
from provenance.ingest.includes import withdraw_includers
from provenance.kinds import ASSIGNABLE_KINDS
from provenance.management.base import CounterfoilCommand
from provenance.models import TrustRule
from provenance.trust import Pattern, set_rule, widening_note


class Command(CounterfoilCommand):
    help = "Adds or changes a trust rule, and reclassifies the sources that it covers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pattern", help="docs.example.com, *.example.com or github.com/acme/")
        parser.add_argument(
            "--kind", required=True, type=str.lower, choices=[kind.value for kind in ASSIGNABLE_KINDS]
        )
        parser.add_argument(
            "--first-hand",
            action=BooleanOptionalAction,
            help="whether its authors write about their own product or experience (default: if official)",
        )
        parser.add_argument("--product", help="the product that its sources are about")
        parser.add_argument("--product-version", metavar="VERSION", help="the version that they describe")

    def handle(self, *args: Any, pattern: str, kind: str, first_hand: bool | None, **options: Any) -> None:
        product, version = options["product"], options["product_version"]
        before = internal_ids()
        earlier = TrustRule.objects.filter(pattern=str(Pattern.parse(pattern))).first()
        rule = set_rule(pattern, kind, first_hand=first_hand, product=product, version=version)
        self.log_change(earlier, rule, ["pattern", "kind", "first_hand", "product", "version"])
        self.stdout.write(f"{rule.pattern} is {rule.kind}{' and first-hand' if rule.first_hand else ''}.")
        widened = widening_note(len(before - internal_ids()))
        for note in filter(None, [widened, *withdraw_includers(), *public_copies_notes(before)]):
            self.stdout.write(note)
