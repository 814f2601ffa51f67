"""How many cases of two public suites agree: X's weighted length, and the hosts that browsers read in URLs.

python -m benchmarks.conformance DATA

DATA holds tweet-length.jsonl, with `text` and `weighted_length`, and urls.jsonl, with `url` and `host`.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import django


def length_agrees(case: dict[str, Any]) -> bool:
    from delivery.channels.x.length import weighted_length

    return weighted_length(case["text"]) == case["weighted_length"]


def host_agrees(case: dict[str, Any]) -> bool:
    """A `host` of null means that browsers refuse the URL."""
    from provenance.errors import Refused
    from provenance.models import TrustRule
    from provenance.trust import TrustRules

    rules = [TrustRule(pattern=case["host"], kind="official")] if case["host"] else []
    try:
        return TrustRules(rules).classify(case["url"]).kind == "official"
    except Refused:
        return case["host"] is None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", COUNTERFOIL_DATA_DIR=folder)
        django.setup()
        for name, agrees in [("tweet-length.jsonl", length_agrees), ("urls.jsonl", host_agrees)]:
            cases = [json.loads(line) for line in (data / name).read_bytes().splitlines()]
            wrong = [case for case in cases if not agrees(case)]
            print(f"{name}: {len(cases) - len(wrong)} of {len(cases)} agree", *wrong, sep="\n  ")


if __name__ == "__main__":
    main()
