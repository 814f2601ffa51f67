"""Choosing the part of a text that answers a question."""

from provenance.text.questions import read_question
from provenance.text.sentences import sentence_spans
from provenance.text.terms import terms

MAX_EXCERPT = 700


def excerpt_for(question: str, text: str) -> str:
    """One unbroken piece of `text`, at most `MAX_EXCERPT` characters, around the sentence that answers best."""
    if len(text) <= MAX_EXCERPT:
        return text
    spans = sentence_spans(text)
    if not spans:
        return ""
    scores = sentence_scores(question, [text[start:end] for start, end in spans])
    first = last = scores.index(max(scores))
    while last + 1 < len(spans) and spans[last + 1][1] - spans[first][0] <= MAX_EXCERPT:
        last += 1
    while first and spans[last][1] - spans[first - 1][0] <= MAX_EXCERPT:
        first -= 1
    return text[spans[first][0] : spans[last][1]][:MAX_EXCERPT]


def sentence_scores(question: str, sentences: list[str]) -> list[float]:
    weights = read_question(question).weights
    return [sum(weights.get(term, 0) for term in set(terms(sentence))) for sentence in sentences]
