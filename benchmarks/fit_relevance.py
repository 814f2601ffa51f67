"""Fits provenance/search/weights.json, and measures the answers to each set with a fit that left it out.

    python -m benchmarks.fit_relevance DATA WORK [--write]

DATA holds the help-*, support-* and qa-* sets and vue-guide. WORK keeps the imported corpora.
"""

import argparse
import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from benchmarks.labelled import Labelled, loaded  # noqa: E402
from benchmarks.regression import fit_logistic, fit_ranking  # noqa: E402
from provenance.kinds import Kind  # noqa: E402
from provenance.models import Capture  # noqa: E402
from provenance.scope import Scope  # noqa: E402
from provenance.search.candidates import Candidate, add_heading_cosines  # noqa: E402
from provenance.search.near_misses import is_near_miss  # noqa: E402
from provenance.search.query import Query  # noqa: E402
from provenance.search.relevance import WEIGHTS, WEIGHTS_FILE, judge, tier_of  # noqa: E402
from provenance.search.searcher import find_candidates, reranked, shortlist  # noqa: E402
from provenance.search.windows import window  # noqa: E402
from receipts.evaluation.answers import Asking, measure_answers  # noqa: E402
from receipts.evaluation.sets import QuestionRow, QuestionSet  # noqa: E402
from receipts.evaluation.usefulness import holds_answer  # noqa: E402
from receipts.pipeline.without_model.follow_ups import queries_for  # noqa: E402

FEATURES = {
    "words": {
        "rank": ["bm25", "in_sentence", "heading_asked", "phrasing", "prose"],
        "gate": ["bm25", "in_body", "phrasing", "in_small_corpus", "unknown", "name_missing", "lead"],
    },
    "english": {
        "rank": ["cosine", "heading_cosine", "in_body", "prose"],
        "gate": ["cosine", "in_body", "heading_asked", "name_missing", "asks_a_figure", "report",
                 "in_small_corpus", "lead"],
    },
    "multilingual": {
        "rank": ["cosine", "bm25"],
        "gate": ["cosine", "in_body", "in_small_corpus", "lead"],
    },
    "reranked": {
        "rank": ["reranker", "cosine", "bm25"],
        "gate": ["reranker", "cosine", "in_sentence", "name_missing", "asks_a_figure", "in_small_corpus"],
    },
}  # fmt: skip
# Set, not fitted: the labelled questions have too few of these.
SET = {
    "rank": {"defines": 3.0, "has_the_row": 7.0, "changelog": -2.5},
    "gate": {"defines": 1.0, "has_the_row": 1.0, "identifier": 2.0, "unrelated": -5.0},
}
# A wrong answer costs more than a suggestion, so relevance 0.5 stands for better than even odds. In log-odds:
CAUTION = {"words": 0.4, "english": 0.8, "multilingual": 0.9, "reranked": 0.9}
REAL_USE = ("help-", "support-")
SHOWN = ("useful", "precision", "within_a_press", "needless_suggestions", "median_characters", "median_ms")


@dataclass
class Case:
    family: str
    query: Query
    found: dict[str, list[Candidate]]  # by the tiers that this question teaches
    right: set[Candidate]  # an answer from one of these cites what the label names
    holding: set[Candidate]  # those of them that also hold the answer, and so should rank first
    importance: float = 1


def gather(labelled: Labelled) -> list[Case]:
    rows = zip(labelled.rows, labelled.gold_sources(), strict=True)
    return [case for row, gold in rows if (case := _case(labelled, row, gold))]


def _case(labelled: Labelled, row: QuestionRow, gold: set[int]) -> Case | None:
    reading = queries_for(row.question, [turn.value for turn in row.conversation or []])[0]
    query, found = find_candidates(reading.text, list(Kind), Scope(), reading.subject, str)
    if not (found := [each for each in found if not is_near_miss(query, each)]):
        return None
    tier = tier_of(found)
    best = reranked(query.meaning, judge(query, shortlist(query, found, tier, str), tier))
    if tier == "english":
        add_heading_cosines(query, found, str)
    right = {each for each in found if each.hit.source_id in gold}
    holding = {
        each
        for each in right
        if not row.has_gold_answer or holds_answer(_shown(each), row.answers, row.reference_answer)
    }
    # Every question teaches the words tier, which must serve when there is no model.
    tiers = {"words": found, tier: found} | ({"reranked": best} if best else {})
    return Case(labelled.family, query, tiers, holding if labelled.has_long_pages else right, holding)


def _shown(candidate: Candidate) -> str:
    page = Capture.objects.get(pk=candidate.hit.capture_id).readable
    start, end = window(page, candidate.span, candidate.section)
    return f"{candidate.hit.own_heading}\n{page[start:end]}"


def fit(cases: list[Case]) -> None:
    # A large set counts for more than a small one, but not in proportion. Real use counts double.
    sizes = Counter(case.family for case in cases)
    for case in cases:
        case.importance = (150 / sizes[case.family]) ** 0.7 * (1 + case.family.startswith(REAL_USE))
    for tier in FEATURES:
        _fit_tier(tier, [case for case in cases if tier in case.found])


def _fit_tier(tier: str, cases: list[Case]) -> None:
    rank, gate = FEATURES[tier]["rank"], FEATURES[tier]["gate"]
    labels = [np.array([each in case.holding for each in case.found[tier]]) for case in cases]
    groups = [
        (_table(case.found[tier], rank), right, case.importance)
        for case, right in zip(cases, labels, strict=True)
        if right.any() and not right.all()
    ]
    WEIGHTS[tier] = {"rank": _named(rank, fit_ranking(groups, ridge=0.1)) | SET["rank"], "gate": {}}
    firsts = [judge(case.query, case.found[tier], tier)[0].candidate for case in cases]
    right = np.array([first in case.right for first, case in zip(firsts, cases, strict=True)])
    weights = fit_logistic(_table(firsts, gate), right, np.array([c.importance for c in cases]), ridge=0.3)
    weights[-1] -= CAUTION[tier]
    weights[gate.index("in_small_corpus")] += CAUTION[tier] * (tier == "english")  # few pages, few lookalikes
    WEIGHTS[tier]["gate"] = _named([*gate, "bias"], weights) | SET["gate"]


def _table(candidates: list[Candidate], names: list[str]) -> np.ndarray:
    return np.array([[each.features[name] for name in names] for each in candidates], dtype=float)


def _named(names: list[str], weights: np.ndarray) -> dict[str, float]:
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def report_left_out(labelled: Labelled, cases: list[Case]) -> None:
    """Through the whole pipeline, as `evaluate` does."""
    fit([case for case in cases if case.family != labelled.family])
    questions = QuestionSet(labelled.name, None, labelled.rows)
    figures = measure_answers(questions, Asking(), lambda: None, lambda *_: None).figures
    print(f"{labelled.name:18}", *(f"{name} {figures[name] or 0:.3f}" for name in SHOWN), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    cases = [case for each in loaded(options.data, options.work) for case in gather(each)]
    if options.write:
        fit(cases)
        WEIGHTS_FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")
    for each in loaded(options.data, options.work):
        if each.name.startswith(REAL_USE):
            report_left_out(each, cases)


if __name__ == "__main__":
    main()
