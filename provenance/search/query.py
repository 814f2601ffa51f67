"""A question, weighed against one corpus."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from math import log

from provenance.search import postings
from provenance.search.index import HEADING_END, token
from provenance.text.questions import Question

# In a corpus of two pages every word is common. Weighing it as if it had this many more keeps words apart.
_IMAGINED_PASSAGES = 30
_SYNONYM_WEIGHT = 0.5
_MATCH_BUDGET = 600
_MOST_TOKENS = 24
_K1, _B, _USUAL_LENGTH = 1.2, 0.6, 70


@dataclass(frozen=True)
class Query:
    question: Question
    passages: int
    counts: dict[str, int]  # how many passages hold each term of the question, and each synonym

    @classmethod
    def of(cls, question: Question) -> "Query":
        asked = [*question.weights, *(term for group in question.synonyms for term in group.terms)]
        passages, counts = postings.frequencies({token(term) for term in asked})
        counts = {term: counts[token(term)] for term in asked}
        return cls(question, max([passages, *counts.values()]), counts)

    def rarity(self, term: str) -> float:
        """1 for a term that no passage holds, and near 0 for one that they all do."""
        size = self.passages + _IMAGINED_PASSAGES
        return log(size / (self.counts[term] + 1)) / log(size)

    @cached_property
    def weights(self) -> dict[str, float]:
        return {term: share * self.rarity(term) for term, share in self.question.weights.items()}

    @cached_property
    def tokens(self) -> dict[str, float]:
        """What to look up in the index, weightiest first."""
        weights = {
            term: _SYNONYM_WEIGHT * min(self.rarity(term), sum(self.weights[own] for own in group.asked))
            for group in self.question.synonyms
            for term in group.terms
        } | self.weights
        present = sorted((term for term in weights if self.counts[term]), key=lambda term: -weights[term])
        return {token(term): weights[term] for term in present[:_MOST_TOKENS]}

    def clauses(self) -> list[tuple[str, ...]]:
        """Which passages to score. A rare token is enough alone; common ones count only in company.

        That keeps the work for a question about the same, whatever the size of the corpus.
        """
        counts = {token(term): count for term, count in self.counts.items()}
        own = {token(term) for term in self.weights}
        clauses: list[tuple[str, ...]] = []
        common, spent = [], 0
        for each in self.tokens:
            if spent + counts[each] <= _MATCH_BUDGET:
                clauses.append((each,))
                spent += counts[each]
            elif each in own:
                common.append(each)
        common = common[:5]
        for size in range(2, len(common) + 1):
            company = list(combinations(common, size))
            if size == len(common) or self._expected(company, counts) <= _MATCH_BUDGET:
                return clauses + company
        return clauses or [tuple(common or self.tokens)[:1]]

    def _expected(self, clauses: list[tuple[str, ...]], counts: dict[str, int]) -> float:
        total = 0.0
        for clause in clauses:
            fewest, *others = sorted(counts[each] for each in clause)
            matches = float(fewest)
            for count in others:
                # The words of one question go together far more often than chance would have it.
                matches *= (count / self.passages) ** 0.6
            total += matches
        return total

    @cached_property
    def _pairs(self) -> list[tuple[str, float]]:
        return [
            (f"{token(first)} {token(second)}", min(self.weights[first], self.weights[second]))
            for first, second in pairwise(self.weights)
        ]

    def phrasing(self, tokens: str) -> float:
        """How much of the question stands in an index entry in the same order."""
        return sum(weight for pair, weight in self._pairs if pair in tokens) / sum(self.weights.values())

    def heading_asked(self, tokens: str) -> float:
        """How much of an index entry's own heading the question asks about."""
        heading = tokens.partition(HEADING_END)[0].split()
        return sum(each in self.tokens for each in heading) / (len(heading) or 1)

    def bm25(self, tokens: str) -> float:
        """As a share of the question's weight, so that it compares between questions."""
        damping = _K1 * (1 - _B + _B * (tokens.count(" ") + 1) / _USUAL_LENGTH)
        counted = ((weight, tokens.count(each)) for each, weight in self.tokens.items())
        return sum(weight * n / (n + damping) for weight, n in counted) / sum(self.weights.values())
