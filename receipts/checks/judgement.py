"""What a checker is given and what it gives back, with a language model or without."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from receipts.values import Evidence, Quote, Support, Verdict


@dataclass(frozen=True)
class Sentence:
    text: str  # without its markers
    sources: Sequence[Evidence]  # what it cites; with no marker, all that the draft says it used


@dataclass(frozen=True)
class Judgement:
    verdicts: Sequence[Verdict]  # one for each sentence, in order
    objection: str = ""  # to the draft as a whole


Judge = Callable[[Sequence[Sentence]], Judgement]


def supported(sentence: Sentence, quotes: Sequence[Quote]) -> Verdict:
    first, *more = quotes
    return Verdict(
        sentence.text, Support.SUPPORTED, 1.0, first.evidence_id, first.start, first.end, quotes=tuple(more)
    )


def held(sentence: Sentence, reason: str) -> Verdict:
    return Verdict(sentence.text, Support.UNSUPPORTED, reason=reason)


def quotes_of(verdict: Verdict) -> list[Quote]:
    first = [Quote(verdict.evidence_id, verdict.start, verdict.end)] if verdict.evidence_id else []
    return [*first, *verdict.quotes]
