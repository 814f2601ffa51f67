"""Fits provenance/search/weights.json, and prints what each set scores when the fit has not seen it.

    python -m benchmarks.fit_relevance DATA [--write]

DATA holds the qa-* sets and vue-guide. Needs NumPy.
"""

import argparse
import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from benchmarks.labelled import corpora  # noqa: E402
from benchmarks.regression import fit_logistic, fit_ranking  # noqa: E402
from provenance.kinds import Kind  # noqa: E402
from provenance.search.candidates import Candidate, by_terms  # noqa: E402
from provenance.search.query import Query  # noqa: E402
from provenance.search.relevance import WEIGHTS, WEIGHTS_FILE, Judged, judge  # noqa: E402
from provenance.text.questions import read_question  # noqa: E402
from receipts.evaluation.sets import QuestionRow, page_of  # noqa: E402

RANK = [
    "bm25", "phrasing", "in_passage", "in_prose", "in_sentence_alone", "heading_asked", "weight_in_sentence",
    "weight_missing", "name_missing", "expected_answer",
]  # fmt: skip
GATE = [
    "bm25", "phrasing", "in_body", "in_sentence_alone", "weight_missing", "rarest_word",
    "rarest_word_in_heading", "name_missing", "no_expected_answer", "in_small_corpus", "stands_out",
]  # fmt: skip
# A wrong answer costs more than a handoff, so relevance 0.5 stands for better than even odds.
CAUTION = 0.5


@dataclass
class Case:
    set: str
    row: QuestionRow
    candidates: list[Candidate]
    importance: float = 1

    @property
    def family(self) -> str:
        """Sets that share pages or questions are held out together."""
        return self.set if self.set.startswith("qa-") else "vue" if "vue" in self.set else "handbook"

    def is_right(self, candidate: Candidate) -> bool:
        return self.row.answerable and page_of(candidate.hit.url) in self.row.urls


def gather(data: Path) -> list[Case]:
    cases = []
    for name, rows in corpora(data):
        for row in rows:
            question = read_question(row.question)
            cases.append(
                Case(name, row, by_terms(Query.of(question), list(Kind), 8) if question.words else [])
            )
    sizes = Counter(case.family for case in cases if case.candidates)
    for case in cases:
        case.importance = (mean(sizes.values()) / sizes[case.family]) ** 0.5
    return cases


def table(signals: Sequence[dict[str, float]], names: list[str]) -> np.ndarray:
    return np.array([[each[name] for name in names] for each in signals], dtype=float)


def fit_gate(examples: list[tuple[dict[str, float], bool, float]], names: list[str], caution: float) -> dict:
    signals, right, importance = zip(*examples, strict=True)
    weights = fit_logistic(table(signals, names), np.array(right), np.array(importance), ridge=1)
    weights[-1] -= caution
    return dict(zip([*names, "bias"], weights.round(2).tolist(), strict=True))


def fit(cases: list[Case]) -> None:
    groups = [
        (table([each.signals for each in case.candidates], RANK), right, case.importance)
        for case in cases
        if (right := np.array([case.is_right(each) for each in case.candidates])).any() and not right.all()
    ]
    WEIGHTS["rank"] = dict(zip(RANK, fit_ranking(groups, ridge=1.5).round(2).tolist(), strict=True))
    WEIGHTS["gate"] = {}
    firsts = [(case, judge(case.candidates)[0].candidate) for case in cases if case.candidates]
    WEIGHTS["gate"] = fit_gate(
        [(c.signals, case.is_right(c), case.importance) for case, c in firsts], GATE, CAUTION
    )


def report(cases: list[Case], best: Callable[[Case], list[Judged]]) -> dict[str, tuple[float, float]]:
    figures = {}
    for name in dict.fromkeys(case.set for case in cases):
        own = [case for case in cases if case.set == name]
        sent = [c.is_right(top[0].candidate) for c in own if (top := best(c)) and top[0].relevance >= 0.5]
        figures[name] = (sum(sent) / max(1, len(sent)), sum(sent) / sum(case.row.answerable for case in own))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    cases = gather(options.data)
    held_out = {}
    for family in dict.fromkeys(case.family for case in cases):
        fit([case for case in cases if case.family != family])
        held_out |= report([case for case in cases if case.family == family], lambda c: judge(c.candidates))
    fit(cases)
    fitted = report(cases, lambda c: judge(c.candidates))
    for figures in (held_out, fitted):
        figures["mean of qa-*"] = tuple(np.mean([v for k, v in figures.items() if k.startswith("qa-")], 0))
    for name in fitted:
        print(
            "{:16} held out {:.3f} at {:.3f}, fitted {:.3f} at {:.3f}".format(
                name, *held_out[name], *fitted[name]
            )
        )
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    main()
