import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from provenance.text.characters import fold
from provenance.text.sentences import sentence_spans
from receipts.values import Evidence, Support, Verdict


def _words(text: str) -> set[str]:
    return set(re.findall(r"(?=([\u3040-\u9fff]{2}))", text)) | set(re.findall(r"[a-z]+|\d+", fold(text)))


def ground_sentence(sentence: str, evidence: Sequence[Evidence]) -> Verdict:
    words = _words(sentence)
    quoted = any(sentence in item.excerpt for item in evidence)
    if not words or (not quoted and re.search(r"[?？]$|^(hello|hi|thanks)\b.{,30}$", fold(sentence))):
        return Verdict(sentence, Support.NOT_A_CLAIM)
    missing = words.difference(*(_words(f"{item.title} {item.excerpt}") for item in evidence))
    score = 1 - len(missing) / len(words)
    spans = [
        (len(words & _words(item.excerpt[start:end])), item.id, start, end)
        for item in evidence
        for start, end in sentence_spans(item.excerpt)
    ]
    if not spans or score < 0.6 or any(word.isdigit() for word in missing):
        return Verdict(sentence, Support.UNSUPPORTED, score, reason=_("The sources do not say this."))
    return Verdict(sentence, Support.SUPPORTED, score, *max(spans, key=lambda span: span[0])[1:])
