"""Whether a text may be about the reverse of what is asked, as the steps to mute are for "unmute a channel".

The two share nearly every word, and embeddings place opposites side by side. Nothing here knows what a verb
means, so another word for the same action raises the same doubt.
"""

import re
from collections.abc import Mapping, Sequence

from provenance.text import japanese_verbs
from provenance.text.english import is_english
from provenance.text.japanese import Word
from provenance.text.question_terms import Question, commonness
from provenance.text.terms import terms

# Where the asker's own verb stands. The verb in "Do you offer" is ours, and "question about" has none.
_IN_A_QUESTION = re.compile(r"\b(?:(?:do|can|may|will|[a-z]+ould) (?:i|we)|how \w+ you) ([a-z]+)", re.I)
_IN_A_REQUEST = re.compile(r"(?:^|\bto )([a-z]+)\b(?! (?:about|of|for|to)\b)", re.I)
_ANYWHERE = re.compile(r"([a-z]+)", re.I)
_PAST = re.compile(r"(?<!\bbe )\b[a-z]+(?<!e)ed\b", re.I)  # "deleted files", but not "can be deleted"
_PARTICLE = re.compile(r"(?: [\w-]+){0,4}? (off|out|down)\b", re.I)  # "turn it off" is not "turn it on"
_EVERYDAY = 5.75  # on the Zipf scale. Such verbs as "use" and "get" have no reverse.
_MOST = 0.5  # of the question's other words, by weight


def may_be_the_reverse(
    question: Question, topic: str, text: str = "", other_names: Mapping[str, Sequence[str]] | None = None
) -> bool:
    """Whether `topic`, a heading say, names the asked thing, and neither it nor `text` has the asked verb."""
    asked = _asked_verb(question) if question.is_short else None
    if asked is None:
        return False
    own, named = set(terms(asked.written)), set(terms(topic))
    rest = {term: weight for term, weight in question.weights.items() if term in question.core - own}
    if sum(rest[term] for term in named & rest.keys()) < _MOST * sum(rest.values()):
        return False
    same = {asked.term, *asked.synonyms}
    for name, others in (other_names or {}).items():
        if own.intersection(terms(name)):
            same.update(*map(terms, others), (" ".join(terms(each)) for each in others))
    said = f"{topic}\n{text}"
    is_japanese = question.language == "ja"
    verbs = japanese_verbs.possible_verbs(said) if is_japanese else _english_verbs(_ANYWHERE, said)
    return not any(same & {verb.term, *verb.synonyms} for verb in verbs)


def _asked_verb(question: Question) -> Word | None:
    asking = question.asking
    if question.language == "ja":
        return japanese_verbs.asked_verb(asking)
    verb = next(iter(_english_verbs(_IN_A_QUESTION, asking) or _english_verbs(_IN_A_REQUEST, asking)), None)
    if verb is None or commonness(verb.written) > _EVERYDAY or not is_english(asking):
        return None
    return question.words.get(verb.term, verb)


def _english_verbs(place: re.Pattern[str], text: str) -> list[Word]:
    """Any word in that place that could be one, unless it says what was done before."""
    verbs = []
    for found in place.finditer(text):
        particle = _PARTICLE.match(text, found.end())
        written = f"{found[1]} {particle[1] if particle else ''}".strip().lower()
        if terms(found[1]) and not _PAST.match(text, found.start(1)):
            verbs.append(Word(written, " ".join(terms(written))))
    return verbs
