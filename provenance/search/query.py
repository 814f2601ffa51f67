"""A question, weighed against one corpus."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log

import numpy as np

from provenance.search.index import SOURCE_SHIFT, heading_token, token
from provenance.search.postings import postings
from provenance.search.spelling import respelt
from provenance.text.question_terms import Question, read_question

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
    synonyms: tuple[str, ...]  # their tokens, where a passage holds one
    synonyms_in_heading: tuple[str, ...]
    holders: np.ndarray  # the entries that hold it, in order

    def credit(self, tokens: str) -> float:
        if self.token in tokens:
            return 1
        return SYNONYM_CREDIT if self.synonyms and any(each in tokens for each in self.synonyms) else 0

    def heads(self, heading: str) -> bool:
        return any(each in heading for each in (self.in_heading, *self.synonyms_in_heading))

    def count_between(self, first: np.ndarray | int, last: np.ndarray | int) -> np.ndarray:
        return np.asarray(np.searchsorted(self.holders, last, "right") - np.searchsorted(self.holders, first))

    def is_near(self, entry: int) -> bool:
        return bool(self.count_between(entry - NEAR, entry + NEAR))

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

    @classmethod
    def of(cls, text: str, subject: str = "") -> "Query":
        query = cls._as_written(text, subject)
        unknown = [
            word.written for term, word in query.question.words.items() if not len(query.lists[token(term)])
        ]
        return query if (right := respelt(text, unknown)) == text else cls._as_written(right, subject)

    @classmethod
    def _as_written(cls, text: str, earlier: str) -> "Query":
        question, subject = read_question(text), read_question(earlier)
        shares = {term: _SUBJECT * weight for term, weight in subject.weights.items()} | question.weights
        words = subject.words | question.words
        tokens = {
            term: (token(term), heading_token(term), *map(token, word.synonyms))
            for term, word in words.items()
        }
        passages, lists = postings({each for group in tokens.values() for each in group})
        size = max([passages, *map(len, lists.values())]) + _IMAGINED_PASSAGES
        terms = []
        for term, (own, in_heading, *synonyms) in tokens.items():
            rarity = log(size / (len(lists[own]) + 1)) / log(size)
            alike = tuple(each for each in synonyms if len(lists[each]))
            if not len(lists[own]) and not alike and term not in question.core | subject.core:
                continue  # no page need mention the asker's boss
            headed = tuple(map(heading_token, words[term].synonyms))
            terms.append(Term(term, shares[term] * rarity, own, in_heading, alike, headed, lists[own]))
        return cls(question, subject, passages, tuple(terms), lists)

    @property
    def text(self) -> str:
        return f"{self.subject.asking} {self.question.text}".strip()

    @cached_property
    def own_terms(self) -> list[Term]:
        return [term for term in self.terms if term.text in self.question.weights]

    @cached_property
    def weight(self) -> float:
        return sum(term.weight for term in self.terms)

    @cached_property
    def pairs(self) -> list[tuple[str, float]]:
        return [(f"{a.token} {b.token}", min(a.weight, b.weight)) for a, b in pairwise(self.terms)]

    @cached_property
    def names(self) -> list[Term]:
        return [term for term in self.terms if term.text in self.question.names & self.question.core]
