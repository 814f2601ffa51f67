"""What can be seen of whether a passage answers a question.

Every feature is a share of the question or a cosine, never a raw score. That is what lets one set of weights
serve both languages and any size of corpus.
"""

import re
from collections.abc import Sequence
from math import log
from statistics import fmean

import numpy as np

from provenance.search.candidates import Candidate
from provenance.search.index import PART_END, SENTENCE_END
from provenance.search.query import NEAR, Query
from provenance.text.characters import language_of
from provenance.text.links import without_links
from provenance.text.terms import terms

_K1, _B = 1.2, 0.6
_K1_AROUND = 0.6
_SMALL_CORPUS = 300  # passages
_FULL_PASSAGE = 500  # characters
_MAIN_WORD, _NEARLY_ALL = 0.3, 0.75  # of the question
_TABLE = re.compile(r"^(\|.*)\n\|[ :|-]+\n((?:\|.*\n?)+)", re.MULTILINE)
_STEPS_OR_CODE = re.compile(r"```|\n2\. ")


def add_features(query: Query, found: Sequence[Candidate]) -> None:
    usual_length = fmean(len(each.tokens) for each in found) or 1
    for each, around in zip(found, _surroundings(query, found), strict=True):
        each.features.update(around, **_of_words(query, each, usual_length), **_of_kind(query, each))


def _of_words(query: Query, candidate: Candidate, usual_length: float) -> dict[str, float]:
    question, tokens, total = query.question, candidate.tokens, query.weight
    heading, above, body = [*tokens.split(PART_END), "", ""][:3]
    held = [(term, credit) for term in query.terms if (credit := term.credit(tokens))]
    damping = _K1 * (1 - _B + _B * len(tokens) / usual_length)
    counts = [(term.weight, tokens.count(term.token) or credit) for term, credit in held]
    in_above = [term.weight * term.credit(above) for term, _ in held]
    by_sentence = [[t.weight * t.credit(each) for t, _ in held] for each in body.split(SENTENCE_END)]
    in_sentence = max(sum(map(max, in_above, each)) for each in by_sentence)
    in_heading = [term for term, _ in held if term.heads(heading)]
    name_missing = any(not term.credit(tokens) for term in query.names)
    defined = sum(term.weight for term in in_heading if term.text in question.identifiers)
    is_section = candidate.hit.heading not in ("", candidate.hit.title)
    # Among a few pages, a match is seldom chance.
    smallness = max(0, 1 - log(query.passages + 1, _SMALL_CORPUS))
    return {
        "bm25": sum(weight * n / (n + damping) for weight, n in counts) / total,
        "in_body": sum(t.weight * (1 if is_section and t in in_heading else t.credit(body)) for t, _ in held)
        / total,
        "in_sentence": in_sentence / total,
        "weight_in_sentence": log(1 + in_sentence),
        "in_small_corpus": smallness * (in_sentence + max(map(sum, by_sentence))) / total / 2,
        "heading_asked": min(1, len(in_heading) / (len(heading.split()) or 1)),
        "defines": min(1, defined / total / _MAIN_WORD),
        "has_the_row": _has_the_row(query, candidate),
        "identifier": sum(term.weight for term, _ in held if term.text in question.identifiers) / total,
        "phrasing": sum(weight for pair, weight in query.pairs if pair in tokens) / total,
        "name_missing": name_missing,
        "fact_without_name": name_missing and question.asks_for_a_fact,
    }


def _has_the_row(query: Query, candidate: Candidate) -> bool:
    """Whether the question is a cell of a table: it names a row, and with the header nearly all is said."""
    question = query.question
    for header, rows in (
        _TABLE.findall(candidate.hit.text) if question.is_short and "\n|" in candidate.hit.text else ()
    ):
        columns = question.weights.keys() & terms(header)
        for row in rows.splitlines() if columns else ():
            key = set(terms(without_links(row).split("|")[1]))
            said = sum(term.weight for term in query.terms if term.text in key | columns)
            if key - columns and key <= question.weights.keys() and said >= _NEARLY_ALL * query.weight:
                return True
    return False


def _of_kind(query: Query, candidate: Candidate) -> dict[str, float]:
    question, hit = query.question, candidate.hit
    return {
        "cosine": candidate.cosine or 0,
        "is_report": question.is_report,
        "foreign_name": _is_about_another_name(query, candidate),
        "expected": bool(question.expects and question.expects.search(hit.text)),
        "shows_how": question.asks_how and bool(_STEPS_OR_CODE.search(hit.text)),
        "size": min(1, len(hit.text) / _FULL_PASSAGE),
        "changelog": candidate.is_changelog and not question.asks_about_changes,
        "other_language": question.language != language_of(hit.title + hit.text),
    }


def _is_about_another_name(query: Query, candidate: Candidate) -> bool:
    """One that no page has, or that is most of the question and not on this page. A report's are its own."""
    absent = [t for t in query.names if not t.text[0].isdigit() and not t.is_on_page(candidate.entry)]
    is_the_point = 2 * sum(term.weight for term in absent) > query.weight
    return not query.question.is_report and (is_the_point or any(not len(t.holders) for t in absent))


def _surroundings(query: Query, found: Sequence[Candidate]) -> list[dict[str, float]]:
    """With the passages on either side: all of a short page, and a section or so of a long one."""
    entries = np.array([each.entry for each in found])
    weights = np.array([term.weight for term in query.terms])
    counts = np.array([term.count_between(entries - NEAR, entries + NEAR) for term in query.terms])
    bm25 = weights @ (counts / (counts + _K1_AROUND)) / query.weight
    needed = np.array([term.text in query.question.core and not term.synonyms for term in query.terms])
    missing = ((weights * needed)[:, None] * (counts == 0)).max(axis=0)
    is_near = abs(entries[:, None] - entries) <= NEAR
    cosines = (is_near * np.array([each.cosine or 0 for each in found])).max(axis=1)
    unknown = sum(t.weight for t in query.own_terms if not len(t.holders) and not t.synonyms) / query.weight
    return [
        {
            "bm25_around": a,
            "cosine_around": b,
            "missing_around": c,
            "unknown": unknown,
        }
        for a, b, c in zip(bm25.tolist(), cosines.tolist(), missing.tolist(), strict=True)
    ]
