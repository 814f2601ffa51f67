"""Which sentences of a text answer a question."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from provenance.text.questions import read_question

_MOST_FOLLOWING = 2
_NEARLY_AS_GOOD = 0.8
_WORTH_ADDING = 0.15  # the share of the question that another sentence must add
_LEANS_ON_PREVIOUS = re.compile(
    r"(?:This|That|These|Those|It|They|He|She|However|But|Otherwise|Instead|Therefore|Beyond that|Except)\b"
    r"|これ|それ|この|その|そこ|ただし|但し|しかし|なお|したがって|一方|同[年月日]"
)
_LEAD_IN = re.compile(r"[:：]$|\bfollow(?:ing|s)\b|以下|次の")
_LIST_ITEM = re.compile(r"[-*] |・|\d+\. ")


def is_code(sentence: str) -> bool:
    return sentence.startswith(("```", "~~~"))


def is_row(sentence: str) -> bool:
    return sentence.startswith("|")


def answering(question: str, sentences: Sequence[str], heading: str = "") -> list[list[int]]:
    """The places of the sentences worth quoting, in groups that belong together, the most needed first."""
    asked = read_question(question)
    found = [asked.found_in(sentence) for sentence in sentences]
    above = asked.found_in(heading)
    holders = Counter(term for each in found for term, credit in each.items() if credit > 0.5)
    # A word that the heading or most sentences have names the topic. The others point to the answer.
    weights = {
        term: weight * (1 - 0.6 * above.get(term, 0)) / max(1, holders[term]) ** 0.5
        for term, weight in asked.weights.items()
    }
    total = sum(weights.values()) or 1
    heading_share = asked.share_in(heading)

    def score(place: int) -> float:
        sentence = sentences[place]
        match = sum(weights[term] * credit for term, credit in found[place].items()) / total
        # A section opens by answering its heading.
        opening = 0.05 / (1 + place) + 0.7 * heading_share**3 / (1 + place) ** 2
        expected = 1.5 if asked.could_be_answered_by(sentence) else 1
        says_little = is_code(sentence) or _is_header(place, sentences)
        return (match * (1 - 0.6 * heading_share) + opening) * expected * (0.3 if says_little else 1)

    scores = [score(place) for place in range(len(sentences))]
    ranked = sorted(range(len(sentences)), key=lambda place: -scores[place])
    groups = [_with_context(ranked[0], sentences)]
    for place in ranked[1:6]:
        chosen = [each for group in groups for each in group]
        if place in chosen or is_code(sentences[place]):
            continue
        adds = sum(
            weights[term] * max(0, credit - max(found[other].get(term, 0) for other in chosen))
            for term, credit in found[place].items()
        )
        is_expected = (
            (found[place] or place - 1 in chosen)
            and asked.could_be_answered_by(sentences[place])
            and not any(asked.could_be_answered_by(sentences[other]) for other in chosen)
        )
        is_close = found[place] and scores[place] >= _NEARLY_AS_GOOD * scores[ranked[0]]
        if adds / total >= _WORTH_ADDING or is_close or is_expected:
            groups.append(_with_context(place, sentences))
    return groups


def _with_context(place: int, sentences: Sequence[str]) -> list[int]:
    """A sentence, and then the neighbours without which it would be unclear, or would mislead."""
    sentence, group = sentences[place], [place]
    if _is_part(sentence):
        first = place
        while first and _is_part(sentences[first - 1]):
            first -= 1
        if not is_row(sentence):
            if first and _introduces(sentences[first - 1]):
                group.append(first - 1)
        elif _is_header(first, sentences):
            group += [first] if first < place else _parts_from(place + 1, sentences)
            return group
    elif place and (is_code(sentence) or _LEANS_ON_PREVIOUS.match(sentence)):
        group.append(place - 1)
    for current, following in enumerate(sentences[place + 1 : place + 1 + _MOST_FOLLOWING], start=place):
        if is_code(sentences[current]) or is_row(sentences[current]):
            break
        if _is_part(following):
            if _introduces(sentences[current]):
                group += _parts_from(current + 1, sentences)
            break
        if not (
            is_code(following) or _is_unfinished(sentences[current]) or _LEANS_ON_PREVIOUS.match(following)
        ):
            break
        group.append(current + 1)
    return group


def _is_part(sentence: str) -> bool:
    return is_row(sentence) or bool(_LIST_ITEM.match(sentence))


def _is_header(place: int, sentences: Sequence[str]) -> bool:
    """An excerpt may begin in the middle of a table. A first row with a figure in it is taken for data."""
    row = sentences[place]
    return is_row(row) and (not is_row(sentences[place - 1]) if place else not re.search(r"\d", row))


def _is_unfinished(sentence: str) -> bool:
    """It introduces, asks or labels what follows, or is a bare "Yes."."""
    return not sentence.rstrip("\"”')」）").endswith((".", "。", "!", "！")) or len(sentence) < 6


def _introduces(sentence: str) -> bool:
    return bool(_LEAD_IN.search(sentence)) or (_is_unfinished(sentence) and not _is_part(sentence))


def _parts_from(place: int, sentences: Sequence[str]) -> list[int]:
    return list(takewhile(lambda each: _is_part(sentences[each]), range(place, len(sentences))))
