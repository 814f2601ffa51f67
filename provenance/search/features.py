"""The features from which `relevance` judges whether a passage answers a question.

Every feature is a share of the question or a cosine, never a raw score. That is what lets one set of weights
serve any size of corpus.
"""

import re
from collections.abc import Sequence
from math import log
from statistics import fmean

from provenance.search.candidates import Candidate
from provenance.search.index import PART_END, SENTENCE_END
from provenance.search.query import Query
from provenance.text.characters import language_of
from provenance.text.labels import labels_in, opening_label
from provenance.text.links import without_link_texts, without_links
from provenance.text.terms import terms

_K1, _B = 1.2, 0.6
_SMALL_CORPUS = 300  # passages
_FULL_PASSAGE = 500  # characters
_BY_CHANCE = 0.2  # a share of the question, or a cosine
_MAIN_WORD, _NEARLY_ALL = 0.3, 0.75  # of the question
_TABLE = re.compile(r"^(\|.*)\n\|[ :|-]+\n((?:\|.*\n?)+)", re.MULTILINE)


def add_features(query: Query, found: Sequence[Candidate]) -> None:
    usual_length = fmean(len(each.tokens) for each in found) or 1
    unknown = sum(t.weight for t in query.own_terms if not len(t.holders) and not t.synonyms) / query.weight
    for each in found:
        hit = each.hit
        each.features.update(
            _of_words(query, each, usual_length),
            unknown=unknown,
            # A long problem report seldom matches a passage word for word.
            report=query.question.is_report * log(1 + query.weight),
            unrelated=max(query.own_share(each.tokens), each.cosine or 0) < _BY_CHANCE,
            asks_a_figure=bool(query.question.expects),  # pages often have its topic, and not the figure
            cosine=each.cosine or 0,
            heading_cosine=0,  # worked out only for the best few
            # A table of contents or a stub has the question's words, and says nothing.
            prose=min(1, len(without_link_texts(hit.text)) / _FULL_PASSAGE),
            has_the_row=_has_the_row(query, each),
            changelog=each.is_changelog and not query.question.asks_about_changes,
            other_language=query.question.language != language_of(hit.title + hit.text),
        )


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
    # In "What does rule 3 say?", the number names one exact thing, as an identifier does.
    label = opening_label(candidate.hit.own_heading)
    exact = {*question.identifiers, *([label.number] if label and label in labels_in(question.text) else [])}
    defined = sum(term.weight for term in in_heading if term.text in exact)
    is_section = candidate.hit.heading not in ("", candidate.hit.title)
    # Among a few pages, a match is seldom chance.
    smallness = max(0, 1 - log(query.passages + 1, _SMALL_CORPUS))
    return {
        "bm25": sum(weight * n / (n + damping) for weight, n in counts) / total,
        "in_body": sum(t.weight * (1 if is_section and t in in_heading else t.credit(body)) for t, _ in held)
        / total,
        "in_sentence": in_sentence / total,
        "in_small_corpus": smallness * (in_sentence + max(map(sum, by_sentence))) / total / 2,
        "heading_asked": min(1, len(in_heading) / (len(heading.split()) or 1)),
        "defines": min(1, defined / total / _MAIN_WORD),
        "identifier": sum(term.weight for term, _ in held if term.text in question.identifiers) / total,
        "phrasing": sum(weight for ways, weight in query.pairs if any(each in tokens for each in ways))
        / total,
        "name_missing": any(not term.credit(tokens) for term in query.names),
    }


def _has_the_row(query: Query, candidate: Candidate) -> bool:
    """Whether the question asks for a table's cell: a row's name and a header cover nearly all of it."""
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
