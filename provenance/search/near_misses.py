"""Passages that look like an answer, and are about something else. No score outweighs these."""

import re
from functools import lru_cache

from django.conf import settings
from rapidfuzz import fuzz

from provenance.search.candidates import Candidate
from provenance.search.index import PART_END
from provenance.search.query import Query, Term
from provenance.search.synonyms import spelt_out
from provenance.text.actions import actions_in, asked_action, may_be_the_reverse
from provenance.text.japanese import place_names
from provenance.text.labels import labels_in, opening_label
from provenance.text.links import without_links
from provenance.text.sentences import sentences
from provenance.text.terms import is_identifier, terms, words

_LOOKS_ALIKE = 75  # per cent
_CODE_LIKE_WORD = re.compile(r"\S*(?:_|\d{3})\S*")
_NAME = r"((?<![A-Za-z])[a-z]{0,3}[A-Z][A-Za-z]+|[ァ-ヺー]{2,}?)"
_INITIALS = re.compile(r"\b[A-Z]{2,3}\b")
_OWN_WORDS = 0.5
_REST_OF_SUBJECT = 0.5
_HALF_THE_THING, _LITTLE_OF_THE_THING = 0.5, 0.25  # by weight


def is_near_miss(query: Query, candidate: Candidate) -> bool:
    return (
        _is_another_identifier(query, candidate)
        or _is_another_clause(query, candidate)
        # Only where the pages head sections with the asked name too. Otherwise iPhone may be their iOS.
        or _names_another(query, candidate, _heading_lines(candidate), only_headings=True)
    )


