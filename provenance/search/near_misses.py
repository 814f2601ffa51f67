"""Passages that look like an answer, and are about something else. No score can outweigh these."""

import re

from rapidfuzz import fuzz

from provenance.search.candidates import Candidate
from provenance.search.query import Query, Term
from provenance.text.opposites import actions_in, is_about_the_opposite
from provenance.text.sentences import sentences
from provenance.text.terms import is_identifier, terms

_LOOKS_ALIKE = 75  # per cent
_IDENTIFIER = re.compile(r"\S*(?:_|\d{3})\S*")
_NUMBERED = re.compile(r"([a-z]+|第) ?(\d+(?:\.\d+)*)")
_OWN_WORDS = 0.5
_REST_OF_SUBJECT = 0.5


def is_near_miss(query: Query, candidate: Candidate) -> bool:
    return (
        _is_another_identifier(query, candidate)
        or _is_another_clause(query, candidate)
        or _is_the_opposite(query, candidate)
        or _leaves_the_subject(query, candidate)
    )


def _is_another_identifier(query: Query, candidate: Candidate) -> bool:
    wanted = [term for term in query.own_terms if term.text in query.question.identifiers]
    lacking = [term for term in wanted if not _is_spelt_in(term, candidate)]
    if not lacking or (len(lacking) < len(wanted) and not query.question.is_short):
        return False
    absent = [term for term in lacking if not term.is_on_page(candidate.entry)]
    if absent and query.question.is_short:
        return True
    hit = candidate.hit
    others = {each for each in terms(f"{hit.heading}\n{hit.text}") if is_identifier(each) or each.isdigit()}
    suspects = lacking if query.question.is_short else absent
    return any(fuzz.ratio(term.text, other) >= _LOOKS_ALIKE for term in suspects for other in others)


def _is_another_clause(query: Query, candidate: Candidate) -> bool:
    """Rule 1, when the question names rule 2."""
    hit = candidate.hit
    label = _NUMBERED.match(hit.heading.rpartition(" > ")[2].lower())
    if not label or not query.question.is_short:
        return False
    asked = {pair for pair in _NUMBERED.findall(query.question.text.lower()) if pair[0] == label[1]}
    return bool(asked) and asked.isdisjoint(_NUMBERED.findall(f"{hit.heading}\n{hit.text}".lower()))


def _is_spelt_in(identifier: Term, candidate: Candidate) -> bool:
    """As it is, or with its parts joined in another way: Shift_JIS is Shift-JIS."""
    parts = terms(identifier.text)[1:]
    if identifier.token in candidate.tokens:
        return True
    is_unknown = not len(identifier.holders) and len(parts) > 1
    return is_unknown and " ".join(parts) in " ".join(terms(_IDENTIFIER.sub(" ", candidate.hit.text)))


def _is_the_opposite(query: Query, candidate: Candidate) -> bool:
    if not (query.question.is_short and actions_in(query.question.asking)):
        return False
    hit = candidate.hit
    own_heading = hit.heading.rpartition(" > ")[2] or hit.title
    topic = " ".join([own_heading, *sentences(hit.text[:400])[:1]])
    whole = f"{hit.title}\n{hit.heading}\n{hit.text}"
    return is_about_the_opposite(query.question.asking, topic, whole)


def _leaves_the_subject(query: Query, candidate: Candidate) -> bool:
    """A follow-up's passage has its own words, and what the question before it was about."""
    earlier = [term for term in query.terms if term.text not in query.question.weights]
    if not earlier:
        return False
    own = [term for term in query.own_terms if term.text in query.question.core]
    if own and _share(own, candidate) < _OWN_WORDS:
        return True
    names = [term for term in earlier if term.text in query.subject.names and len(term.holders)]
    known = [term for term in earlier if len(term.holders)] or earlier
    if any(term.is_near(candidate.entry) for term in names or [max(known, key=lambda term: term.weight)]):
        return False
    # "And the Heron?" puts one name in the place of another, and keeps the rest.
    brings_a_name = query.question.names or set(terms(candidate.hit.title)) & query.question.core
    rest = [term for term in known if term not in names]
    return bool(names and not brings_a_name) or _share(rest, candidate) < _REST_OF_SUBJECT


def _share(wanted: list[Term], candidate: Candidate) -> float:
    held = sum(term.weight * term.credit(candidate.tokens) for term in wanted)
    return held / sum(term.weight for term in wanted) if wanted else 1
