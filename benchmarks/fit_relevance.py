"""Fits provenance/search/weights.json, and prints what each set scores when the fit has not seen it.

    python -m benchmarks.fit_relevance DATA [--write]

DATA holds the qa-* sets and vue-guide. Needs NumPy. With COUNTERFOIL_MODELS=on it fits the models tier,
which builds on the base weights, so fit those first.
"""

import argparse
import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

import django
import numpy as np
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from benchmarks.labelled import corpora  # noqa: E402
from benchmarks.regression import fit_logistic, fit_ranking  # noqa: E402
from provenance.kinds import Kind  # noqa: E402
from provenance.search.candidates import Candidate, by_terms  # noqa: E402
from provenance.search.query import Query  # noqa: E402
from provenance.search.relevance import WEIGHTS, WEIGHTS_FILE, Judged, judge, weigh  # noqa: E402
from provenance.search.second_look import by_meaning, reranked, settled  # noqa: E402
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
RERANKED = ["terms", "reranker", "small_corpus"]
MEANING = ["reranker", "cosine", "other_language", "small_corpus", "name_missing"]
# A wrong answer costs more than a handoff, so relevance 0.5 stands for better than even odds. In log-odds:
CAUTION = {"gate": 0.5, "reranked": 1.3, "meaning": 1.7}
# Across languages the terms cannot vouch for a passage, so there the same caution would stop nearly all.
LESS_CAUTION_ACROSS = 0.9

Example = tuple["Case", Candidate]


@dataclass
class Case:
    set: str
    row: QuestionRow
    candidates: list[Candidate]
    settled: list[Judged] = field(default_factory=list)
    reranked: list[Candidate] = field(default_factory=list)
    by_meaning: list[Candidate] = field(default_factory=list)
    importance: float = 1

    @property
    def family(self) -> str:
        """Sets that share pages or questions are held out together."""
        return self.set if self.set.startswith("qa-") else "vue" if "vue" in self.set else "handbook"

    def is_right(self, candidate: Candidate) -> bool:
        return self.row.answerable and page_of(candidate.hit.url) in self.row.urls


def gather(data: Path) -> list[Case]:
    cases = []
    for name, rows in corpora(data, across_languages=settings.COUNTERFOIL_MODELS):
        for row in rows:
            cases.append(case := Case(name, row, []))
            if not (question := read_question(row.question)).words:
                continue
            query = Query.of(question)
            case.candidates = by_terms(query, list(Kind), 8)
            if settings.COUNTERFOIL_MODELS:
                case.settled = settled(judged := judge(case.candidates))
                case.reranked = reranked(row.question, judged)
                if not case.settled and (not judged or judged[0].log_odds < 1.5):
                    case.by_meaning = by_meaning(row.question, query, list(Kind))
    sizes = Counter(case.family for case in cases if case.candidates)
    for case in cases:
        case.importance = (mean(sizes.values()) / sizes[case.family]) ** 0.5
    return cases


def table(candidates: Sequence[Candidate], names: list[str]) -> np.ndarray:
    return np.array([[each.signals[name] for name in names] for each in candidates], dtype=float)


def fit_gate(gate: str, names: list[str], examples: list[Example]) -> None:
    weights = fit_logistic(
        table([candidate for _, candidate in examples], names),
        np.array([case.is_right(candidate) for case, candidate in examples]),
        np.array([case.importance for case, _ in examples]),
        ridge=1,
    )
    weights[-1] -= CAUTION[gate]
    WEIGHTS[gate] = dict(zip([*names, "bias"], weights.round(2).tolist(), strict=True))


def fit_base(cases: list[Case]) -> None:
    groups = [
        (table(case.candidates, RANK), right, case.importance)
        for case in cases
        if (right := np.array([case.is_right(each) for each in case.candidates])).any() and not right.all()
    ]
    WEIGHTS["rank"] = dict(zip(RANK, fit_ranking(groups, ridge=1.5).round(2).tolist(), strict=True))
    WEIGHTS["gate"] = {}
    fit_gate("gate", GATE, [(case, best.candidate) for case in cases if (best := best_in_base(case))])


def fit_models(cases: list[Case]) -> None:
    # Which candidate comes first depends on the weights, so start from a guess and fit twice.
    WEIGHTS["reranked"], WEIGHTS["meaning"] = {"terms": 1, "reranker": 0.3}, {"reranker": 1}
    for _ in range(2):
        firsts = [(case, best.candidate) for case in cases if (best := best_by("reranked", case.reranked))]
        fit_gate("reranked", RERANKED, firsts)
    left = [case for case in cases if not (best := best_by("reranked", case.reranked)) or best.log_odds < 0]
    for _ in range(2):
        firsts = [(case, best.candidate) for case in left if (best := best_by("meaning", case.by_meaning))]
        fit_gate("meaning", MEANING, firsts)
    WEIGHTS["meaning"]["other_language"] = round(
        WEIGHTS["meaning"]["other_language"] + LESS_CAUTION_ACROSS, 2
    )


def best_by(gate: str, candidates: list[Candidate]) -> Judged | None:
    judged = [Judged(each, weigh(gate, each.signals)) for each in candidates]
    return max(judged, key=lambda each: each.log_odds, default=None)


def best_in_base(case: Case) -> Judged | None:
    return next(iter(judge(case.candidates)), None)


def best_with_models(case: Case) -> Judged | None:
    best = case.settled[0] if case.settled else best_by("reranked", case.reranked)
    return best if best and best.log_odds >= 0 else best_by("meaning", case.by_meaning)


def score(cases: list[Case], best_of: Callable[[Case], Judged | None]) -> dict[str, tuple[float, float]]:
    """Precision and coverage at relevance 0.5, for each set."""
    figures = {}
    for name in dict.fromkeys(case.set for case in cases):
        own = [case for case in cases if case.set == name]
        sent = [
            case.is_right(best.candidate) for case in own if (best := best_of(case)) and best.log_odds >= 0
        ]
        figures[name] = (sum(sent) / max(1, len(sent)), sum(sent) / sum(case.row.answerable for case in own))
    return figures


def fit_and_report(cases: list[Case]) -> None:
    fit, best_of = (fit_models, best_with_models) if settings.COUNTERFOIL_MODELS else (fit_base, best_in_base)
    held_out = {}
    for family in dict.fromkeys(case.family for case in cases):
        fit([case for case in cases if case.family != family])
        held_out |= score([case for case in cases if case.family == family], best_of)
    fit(cases)
    fitted = score(cases, best_of)
    for figures in (held_out, fitted):
        figures["mean of qa-*"] = tuple(np.mean([v for k, v in figures.items() if k.startswith("qa-")], 0))
    for name, after in fitted.items():
        print(
            "{:16} held out {:.3f} at {:.3f}, fitted {:.3f} at {:.3f}".format(name, *held_out[name], *after)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    fit_and_report(gather(options.data))
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    main()
