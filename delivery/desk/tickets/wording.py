"""A ticket's words without the people in it, and the part of them that asks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from provenance.text.courtesy import without_courtesy
from provenance.text.question_terms import is_asking
from provenance.text.sentences import sentence_spans, sentences
from provenance.text.terms import terms
from receipts.pipeline.without_model.follow_ups import POINTS_BACK
from receipts.policy.moderation import MASK

LONGEST_GIST = 200

_SALUTATION = re.compile(
    r"\A\s*(?:(?i:hi|hello|hey|dear|thanks|thank you|good (?:morning|afternoon|evening))"
    r"(?:,?(?: (?:M[rs]s?\.|Dr\.|[^\W\d]+(?:['’-]\w+)?)){1,3}?)??[,!.:]?[ \t]*\n"
    r"|(?i:hi|hello|hey|dear)(?:,?(?: (?:M[rs]s?\.|Dr\.|there|team|all|[A-ZÀ-Þ][\w'’-]+)){1,3})?[,!:]"
    r"|(?:[^\n。]{1,30}\n)?[^\n、。]{1,30}(?<![仕同模])(?<!のお客)(?:様|さま|さん|御中)(?:、|\s*\n))"
)
_INTRODUCTION = re.compile(rf"[^\n。]{{0,40}}(?:と申します|(?<![^の。\n]){MASK}です)[。\n]")
_SIGNED = re.compile(rf"(?<=[\n.?!。？！])\s*(?:{MASK}\s*)+\Z")
_HONORIFIC = "様|さま|さん"
# Whom a reply greets. In Japanese, what begins with お or ご is a role, such as お客様.
_GREETED = re.compile(
    r"\A\s*(?:(?i:hi|hello|hey|dear),? (?:(?:M[rs]s?|Dr)\.? )?"
    r"([A-ZÀ-Þ][\w'’-]+(?: [A-ZÀ-Þ][\w'’-]+)?)[,!.:\n]"
    rf"|(?:[^\n。]{{1,30}}\n)?(?![おご皆])(\w{{1,8}}(?:[ \u3000]\w{{1,8}})?)"
    rf"\s?(?<![仕同模])(?<!のお客)(?:{_HONORIFIC})[、\s])"
)


@dataclass(frozen=True)
class PastTicket:
    """As it was read from a file."""

    requester: str  # an address in lower case, if the file has one
    name: str
    subject: str
    text: str
    replies: Sequence[str] = ()
    agents: Sequence[str] = ()  # their names

    def without_people(self, text: str) -> str:
        text = self.with_names_hidden(_SALUTATION.sub("", text))
        return _without_pleasantries(_SIGNED.sub("", _INTRODUCTION.sub("", text)))

    def with_names_hidden(self, text: str) -> str:
        for name, after in self._names:
            if name in text:
                text = re.sub(rf"(?<![A-Za-z]){re.escape(name)}{after}", MASK, text)
        return text

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        """Longest first, each with what must follow it. Not every export has the customer's name."""
        greeted = [found[1] or found[2] for each in self.replies if (found := _GREETED.match(each))]
        people = [self.name, *greeted]
        # An agent's name goes only as a whole, because it often holds the product's.
        names, beginnings = set(self.agents), set()
        for person in people:
            parts = re.findall(r"[^\s,]+", person)
            names |= {person, *parts, *(part.capitalize() for part in parts)}
            if len(parts) > 1:  # One word in lower case may be any word.
                names |= {person.lower(), person.upper()}
            # Japanese puts no space after the family name, which may be one letter.
            beginnings |= {*parts, *(person[:end] for end in range(1, 5))} if person[:1] >= "ぁ" else set()
        # A greeting gives only the first name, and the family name goes with it.
        rules = [(name, "(?: [A-Z][a-z]++(?!:))?(?![A-Za-z])") for name in names if len(name) > 1]
        rules += [(name, rf"(?=\s?(?:{_HONORIFIC}|です|と申))") for name in beginnings]
        return sorted(rules, key=lambda rule: (-len(rule[0]), rule))


def question_of(subject: str, text: str) -> str:
    """Leaves out a subject that adds nothing: many say only "Help", and a chat's repeats its first words."""
    stands_alone = len(text) <= LONGEST_GIST and _asking(text) and not _asking(subject)
    is_vague = names_a_topic(text) and not names_a_topic(subject)
    is_repeated = subject.rstrip(".… ") in text
    return text if stands_alone or is_vague or is_repeated else f"{subject}\n{text}".strip()


def gist_of(subject: str, text: str) -> str:
    """One line, to group by and to word an FAQ's question with."""
    if len(gist := question_of(subject, text)) > LONGEST_GIST:
        gist = _asking(gist) or gist[:LONGEST_GIST]
    return " ".join(gist.split())[: 2 * LONGEST_GIST]


def _asking(text: str) -> str:
    """The sentences that ask, except vague ones ("How do I fix this?") that unrelated tickets share."""
    asking = (each for each in sentences(text) if is_asking(each) and names_a_topic(each))
    return " ".join(each for each in asking if not POINTS_BACK.search(each) or len(terms(each)) > 2)


def names_a_topic(text: str) -> bool:
    return len(terms(without_courtesy(text))) > 1


def is_more_than_a_greeting(text: str) -> bool:
    return names_a_topic(text) or (is_asking(text) and bool(terms(without_courtesy(text))))


def _without_pleasantries(text: str) -> str:
    """Removes them from both ends only, and keeps the line breaks of the rest."""
    spans = sentence_spans(text)
    for end in (0, -1):
        while spans and _is_pleasantry(text[slice(*spans[end])]):
            spans.pop(end)
    return text[spans[0][0] : spans[-1][1]] if spans else ""


def _is_pleasantry(sentence: str) -> bool:
    rest = without_courtesy(sentence)
    return rest != sentence and not terms(rest)
