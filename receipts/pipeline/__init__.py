"""The one path from a question to a decision.

    read -> policy -> search -> choose -> issue the receipt -> draft -> check

Chat, the API, `evaluate` and public replies all take it, and only map its `Decision`. The stages that read
are in `with_model` and in `without_model`. When a model fails, the stage is done without it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from django.conf import settings
from django.db import transaction

from provenance.ingest.websearch import discover
from provenance.kinds import Audience, visible_kinds
from receipts import llm
from receipts.blockers import Blocker, Code
from receipts.decisions import Decision
from receipts.inquiry import Inquiry
from receipts.models import Receipt
from receipts.pipeline.basis import basis_for, without_a_question
from receipts.pipeline.dissent import dissent_from, with_dissent
from receipts.pipeline.draft import known_draft, write_draft
from receipts.pipeline.evidence import with_article
from receipts.pipeline.intent import Intent
from receipts.pipeline.issue import conclude, issue, unsaved_receipt
from receipts.pipeline.models_in_use import log_failure, models_for
from receipts.pipeline.press import pressed, with_suggestions
from receipts.pipeline.results import Basis, Chosen, Reading
from receipts.pipeline.search import search, unsplit_if_taught
from receipts.pipeline.with_model.asking import Model
from receipts.pipeline.with_model.choose import choose as choose_by_model
from receipts.pipeline.with_model.conflicts import compare
from receipts.pipeline.with_model.read import read as read_by_model
from receipts.pipeline.with_model.read import sample_titles
from receipts.pipeline.without_model.choose import choose
from receipts.pipeline.without_model.read import questions_in, read
from receipts.policy.moderation import Moderator
from receipts.policy.purposes import policy_for, tightened_by_rules
from receipts.policy.requirements import Policy
from receipts.statements.conflicts import texts_in_conflict
from receipts.values import Evidence

__all__ = [
    "Inquiry",
    "conclude",
    "decide",
    "decide_unsaved",
    "gather",
    "issue",
    "read_message",
    "write_draft",
]

T = TypeVar("T")


def decide(inquiry: Inquiry, *, check: bool = True) -> Decision:
    """Public replies pass `check=False`, and check in a job of their own. Nothing may be sent before that."""
    basis = gather(inquiry)
    with transaction.atomic():
        receipt = issue(inquiry, basis)
    written = write_draft(inquiry, basis, receipt, check=check)
    with transaction.atomic():
        return conclude(basis, receipt, written)


def decide_unsaved(inquiry: Inquiry) -> tuple[Decision, Sequence[Evidence]]:
    """What would be decided, and the evidence of its receipt. Neither the receipt nor the draft is stored."""
    basis = gather(inquiry)
    receipt, records = unsaved_receipt(inquiry, basis)
    written = write_draft(inquiry, basis, receipt, unsaved=records)
    receipt.note_blockers(written.blockers)
    return Decision(receipt, written.draft, basis.trace), basis.evidence


def gather(inquiry: Inquiry) -> Basis:
    """Every stage before the receipt."""
    moderator = Moderator()
    policy = policy_for(inquiry.purpose, also=inquiry.other_purposes)
    if not inquiry.ai_consent:
        return Basis(policy, [Blocker(Code.CONSENT_DECLINED)], moderator)
    if inquiry.press:
        return pressed(inquiry, inquiry.press, _tightened(policy, inquiry, []), moderator)
    deadline = llm.Deadline.after(settings.COUNTERFOIL_ANSWER_TIMEOUT)
    models = models_for(inquiry, moderator, deadline)
    model = models.reader

    reading = read_message(model, inquiry, moderator.mask)
    if reading.intent != Intent.QUESTION:
        return without_a_question(inquiry, reading, policy, moderator)

    policy = _tightened(policy, inquiry, [query.whole for query in reading.queries])

    if inquiry.candidates is not None:
        chosen = _supplied(model, inquiry, reading)
    else:
        chosen = _search_and_choose(model, inquiry, reading, policy, moderator.mask)
        # An internal question stays inside: it is not sent to a search engine.
        may_discover = inquiry.may_discover and inquiry.audience == Audience.CUSTOMER
        is_unanswered = not chosen.evidence and not chosen.clarification
        if is_unanswered and may_discover and discover(moderator.mask(chosen.query)):
            chosen = _search_and_choose(model, inquiry, reading, policy, moderator.mask)

    chosen = with_article(chosen, inquiry.article)
    basis = replace(basis_for(inquiry, reading, chosen, policy, moderator), has_model=models.may_draft)
    if not basis.blockers:
        basis = _undisputed(inquiry, reading, chosen, basis)
    if [each.code for each in basis.blockers] == [Code.NO_EVIDENCE] and inquiry.via != Receipt.Via.PUBLIC:
        basis = with_suggestions(inquiry, reading, chosen, basis)
    return replace(basis, deadline=deadline)


def _undisputed(inquiry: Inquiry, reading: Reading, chosen: Chosen, basis: Basis) -> Basis:
    """A disputed statement stops an answer that needs it, and is kept from the drafter of any other."""
    standing = [item for item in basis.evidence if item.id not in basis.overruled_ids]
    dissent = dissent_from(inquiry, chosen.query, standing)
    draft = known_draft(inquiry, basis) if dissent else None
    if needed := [each for each in dissent if each.is_needed(chosen.query, draft)]:
        return basis_for(inquiry, reading, with_dissent(chosen, needed), basis.policy, basis.moderator)
    quotation = draft if draft and draft.text and not inquiry.draft else None
    return replace(basis, unsaid=[each.sentence for each in dissent], quotation=quotation)


def _tightened(policy: Policy, inquiry: Inquiry, queries: list[str]) -> Policy:
    policy = tightened_by_rules(policy, "\n".join([inquiry.question, *queries]))
    return replace(policy, needs_review=policy.needs_review or inquiry.needs_review)


def read_message(model: Model | None, inquiry: Inquiry, mask: Callable[[str], str]) -> Reading:
    if inquiry.draft and inquiry.candidates is not None:
        model = None  # there is nothing to search for, and nothing to word
    reading = _by_model("read", model, lambda it: read_by_model(it, inquiry, sample_titles(inquiry.audience)))
    return reading or read(inquiry, mask)


def _search_and_choose(
    model: Model | None, inquiry: Inquiry, reading: Reading, policy: Policy, mask: Callable[[str], str]
) -> Chosen:
    reading = unsplit_if_taught(inquiry, reading, mask)
    find = cache(lambda query: search(inquiry, query, mask))  # a follow-up's second query is often not needed
    if not reading.by_model:
        return choose(reading, find, policy)
    found = {query: find(query) for query in reading.queries}
    if chosen := _by_model("choose", model, lambda it: choose_by_model(it, inquiry, reading, found, policy)):
        return chosen
    # A threshold says nothing of a model's wording, which may have changed the question.
    plain = unsplit_if_taught(inquiry, replace(reading, questions=questions_in(inquiry)), mask)
    return choose(plain, find, policy)


def _supplied(model: Model | None, inquiry: Inquiry, reading: Reading) -> Chosen:
    """A caller's candidates are taken as relevant, so they are only compared."""
    query = " ".join(question.queries[0].whole for question in reading.questions)
    candidates = inquiry.candidates or ()
    visible = [item for item in candidates if item.kind in visible_kinds(inquiry.audience)]
    reported = _by_model("compare", model, lambda it: compare(it, query, visible))
    conflicts = reported or texts_in_conflict(query, visible, only_twins=reported is not None)
    return Chosen(query, candidates, conflicts=conflicts)


def _by_model(job: str, model: Model | None, stage: Callable[[Model], T]) -> T | None:
    """Runs a stage with the model. None when there is no model, or when it fails."""
    try:
        return stage(model) if model else None
    except llm.ModelFailed as failure:
        log_failure(job, failure)
        return None
