"""An evaluation as tables, as JSON and as a page that needs no other file."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path
from textwrap import indent

from django.template.loader import render_to_string

from receipts.evaluation.measuring import FEWEST_ANSWERS, FEWEST_UNANSWERABLE, Evaluation
from receipts.evaluation.results import Figures, Mistake, Point

_MISTAKES_SHOWN = 200
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b07c00", "#56b4e9")
_WIDTH, _HEIGHT = 560, 320


@dataclass(frozen=True)
class FigureTable:
    columns: list[str]
    rows: list[list[str]]


def tables(evaluation: Evaluation) -> list[FigureTable]:
    found = []
    for kind, means in evaluation.means.items():
        results = [result for result in evaluation.sets if result.kind == kind]
        rows = [[result.name, str(result.rows), *_cells(result.figures)] for result in results]
        if len(rows) > 1:
            rows.append(["Mean", "", *_cells(means)])
        found.append(FigureTable([kind.capitalize(), "Rows", *_headings(means)], rows))
        if lost := [[each.name, *map(str, each.lost_at.values())] for each in results if each.lost_at]:
            found.append(FigureTable(["Misses, by stage", *_headings(results[0].lost_at)], lost))
        for each in results:
            if typed := [[name, *_cells(figures)] for name, figures in each.by_type.items()]:
                found.append(FigureTable([f"{each.name}, by type", *_headings(means)], typed))
    return found


def notices(evaluation: Evaluation) -> list[str]:
    return list(dict.fromkeys(result.notice for result in evaluation.sets if result.notice))


def mistake_text(set_name: str, mistake: Mistake) -> str:
    stage = f"lost at {mistake.stage}, " if mistake.stage else ""
    rank = f", gold page ranked {mistake.rank}" if mistake.rank else ""
    parts = {
        "Fault": mistake.fault,
        "Asked": mistake.asked,
        "Searched": mistake.query,
        "Got": mistake.got,
        "Expected": mistake.expected,
    }
    lines = [f"{name:<10}{indent(text, ' ' * 10).lstrip()}" for name, text in parts.items() if text]
    return "\n".join([f"{set_name} {mistake.id}: {stage}score {mistake.score:.2f}{rank}", *lines, ""])


def advice(evaluation: Evaluation) -> str:
    point, wanted = evaluation.suggestion, evaluation.wanted_precision
    if not evaluation.curve:
        return ""
    if not evaluation.can_advise:
        return (
            f"Too few questions to suggest a relevance threshold. That takes {FEWEST_ANSWERS} that get "
            f"an answer, and {FEWEST_UNANSWERABLE} that are labelled unanswerable."
        )
    if point is None:
        return (
            f"No relevance threshold reaches a precision of {wanted:g} on {FEWEST_ANSWERS} or more answers."
        )
    return (
        f"For a precision of {wanted:g}, set the purpose's relevance threshold to {point.threshold:.2f}: "
        f"precision {point.precision:.3f} at coverage {point.coverage:.3f}."
    )


def write_files(evaluation: Evaluation, folder: Path) -> list[Path]:
    lines = [(r.name, c, r.curve) for r, c in zip(evaluation.sets, cycle(_COLOURS)) if r.curve]
    if len(lines) > 1:
        lines.append(("Mean", "#111", evaluation.curve))
    page = {
        "notices": notices(evaluation),
        "tables": tables(evaluation),
        "advice": advice(evaluation),
        "lines": [(name, colour, " ".join(_places(curve))) for name, colour, curve in lines],
        "suggested": [
            each.split(",") for each in _places([evaluation.suggestion] if evaluation.suggestion else [])
        ],
        "ticks": [(f"{step / 5:.1f}", _WIDTH * step // 5, _HEIGHT * (5 - step) // 5) for step in range(6)],
        "sets": [(r.name, len(r.mistakes), r.mistakes[:_MISTAKES_SHOWN]) for r in evaluation.sets],
    }
    files = {
        folder / "evaluation.json": json.dumps(asdict(evaluation), ensure_ascii=False, indent=1),
        folder / "evaluation.html": render_to_string("receipts/evaluation.html", page),
    }
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    return list(files)


def _headings(names: Iterable[str]) -> list[str]:
    return [name.replace("_", " ").capitalize() for name in names]


def _cells(figures: Figures) -> list[str]:
    return [
        "-" if value is None else f"{value:.0f}" if name.startswith("median") else f"{value:.3f}"
        for name, value in figures.items()
    ]


def _places(curve: list[Point]) -> list[str]:
    return [
        f"{point.coverage * _WIDTH:.1f},{(1 - point.precision) * _HEIGHT:.1f}"
        for point in curve
        if point.precision is not None and point.coverage is not None
    ]
