"""Which thing a question or a heading does something to, by word order and particles."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from provenance.text.japanese import verbs_and_objects
from provenance.text.terms import terms

# An English verb opens a heading, or follows its subject or "to". Only a determiner stands before its object.
_VERB_AND_REST = re.compile(
    r"(?:^|\b(?:i|we|you|to) )(?=([a-z]+) (?:(?:an?|the|my|our|your|another) )?([\w -]+))", re.I | re.A
)


class Action(NamedTuple):
    verb: str  # a term
    thing: frozenset[str]  # the terms of its object


def actions_on_things(text: str) -> Iterator[Action]:
    english = (
        (verb, " ".join(takewhile(terms, rest.split()))) for verb, rest in _VERB_AND_REST.findall(text)
    )
    for verb, thing in [*english, *([] if text.isascii() else verbs_and_objects(text))]:
        if (doing := terms(verb)) and (done_to := terms(thing)):
            yield Action(doing[0], frozenset(done_to))
