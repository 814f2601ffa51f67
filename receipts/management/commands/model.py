from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from provenance.errors import Refused
from provenance.management.base import CounterfoilCommand
from receipts.llm import drafting_server
from receipts.pipeline.with_model.roles import try_roles


class Command(CounterfoilCommand):
    help = "Tries the language model as reader, drafter and checker, and says what it failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["check"])
        parser.add_argument("--json", action="store_true", help="print the results as JSON")

    def handle(self, **options: Any) -> None:
        outcomes = try_roles(drafting_server())
        if not outcomes:
            raise Refused(
                "No language model is connected. Connect one in the desk, or set COUNTERFOIL_LLM_URL."
            )
        passed = all(each.passed for each in outcomes)
        if options["json"]:
            roles = [asdict(each) | {"passed": each.passed} for each in outcomes]
            self.write_json({"passed": passed, "roles": roles})
        else:
            for each in outcomes:
                verdict = "passed" if each.passed else "could not be asked" if each.unreachable else "failed"
                self.stdout.write(f"{each.role.label}: {verdict}")
                for line in filter(None, [each.unreachable, *each.faults]):
                    self.stdout.write("  " + "".join(filter(str.isprintable, line)))
        if any(each.unreachable for each in outcomes):
            raise Refused("The server could not be asked. That does not count against the model.")
        if not passed:
            raise Refused("The model failed. While its checker's trial is failed, askers get quotations.")