def is_in_doubt(query: Query, candidate: Candidate) -> bool:
    """Whether the passage may be about something else. It can then be suggested, but never sent."""
    question, hit = query.question, candidate.hit
    answering = max(sentences(without_links(hit.text)), key=question.share_in, default="")
    return (
        # A capital that opens a sentence marks no name.
        _names_another(query, candidate, [*_heading_lines(candidate), answering[1:]])
        or _is_another_place(query, candidate, answering)
        or may_be_the_reverse(
            question, f"{hit.title}\n{hit.heading}", without_links(hit.text), query.other_names
        )
        or _is_done_to_another_thing(query, candidate)
        or _swaps_a_word(query, candidate)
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
    """Whether the passage is headed rule 1, say, when the question names rule 2."""
    hit = candidate.hit
    label = opening_label(hit.own_heading) if hit.heading else None
    if not label or not query.question.is_short:
        return False
    asked = {each for each in labels_in(query.question.text) if each.word == label.word}
    return bool(asked) and asked.isdisjoint(labels_in(f"{hit.heading}\n{hit.text}"))


def _is_spelt_in(identifier: Term, candidate: Candidate) -> bool:
    """As it is, or with its parts joined in another way: Shift_JIS is Shift-JIS."""
    parts = terms(identifier.text)[1:]
    if identifier.token in candidate.tokens:
        return True
    is_unknown = not len(identifier.holders) and len(parts) > 1
    return is_unknown and " ".join(parts) in " ".join(terms(_CODE_LIKE_WORD.sub(" ", candidate.hit.text)))


def _is_done_to_another_thing(query: Query, candidate: Candidate) -> bool:
    """Whether the passage has the asked verb for another object: creating a token, for "create a team"."""
    if (asked := asked_action(query.question)) is None:
        return False
    verb = [term for term in query.own_terms if term.text in terms(asked.verb.written)]
    thing = [term for term in query.own_terms if term.text in asked.thing and term not in verb]
    if not (thing and _share(verb, candidate)):
        return False
    heading, above, *_ = [*candidate.tokens.split(PART_END), ""]
    names_more = not query.question.weights.keys() >= set(terms(candidate.hit.own_heading))
    if not (names_more and all(term.heads(heading) for term in verb)):
        # Words alone cannot tell the asker's name for a thing from another thing.
        return not settings.COUNTERFOIL_EMBEDDINGS and _share(thing, candidate) < _HALF_THE_THING
    # A section on doing it to something else may mention the asked thing in passing, which is not enough.
    unnamed = [term for term in thing if not (term.heads(heading) or term.credit(above))]
    said = actions_in(candidate.hit.text, query.question.language)
    objects = [frozenset(), *(each.thing for each in said if each.verb.term == asked.verb.term)]
    lacking = min(sum(term.weight for term in unnamed if term.text not in each) for each in objects)
    return lacking > _LITTLE_OF_THE_THING * sum(term.weight for term in thing)


def _heading_lines(candidate: Candidate) -> list[str]:
    """The capital that opens a heading marks a name only if the heading is hardly more than that name."""
    return [each[len(each.split()) > 2 :] for each in candidate.hit.heading.split(" > ")]


def _names_another(query: Query, candidate: Candidate, lines: list[str], only_headings: bool = False) -> bool:
    """The Team plan for "free plan", or Windows for "on linux": a name stands where the asked word would."""
    question, text = query.question, f"{candidate.hit.heading}\n{candidate.hit.text}"
    if not question.is_short:
        return False
    lacking = [t for t in query.own_terms if t.text in question.core and not t.credit(candidate.tokens)]
    written = [
        question.words[t.text].written for t in lacking if not only_headings or len(query.lists[t.in_heading])
    ]
    if not only_headings:  # "US" and "IT" are no terms
        initials = [
            each for each in _INITIALS.findall(question.asking) if not terms(each) and each not in text
        ]
        written += [each for each in initials if not spelt_out([each.lower()], [text])]
    return any(
        not set(terms(rival[1])) <= question.weights.keys()
        and not rival[1].lower().startswith(word.lower())  # macOS, for "mac"
        for word in written
        for place in _places_of(word, question.asking)
        for rival in re.finditer(place, "\n".join(lines))
    )


def _is_another_place(query: Query, candidate: Candidate, answering: str) -> bool:
    """Whether a Japanese question names one place, and the passage another."""
    hit = candidate.hit
    asked = place_names(query.question.asking) if query.question.language == "ja" else set()
    is_lacking = asked and asked.isdisjoint(place_names(f"{hit.heading}\n{hit.text}"))
    return bool(is_lacking and place_names(f"{hit.heading}\n{answering}"))


@lru_cache(maxsize=256)  # every candidate asks the same
def _places_of(word: str, asking: str) -> list[str]:
    """Patterns for a name in this word's place: after its preposition, or before the noun that it narrows."""
    with_its_neighbours = (
        rf"(?:\b(on|in|for|from|to) (?:the |an? )?)?(?<![a-z]){re.escape(word)}(?![a-z]) ?(.*)"
    )
    found = re.search(with_its_neighbours, asking, re.IGNORECASE)
    if not found:
        return []
    is_a_verb = found[1] == "to" and found[2].strip(" ?.")  # "to export my files", not "to canada"
    places = [rf"\b(?i:{found[1]}) (?:the |an? )?{_NAME}"] if found[1] and not is_a_verb else []
    noun = next(words(found[2]), None)
    if noun and found[2].casefold().startswith(noun.written):
        places.append(rf"{_NAME} ?(?i:{re.escape(noun.written)})")
    elif word.isascii() and not found[2][:1].isascii():
        places.append(rf"([A-Za-z]{{2,}}) ?{re.escape(found[2][0])}")  # a particle, as in Macで
    return places


def _swaps_a_word(query: Query, candidate: Candidate) -> bool:
    """Whether the passage repeats the question, with another word in place of one that no page has."""
    asked, text = re.findall(r"\w+", query.question.asking.casefold()), candidate.hit.text.casefold()
    unknown = set(query.unknown_words) if query.question.is_short else set()
    return any(
        re.search(r"\b" + " ".join([*asked[place - 2 : place], r"\w+", *asked[place + 1 : place + 3]]), text)
        for place in range(2, len(asked) - 2)
        if asked[place] in unknown
    )


def _leaves_the_subject(query: Query, candidate: Candidate) -> bool:
    """Whether the passage lacks a follow-up's own words, or the subject of the question before it."""
    earlier = [term for term in query.terms if term.text not in query.question.weights]
    if not earlier:
        return False
    own = [term for term in query.own_terms if term.text in query.question.core]
    if own and _share(own, candidate) < _OWN_WORDS:
        return True
    names = [term for term in earlier if term.text in query.subject.names and len(term.holders)]
    known = [term for term in earlier if len(term.holders)] or earlier
    if any(term.credit(candidate.tokens) for term in names or [max(known, key=lambda term: term.weight)]):
        return False
    # "And the Heron?" puts one name in the place of another, and keeps the rest.
    brings_a_name = query.question.names or set(terms(candidate.hit.title)) & query.question.core
    rest = [term for term in known if term not in names]
    return bool(names and not brings_a_name) or _share(rest, candidate) < _REST_OF_SUBJECT


def _share(wanted: list[Term], candidate: Candidate) -> float:
    held = sum(term.weight * term.credit(candidate.tokens) for term in wanted)
    return held / sum(term.weight for term in wanted) if wanted else 1
