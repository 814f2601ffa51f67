"""What a question asks to do, and to what. It is read by grammar alone, so no verb has a meaning here."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from provenance.text import japanese_verbs
from provenance.text.english import is_english
from provenance.text.question_terms import Question, commonness
from provenance.text.terms import terms
from provenance.text.values import Action, Word

# Where the asker's own verb stands. The verb in "Do you offer" is ours.
_IN_A_QUESTION = re.compile(r"\b(?:(?:do|can|may|will|[a-z]+ould) (?:i|we)|how \w+ you) ([a-z]+)", re.I)
# A first word counts only among a few keywords. In a longer sentence it is likelier to be the subject.
# In "trying to export", it is the second verb that counts.
_IN_A_REQUEST = re.compile(r"(?:^(?!(?:\S+ +){8})|\bto )([a-z]+)\b(?! to\b)", re.I)
_ANYWHERE = re.compile(r"([a-z]+)", re.I)
_PAST = re.compile(r"(?<!\bbe )\b[a-z]+(?<!e)ed\b", re.I)  # "deleted files", but not "can be deleted"
_PARTICLE = re.compile(r"(?: [\w-]+){0,4}? (off|out|down)\b", re.I)  # "turn it off" is not "turn it on"
_OBJECT = re.compile(r"(?: (?:on|off|in|out|of|to|up|an?|the|my|our|your|another)\b)*([\w -]{0,80})", re.I)
_PREFIX = re.compile(r"^(?:un|de|dis|re)")
_EVERYDAY = 5.75  # on the Zipf scale. Such verbs as "use" and "get" name no one action.
_MOST = 0.5  # of the question's other words, by weight


def asked_action(question: Question) -> Action | None:
    return _action_in(question.asking, question.language) if question.is_short else None


def may_be_the_reverse(
    question: Question, topic: str, text: str = "", other_names: Mapping[str, Sequence[str]] | None = None
) -> bool:
    """Whether `topic`, a heading say, names the asked thing, and neither it nor `text` has the asked verb.

    Embeddings place opposites side by side, so "mute" may as well be the reverse of "silence" as of "unmute".
    """
    if (action := asked_action(question)) is None:
        return False
    asked = question.words.get(action.verb.term, action.verb)
    own, named = set(terms(asked.written)), set(terms(topic))
    rest = {term: weight for term, weight in question.weights.items() if term in question.core - own}
    if sum(rest[term] for term in named & rest.keys()) < _MOST * sum(rest.values()):
        return False
    same = {asked.term, *asked.synonyms}
    for name, others in (other_names or {}).items():
        if own.intersection(terms(name)):
            same.update(*map(terms, others), (" ".join(terms(each)) for each in others))
    said = actions_in(f"{topic}\n{text}", question.language)
    return not any(same & {each.verb.term, *each.verb.synonyms} for each in said)


def actions_in(text: str, language: str) -> list[Action]:
    """Every word that could be a verb, with what would be its object."""
    return japanese_verbs.possible_actions(text) if language == "ja" else _english_actions(_ANYWHERE, text)


@lru_cache(maxsize=64)  # every candidate asks the same
def _action_in(asking: str, language: str) -> Action | None:
    if language == "ja":
        return japanese_verbs.asked_action(asking)
    found = _english_actions(_IN_A_QUESTION, asking) or _english_actions(_IN_A_REQUEST, asking)
    if not found or commonness(found[0].verb.written) > _EVERYDAY or _is_a_name(found[0].verb, asking):
        return None
    return found[0] if is_english(asking) else None


def _is_a_name(word: Word, asking: str) -> bool:
    """A first word that the language does not have, even without a prefix such as "un"."""
    is_known = commonness(word.written) or commonness(_PREFIX.sub("", word.written))
    return asking.lower().startswith(word.written) and " " not in word.written and not is_known


def _english_actions(place: re.Pattern[str], text: str) -> list[Action]:
    actions = []
    for found in place.finditer(text):
        if not terms(found[1]) or _PAST.match(text, found.start(1)):
            continue
        particle, rest = _PARTICLE.match(text, found.end()), _OBJECT.match(text, found.end())
        written = f"{found[1]} {particle[1] if particle else ''}".strip().lower()
        thing = " ".join(takewhile(terms, rest[1].split() if rest else []))
        actions.append(Action(Word(written, " ".join(terms(written))), frozenset(terms(thing))))
    return actions
