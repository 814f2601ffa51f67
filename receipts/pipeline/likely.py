"""The sections that a person might answer a question from. It asks no language model, and stores nothing."""

from receipts.inquiry import Inquiry
from receipts.pipeline.evidence import nearest_once, numbered
from receipts.pipeline.results import Chosen, Query
from receipts.pipeline.search import search
from receipts.pipeline.suggest import suggestions
from receipts.pipeline.without_model.read import questions_in
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import policy_for
from receipts.policy.rulings import overruled_ids
from receipts.values import Evidence


def likely_sections(inquiry: Inquiry, understood_as: str = "") -> list[Evidence]:
    """Best first, within the audience, scope and purpose. What staff have ruled against is left out."""
    if not inquiry.ai_consent:
        return []
    queries = [Query(understood_as)] if understood_as else []
    queries += [query for question in questions_in(inquiry) for query in question.queries]
    mask = Moderator().mask
    found = [search(inquiry, query, mask) for query in dict.fromkeys(queries)]
    chosen = Chosen(
        understood_as or inquiry.question,
        hits=sorted((hit for each in found for hit in each.hits), key=lambda hit: -hit.relevance),
        likely_faqs=nearest_once(faq for each in found for faq in (each.faq, *each.likely_faqs) if faq),
    )
    policy = policy_for(inquiry.purpose, also=inquiry.other_purposes)
    sections = numbered([suggestions(chosen, policy)])[0]
    overruled = overruled_ids(sections)
    return [each for each in sections if each.id not in overruled]
