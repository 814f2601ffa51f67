"""A question, weighed against one corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from math import log

import numpy as np

from provenance.search.index import SOURCE_SHIFT, heading_token, token
from provenance.search.postings import postings
from provenance.search.spelling import respelt
from provenance.text.question_terms import Question, read_question
from provenance.text.terms import terms

# In a corpus of two pages every word is common. Weighing it as if it had this many more keeps words apart.
_IMAGINED_PASSAGES = 30
SYNONYM_CREDIT = 0.7
_SUBJECT = 0.5  # what a word of the earlier question counts for
NEAR = 3  # passages


@dataclass(frozen=True, eq=False)
class Term:
    text: str
    weight: float
    token: str
    in_heading: str  # its token in a passage's own heading
    synonyms: Mapping[str, np.ndarray]  # the entries that hold each, by its tokens
    synonyms_in_heading: tuple[str, ...]
    holders: np.ndarray  # the entries that hold it, in order

    def credit(self, tokens: str) -> float:
        if self.token in tokens:
            return 1
        return SYNONYM_CREDIT if self.synonyms and any(each in tokens for each in self.synonyms) else 0

    def heads(self, heading: str) -> bool:
        return any(each in heading for each in (self.in_heading, *self.synonyms_in_heading))

    def is_on_page(self, entry: int) -> bool:
        page = entry >> SOURCE_SHIFT
        place = self.holders.searchsorted(page << SOURCE_SHIFT)
        return bool(place < len(self.holders) and self.holders.item(place) >> SOURCE_SHIFT == page)


@dataclass(frozen=True)
class Query:
    question: Question
    subject: Question  # the earlier words that a follow-up continues; often empty
    passages: int
    terms: tuple[Term, ...]
    lists: Mapping[str, np.ndarray]  # entries by token
    other_names: Mapping[str, Sequence[str]]  # by a word or phrase of the question

    @classmethod
    def of(cls, text: str, subject: str, other_names: Mapping[str, Sequence[str]]) -> "Query":
        query = cls._as_written(text, subject, other_names)
        right = respelt(text, query.unknown_words)
        return query if right == text else cls._as_written(right, subject, other_names)

    @classmethod
    def _as_written(cls, text: str, earlier: str, other_names: Mapping[str, Sequence[str]]) -> "Query":
        question, subject = read_question(text), read_question(earlier)
        shares = {term: _SUBJECT * weight for term, weight in subject.weights.items()} | question.weights
        # Each term's equivalents, as the terms of a word or a phrase.
        words = subject.words | question.words
        likes = {term: [[each] for each in word.synonyms] for term, word in words.items()}
        for name, others in other_names.items():
            for term in likes.keys() & terms(name):
                likes[term] += filter(None, map(terms, others))
        wanted = {token(each) for term in likes for like in [[term], *likes[term]] for each in like}
        passages, lists = postings(wanted | set(map(heading_token, likes)))
        size = max([passages, *map(len, lists.values())]) + _IMAGINED_PASSAGES
        weighed = []
        for term in likes:
            holders = lists[token(term)]
            alike = {
                phrase: held
                for like in likes[term]
                if len(held := reduce(np.intersect1d, (lists[token(each)] for each in like)))
                and (phrase := " ".join(map(token, like)))
            }
            if not len(holders) and not alike and term not in question.core | subject.core:
                continue  # no page need mention the asker's boss
            weight = shares[term] * log(size / (len(holders) + 1)) / log(size)
            headed = tuple(" ".join(map(heading_token, like)) for like in likes[term])
            weighed.append(Term(term, weight, token(term), heading_token(term), alike, headed, holders))
        return cls(question, subject, passages, tuple(weighed), lists, other_names)

    @property
    def unknown_words(self) -> list[str]:
        """The question's words, as written, for which no passage has the word or a synonym."""
        known = {term.text for term in self.terms if len(term.holders) or term.synonyms}
        return [word.written for term, word in self.question.words.items() if term not in known]

    @cached_property
    def meaning(self) -> str:
        """The text for a model, with the other names for its words."""
        glosses = (f"({name}: {', '.join(others)})" for name, others in self.other_names.items())
        return " ".join([self.text, *glosses])

    @property
    def text(self) -> str:
        return f"{self.subject.asking} {self.question.text}".strip()

    @cached_property
    def own_terms(self) -> list[Term]:
        return [term for term in self.terms if term.text in self.question.weights]

    def own_share(self, tokens: str) -> float:
        """The share of the question that `tokens` hold, earlier turns aside. 1 if it has no terms."""
        total = sum(term.weight for term in self.own_terms)
        return sum(term.weight * term.credit(tokens) for term in self.own_terms) / total if total else 1

    @cached_property
    def weight(self) -> float:
        return sum(term.weight for term in self.terms)

    @cached_property
    def pairs(self) -> list[tuple[set[str], float]]:
        """Neighbouring terms: side by side, or as one other name for both."""
        return [
            ({f"{a.token} {b.token}", *a.synonyms.keys() & b.synonyms.keys()}, min(a.weight, b.weight))
            for a, b in pairwise(self.terms)
        ]

    @cached_property
    def names(self) -> list[Term]:
        return [term for term in self.terms if term.text in self.question.names & self.question.core]
