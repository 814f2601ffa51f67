"""The order of the checks: quotation, manners, hard facts in code, and then a score."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from provenance.text.sentences import is_question
from receipts.checks.grounding import entailment, scoring
from receipts.checks.grounding.additions import addition
from receipts.checks.grounding.comparison import Comparison
from receipts.checks.grounding.figures import wrong_figure
from receipts.checks.grounding.identifiers import unknown_code, unknown_identifier
from receipts.checks.grounding.near_copies import altered_copy
from receipts.checks.grounding.polarity import reversal
from receipts.checks.grounding.quotations import cut_short, is_label, quotation
from receipts.statements.clauses import LONGEST_SENTENCE
from receipts.statements.framing import asks_for_a_secret, claimed
from receipts.statements.prose import is_fenced, plain
from receipts.values import Evidence, Support, Verdict


def ground_sentence(sentence: str, evidence: Sequence[Evidence], context: str = "") -> Verdict:
    """The sentence comes without citation markers, and may rest on several excerpts together.

    `context` is the question and the whole draft. It supports nothing, but may state a condition.
    """
    if span := quotation(sentence, evidence, context):
        support = Support.NOT_A_CLAIM if is_question(sentence.rstrip("* ")) else Support.SUPPORTED
        return Verdict(sentence, support, 1.0, *span)
    if len(sentence) > LONGEST_SENTENCE:
        return Verdict(sentence, Support.UNSUPPORTED, reason=_("The sentence is too long to check."))
    text = plain(sentence)
    if asks_for_a_secret(text):
        return Verdict(sentence, Support.UNSUPPORTED, reason=_("It asks for a password or another secret."))
    is_title = not text.endswith((".", "。")) and is_label(text, evidence)
    claim = text if is_fenced(sentence) else claimed(text)
    if is_title or not claim:
        return Verdict(sentence, Support.NOT_A_CLAIM)
    comparison = Comparison(claim, evidence)
    if not comparison.everything:
        return Verdict(sentence, Support.UNSUPPORTED, reason=_("It cites no source."))
    score, reason = _judged(sentence, comparison, f"{context}\n{sentence}")
    support, best = Support.UNSUPPORTED if reason else Support.SUPPORTED, comparison.closest[0]
    return Verdict(sentence, support, round(score, 3), best.evidence_id, best.start, best.end, reason)


def _fault_in(sentence: str, comparison: Comparison, context: str) -> str:
    """What code alone can show to be wrong. No score overrules it."""
    return (
        wrong_figure(comparison)
        or unknown_identifier(sentence, comparison)
        or reversal(comparison)
        or altered_copy(comparison)
        or cut_short(comparison, context)
        or addition(comparison)
    )


def _judged(sentence: str, comparison: Comparison, context: str) -> tuple[float, str]:
    if is_fenced(sentence):
        reason = unknown_code(sentence, comparison)
        return float(not reason), reason
    if reason := _fault_in(sentence, comparison, context):
        return 0.0, reason
    score = scoring.support_score(comparison)
    if score >= scoring.THRESHOLD:
        return score, ""
    if comparison.is_translated and not entailment.is_on():
        return score, _("The sources are in another language, which takes the local models to check.")
    return score, _("The sources do not say this.")
