"""Fits the weights in receipts/grounding/scoring.py, and shows how they do on a set that they never saw.

    python -m benchmarks.grounding_fit grounding-*.jsonl [--entailment-cache FILE]

With COUNTERFOIL_MODELS=on it fits the models tier too. Each set, and each class in it, weighs the same.
"""

import argparse
import json
import os
from dataclasses import astuple
from datetime import UTC, datetime
from pathlib import Path

import django
import numpy

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from benchmarks.regression import fit_logistic  # noqa: E402
from provenance.kinds import Kind  # noqa: E402
from receipts.checks.grounding import entailment, scoring  # noqa: E402
from receipts.checks.grounding.comparison import Comparison  # noqa: E402
from receipts.statements.framing import claimed  # noqa: E402
from receipts.checks.grounding.verdicts import fault_in  # noqa: E402
from receipts.statements.prose import plain  # noqa: E402
from receipts.values import Evidence  # noqa: E402

RIDGE = 0.003


class CachedJudge:
    def __init__(self, path):
        self.path = path
        rows = map(json.loads, path.read_text().splitlines()) if path and path.exists() else []
        self.known = {(premise, claim): chances for premise, claim, chances in rows}

    def __call__(self, *pair):
        if pair not in self.known:
            self.known[pair] = astuple(entailment.judge(*pair))
            if self.path:
                with self.path.open("a") as file:
                    print(json.dumps([*pair, self.known[pair]]), file=file)
        return entailment.Judgement(self.known[pair][0], self.known[pair][-1])


def examples(path, judge):
    """Each is `(supported, signals)`. The signals are None where a check in code has already held it."""
    for row in map(json.loads, path.read_text().splitlines()):
        evidence = [
            Evidence(text, Kind.OFFICIAL, "", "", text, datetime.now(UTC)) for text in row["evidence"]
        ]
        comparison = Comparison(claimed(plain(row["claim"])), evidence)
        if not comparison.claim.text:
            continue
        signals = None
        if not fault_in(row["claim"], comparison):
            signals = scoring.overlap_signals(comparison)
            if judge:
                signals |= scoring.model_signals(comparison, judge)
        yield row["supported"], signals


def fit(sets, names):
    names = [name for name in names if name != "bias"]
    rows = [
        ([signals[name] for name in names], label, 1 / sum(other == label for other, _ in cases) / len(sets))
        for cases in sets
        for label, signals in cases
        if signals
    ]
    inputs, labels, shares = (numpy.array(column, dtype=float) for column in zip(*rows, strict=True))
    *weights, bias = fit_logistic(inputs, labels, shares, RIDGE).round(2).tolist()
    return {"bias": bias, **dict(zip(names, weights, strict=True))}


def recalls(cases, weights):
    """Of the supported sentences, and of the unsupported ones."""
    passed = [
        (label, bool(signals) and scoring.chance(weights, signals) >= scoring.THRESHOLD)
        for label, signals in cases
    ]
    return [
        numpy.mean([result == label for label, result in passed if label == wanted])
        for wanted in (True, False)
    ]


def report(sets, names):
    weights = fit(list(sets.values()), names)
    print(weights)
    for name, cases in sets.items():
        kept, caught = recalls(cases, weights)
        unseen = recalls(cases, fit([other for other in sets.values() if other is not cases], names))
        print(
            f"  {name:28} balanced {(kept + caught) / 2:.3f} (supported {kept:.2f}, unsupported {caught:.2f})"
            f"  left out of the fit {numpy.mean(unseen):.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--entailment-cache", type=Path, help="keeps the model's answers between runs")
    options = parser.parse_args()
    judge = CachedJudge(options.entailment_cache) if entailment.is_on() else None
    sets = {path.stem: list(examples(path, judge)) for path in options.sets}
    report(sets, list(scoring.BASE_WEIGHTS))
    if judge:
        report(sets, list(scoring.MODEL_WEIGHTS))


if __name__ == "__main__":
    main()
