"""Fits the weights of the overlap score, and shows how they do on a set that they never saw.

    python -m benchmarks.grounding_fit DATA

Each set, and each class in it, weighs the same. Drafts give their sentences as supported ones, and
sentences from other answers as unsupported ones. The invented sentences are never fitted on.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

import numpy

from benchmarks.grounding_drafts import draft_sets, evidence_of, inventions, rows_of
from benchmarks.regression import fit_logistic
from receipts.checks.citations import cited_sentences
from receipts.checks.grounding import ground_sentence, scoring
from receipts.checks.grounding.comparison import Comparison
from receipts.statements.framing import claimed
from receipts.statements.prose import plain
from receipts.values import Support

RIDGE = 0.003


def case(text, texts):
    """The signals; or True or False, where the sentence is decided without them."""
    evidence = evidence_of(texts)
    verdict = ground_sentence(text, evidence)
    if verdict.score in (0, 1):
        return verdict.support != Support.UNSUPPORTED
    return list(scoring.overlap_signals(Comparison(claimed(plain(text)), evidence)).values())


def labelled_sets(data):
    """By name, a list of `(supported, cases)`. A draft is several cases, and goes out if they all pass."""
    paths = [*data.glob("grounding-*.jsonl"), Path(__file__).parent / "data" / "grounding-docs-tuning.jsonl"]
    sets = {
        path.stem: [(row["supported"], [case(row["claim"], row["evidence"])]) for row in rows_of(path)]
        for path in paths
    }
    tests, chance = dict(sets), random.Random(1)
    for name, rows in draft_sets(data).items():
        if name.startswith("drafts-"):
            tests[name] = [
                (
                    row["faithful"],
                    [case(each.text, row["evidence"]) for each in cited_sentences(row["draft"], [])],
                )
                for row in rows
            ]
            sets[name] = [item for item in tests[name] if item[0]] + [
                (False, [case(text, row["evidence"])])
                for row in rows
                for kind, text in inventions(row, rows, chance)
                if kind == "from another answer"
            ]
    return sets, tests


def fit(sets):
    rows = []
    for items in sets:
        cases = [(label, each) for label, group in items for each in group]
        counts = Counter(label for label, _ in cases)
        rows += [
            (each[:-1], label, 1 / counts[label] / len(sets))
            for label, each in cases
            if isinstance(each, list)
        ]
    return fit_logistic(*(numpy.array(column, dtype=float) for column in zip(*rows, strict=True)), RIDGE)


def passing(items, weights):
    def passes(each):
        return each if isinstance(each, bool) else numpy.dot(each, weights) >= 0

    shares = [
        numpy.mean([all(map(passes, group)) for label, group in items if label == wanted])
        for wanted in (True, False)
    ]
    return "{:.2f} / {:.2f}".format(*shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    sets, tests = labelled_sets(parser.parse_args().data)
    weights = fit(list(sets.values())).round(2)
    print(dict(zip(scoring.WEIGHTS, weights.tolist(), strict=True)), "\nSupported / unsupported that pass:")
    for name, items in tests.items():
        unseen = fit([other for key, other in sets.items() if key != name])
        print(f"  {name:24} {passing(items, weights)}   left out of the fit {passing(items, unseen)}")


if __name__ == "__main__":
    main()
