"""What can be seen, without a model, of whether a passage answers a question.

Every signal is a share of the question or a rarity on a scale of 0 to 1, never a raw score. That is what
lets one set of weights serve both languages and any size of corpus.
"""

from collections.abc import Mapping
from math import log

from provenance.kinds import Kind
from provenance.search.hits import Hit
from provenance.search.query import Query
from provenance.text.characters import language_of
from provenance.text.sentences import sentences

_SMALL_CORPUS = 150
_MOST_SENTENCES = 200


def signals(query: Query, hit: Hit, tokens: str) -> dict[str, float]:
    question, weights = query.question, query.weights
    total = sum(weights.values())

    def share(*parts: Mapping[str, float]) -> float:
        return sum(weights[term] * credit for term, credit in _merged(*parts).items()) / total

    def rarest_word(found: Mapping[str, float]) -> float:
        return max(min(1, sum(weights[t] * found.get(t, 0) for t in word)) for word in question.words)

    parts = sentences(hit.text)
    heading = hit.heading.rpartition(" > ")[2] or hit.title
    is_question = hit.kind == Kind.FAQ or heading.endswith(("?", "？", "か"))
    if is_question:
        parts.insert(0, heading)  # the text under a question need not repeat it
    parts[_MOST_SENTENCES:] = ["\n".join(parts[_MOST_SENTENCES:])]
    within = {part: found for part in parts if (found := question.found_in(part))} or {"": {}}
    prose = [found for part, found in within.items() if not part.startswith(("```", "~~~"))] or [{}]
    above = question.found_in(f"{hit.title}\n{hit.heading}")
    anywhere = _merged(above, *within.values())
    by_sentence = {part: share(above, within.get(part, {})) for part in parts}
    best = max(by_sentence.values())
    close = (part for part, score in by_sentence.items() if score >= 0.8 * best)
    expected = any(map(question.could_be_answered_by, close))
    coverage = share(anywhere)
    smallness = max(0, 1 - log(query.passages + 1, _SMALL_CORPUS))
    return {
        "bm25": query.bm25(tokens),
        "phrasing": query.phrasing(tokens),
        "in_passage": coverage,
        "in_prose": share(above, *prose),
        "in_body": share(*within.values()),
        "in_sentence": best,
        "in_sentence_alone": max(map(share, prose)),
        "heading_asked": query.heading_asked(tokens),
        "in_heading": share(question.found_in(heading)),
        "heading_is_question": is_question,
        "other_language": question.language != language_of(hit.title + hit.text),
        "weight_in_sentence": log(1 + best * total),
        "weight_missing": log(1 + (1 - coverage) * total),
        "rarest_word": rarest_word(anywhere),
        "rarest_word_in_heading": rarest_word(above),
        "name_missing": max((1 - anywhere.get(term, 0) for term in question.names), default=0),
        "expected_answer": expected,
        "no_expected_answer": bool(question.expects) and not expected,
        # Among a few pages, a match is less often chance and a missing word says less.
        "small_corpus": smallness,
        "in_small_corpus": coverage * smallness,
    }


def _merged(*parts: Mapping[str, float]) -> dict[str, float]:
    merged: dict[str, float] = {}
    for part in parts:
        for term, credit in part.items():
            if credit > merged.get(term, 0):
                merged[term] = credit
    return merged
