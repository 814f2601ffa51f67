import json
import re
import sys
import textwrap
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from provenance.errors import Refused
from provenance.ingest.readers.decoding import encoding_of
from provenance.management.base import CounterfoilCommand
from provenance.text.characters import storable
from receipts.exchange import decision_for
from receipts.exchange.presenting import section_name
from receipts.models import Receipt


class Command(CounterfoilCommand):
    help = "Gives one decision, as a customer would get it, or one for each line of a JSON Lines file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("question", nargs="?")
        parser.add_argument("--purpose", help="product_spec, security, billing, implementation_experience, …")
        parser.add_argument("--product", help="keep to this product's sources, and to those of none")
        parser.add_argument("--product-version", help="likewise; by default the newest")
        parser.add_argument("--json", action="store_true", help="print the decision as JSON")
        parser.add_argument("--batch", metavar="FILE", help="a request per line; - reads standard input")

    def handle(self, *, question: str | None, purpose: str | None, batch: str | None, **options: Any) -> None:
        if (question is None) == (batch is None):
            raise Refused("Give either a question and --purpose, or --batch FILE.")
        if batch == "-":
            self._answer_lines(sys.stdin.buffer, purpose)
        elif batch is not None:
            try:
                lines = Path(batch).open(encoding=encoding_of(Path(batch)), errors="surrogateescape")  # noqa: SIM115
            except OSError as error:
                raise Refused(f"{batch} could not be read: {error.strerror}.") from error
            with lines:
                self._answer_lines((line.encode(errors="surrogateescape") for line in lines), purpose)
        else:
            scope = {"product": options["product"], "version": options["product_version"]}
            decision = decision_for({"question": question, "purpose": purpose or "", "scope": scope})
            if options["json"]:
                self.write_json(decision)
            else:
                self.stdout.write(_readable(decision))

    def _answer_lines(self, lines: Iterable[bytes], purpose: str | None) -> None:
        """`purpose` is for lines that name none, as those of a labelled set."""
        for number, line in enumerate(lines, 1):
            data = None
            try:
                if line.decode("utf-8-sig", "replace").strip():
                    data = _parsed(line)
                    if isinstance(data, dict) and "purpose" not in data:
                        data["purpose"] = purpose or _no_purpose()
                    self.write_json(decision_for(data, via=Receipt.Via.BATCH))
            except Refused as refusal:
                self.write_json({"id": _id_of(data), "error": storable(f"Line {number}: {refusal}")})
            self.stdout.flush()


def _no_purpose() -> NoReturn:
    raise Refused('It has no "purpose". Give one for all such lines, as in --purpose product_spec.')


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise Refused(f"It is not valid JSON in UTF-8: {error}") from None


def _id_of(data: Any) -> str | int | None:
    given = data.get("id") if isinstance(data, dict) else None
    return storable(given) if isinstance(given, str) else given if isinstance(given, int) else None


def _readable(decision: dict[str, Any]) -> str:
    receipt = decision["receipt"]
    lines = [f"Receipt {receipt['id']} ({receipt['purpose']})"]
    for item in receipt["evidence"]:
        lines.append(f"  [{item['id']}] {item['kind']}: {item['title']} {item['url']}".rstrip())
    lines += [f"  {blocker['code']}: {blocker['message']}" for blocker in receipt["blockers"]]
    if decision["kind"] == "clarification":
        heading = "A question back"
    elif decision["kind"] == "handoff":
        heading = "Handed to a person"
    else:
        heading = "Answer, quoted from the sources" if decision["quoted"] else "AI answer"
    lines += ["", heading, decision["text"], *(f"Limitation: {note}" for note in decision["limitations"])]
    lines += [f"  - {choice}" for choice in decision["choices"]]
    lines += [f"Not answered: {question}" for question in decision["unanswered"]]
    if decision["related"]:
        lines += ["", "Suggestions, not an answer"]
    for number, each in enumerate(decision["related"], 1):
        lines.append(f"  {number}. {section_name(each)} {each['url']}".rstrip())
        lines += textwrap.wrap(
            each["excerpt"], 100, initial_indent=" " * 5, subsequent_indent=" " * 5, max_lines=2
        )
    # A source must not be able to send escape sequences to the terminal.
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", "\n".join(lines))
