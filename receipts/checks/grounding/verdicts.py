"""The order of the checks: quotation, manners, hard facts in code, and then a score."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from receipts.checks.grounding import entailment, scoring
from receipts.checks.grounding.additions import addition
from receipts.checks.grounding.comparison import Comparison
from receipts.checks.grounding.figures import wrong_figure
from receipts.checks.grounding.framing import claimed
from receipts.checks.grounding.identifiers import unknown_code, unknown_identifier
from receipts.checks.grounding.near_copies import altered_copy
from receipts.checks.grounding.polarity import reversal
from receipts.statements.clauses import LONGEST_SENTENCE, read, whole_sentence_spans
from receipts.statements.prose import is_fenced, plain
from receipts.values import Evidence, Support, Verdict


def ground_sentence(sentence: str, evidence: Sequence[Evidence]) -> Verdict:
    """The sentence comes without citation markers, and may rest on several excerpts together."""
    if quotation := _quotation(sentence, evidence):
        return quotation
    if len(sentence) > LONGEST_SENTENCE:
        return Verdict(sentence, Support.UNSUPPORTED, reason=_("The sentence is too long to check."))
    claim = plain(sentence) if is_fenced(sentence) else claimed(plain(sentence))
    if not claim:
        return Verdict(sentence, Support.NOT_A_CLAIM)
    comparison = Comparison(claim, evidence)
    if not comparison.sentences:
        return Verdict(sentence, Support.UNSUPPORTED, reason=_("It cites no source."))
    score, reason = _judged(sentence, comparison)
    support = Support.UNSUPPORTED if reason else Support.SUPPORTED
    evidence_id, start, end = comparison.span
    return Verdict(sentence, support, round(score, 3), evidence_id, start, end, reason)


def fault_in(sentence: str, comparison: Comparison) -> str:
    """What code alone can show to be wrong. No score overrules it."""
    return (
        wrong_figure(comparison)
        or unknown_identifier(sentence, comparison)
        or reversal(comparison)
        or altered_copy(comparison)
        or addition(comparison)
    )


def _judged(sentence: str, comparison: Comparison) -> tuple[float, str]:
    if is_fenced(sentence):
        reason = unknown_code(sentence, comparison)
        return float(not reason), reason
    if reason := fault_in(sentence, comparison):
        return 0.0, reason
    score = scoring.support_score(comparison)
    if score >= scoring.THRESHOLD:
        return score, ""
    if comparison.is_translated and not entailment.is_on():
        return score, _("The sources are in another language, which takes the local models to check.")
    return score, _("The sources do not say this.")


def _quotation(sentence: str, evidence: Sequence[Evidence]) -> Verdict | None:
    """Whole sentences only: a fragment may have left its "not" behind."""
    quoted = sentence.strip()
    for item in evidence:
        start = item.excerpt.find(quoted) if quoted else -1
        spans = whole_sentence_spans(item.excerpt) if start >= 0 else []
        while start >= 0:
            end = start + len(quoted)
            if any(start == span[0] for span in spans) and any(end == span[1] for span in spans):
                return Verdict(sentence, Support.SUPPORTED, 1.0, item.id, start, end)
            start = item.excerpt.find(quoted, start + 1)
    bare = plain(quoted)
    for item in evidence if bare else ():
        for stated in read(item):
            if stated.text.rstrip(".。") == bare.rstrip(".。"):
                return Verdict(sentence, Support.SUPPORTED, 1.0, item.id, stated.start, stated.end)
    return None
