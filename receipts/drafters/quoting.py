"""The default drafter: it quotes the sentences that answer, and needs no model."""

from provenance.kinds import Kind
from provenance.text.sentences import sentences
from receipts.drafters import Brief, DraftFailed
from receipts.excerpts import sentence_scores
from receipts.values import Draft, Evidence


class QuotingDrafter:
    name = "quote"
    quotes = True

    def draft(self, brief: Brief) -> Draft:
        evidence = [item for item in brief.evidence if item.excerpt.strip()]
        if not evidence:
            raise DraftFailed("There is no evidence to quote.")
        lead = next((item for item in evidence if item.is_official or not brief.official_first), evidence[0])
        text, used = _quote(brief.question, lead), [lead.id]
        other = next((item for item in evidence if item.is_official != lead.is_official), None)
        if other:
            longer = f"{text}\n\n{_quote(brief.question, other)}"
            if len(longer) <= (brief.max_characters or len(longer)):
                text, used = longer, [lead.id, other.id]
        return Draft(text, tuple(used))


def _quote(question: str, evidence: Evidence) -> str:
    parts = sentences(evidence.excerpt)
    if evidence.kind != Kind.FAQ:
        scores = sentence_scores(question, parts)
        parts = [parts[scores.index(max(scores))]]
    return "\n".join(
        part + ("\n" if part.startswith(("```", "~~~", "|")) else " ") + f"[{evidence.id}]" for part in parts
    )
