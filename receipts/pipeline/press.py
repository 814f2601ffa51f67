"""What a press on a suggestion gives. It is tried beforehand, so no offer shows what a press would hold."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone, translation

from provenance.kinds import Kind
from receipts.blockers import Blocker, Code
from receipts.checks.findings import examine
from receipts.checks.own_words import by_own_words, version_label
from receipts.inquiry import Inquiry, Press
from receipts.pipeline.basis import basis_for
from receipts.pipeline.dissent import dissent_from, with_dissent
from receipts.pipeline.evidence import numbered
from receipts.pipeline.intent import Intent
from receipts.pipeline.results import Basis, Chosen, Query, Reading
from receipts.pipeline.search import retrieve
from receipts.pipeline.suggest import suggestions
from receipts.policy.moderation import Moderator
from receipts.policy.requirements import Policy
from receipts.records.suggested import suggested
from receipts.statements.conflicts import texts_in_conflict
from receipts.values import Draft, Evidence, Part, Suggestion


def with_suggestions(inquiry: Inquiry, reading: Reading, chosen: Chosen, basis: Basis) -> Basis:
    """Adds the sections to offer, less those that staff ruled against or whose titles moderation holds."""
    sections = suggestions(chosen, basis.policy)
    offered = []
    for section in sections:
        trial = _with_rivals(inquiry, chosen.query, section, sections)
        tried = basis_for(inquiry, reading, trial, basis.policy, basis.moderator)
        item, names = trial.evidence[0], f"{section.title}\n{section.heading}"
        is_barred = item.id in (*tried.overruled_ids, *tried.withheld_ids)
        if not is_barred and not basis.moderator.objections(names, published=names):
            offered.append(Suggestion(section, may_show=_would_go_out(item, tried)))
    # A press settles one question, so the message's others are named as unanswered.
    others = [
        each for each in reading.questions if chosen.query not in (query.whole for query in each.queries)
    ]
    parts = [Part(basis.moderator.mask(each.as_written)) for each in others if len(reading.questions) > 1]
    return replace(basis, suggestions=offered, parts=parts)


def pressed(inquiry: Inquiry, press: Press, policy: Policy, moderator: Moderator) -> Basis:
    """The basis for quoting a pressed section as it stands now. Search only looks for pages that disagree."""
    asked, query = press.asked, press.asked.query or press.asked.question
    standing = {each.number: each.section for each in suggested(asked) if each.section.excerpt}
    if press.number not in standing:
        return Basis(
            policy, [Blocker(Code.EVIDENCE_CHANGED)], moderator, asked.question, language=asked.language
        )
    found = suggestions(Chosen(query, hits=retrieve(inquiry, Query(query), moderator.mask)), policy)
    chosen = _with_rivals(inquiry, query, standing[press.number], [*standing.values(), *found])
    basis = basis_for(inquiry, Reading(Intent.QUESTION, asked.language), chosen, policy, moderator)
    section = chosen.evidence[0]
    return replace(basis, quotation=_quotation(section, asked.language), pressed=section, offered_on=asked)


def _with_rivals(inquiry: Inquiry, query: str, section: Evidence, others: Sequence[Evidence]) -> Chosen:
    """The section as E1, and the others that disagree with it. An FAQ is staff's word, so it has none."""
    rivals = [
        each
        for each in others
        if section.kind != Kind.FAQ and texts_in_conflict(query, numbered([[section, each]])[0])
    ]
    evidence = numbered([[section, *rivals]])[0]
    chosen = Chosen(query, evidence, conflicts=texts_in_conflict(query, evidence))
    return with_dissent(chosen, dissent_from(inquiry, query, evidence[:1]))  # a press quotes all of it


def _quotation(section: Evidence, language: str) -> Draft:
    """Quotes the whole section under its version. After a table or code, the marker needs its own line."""
    text = section.excerpt.strip()
    gap = "\n\n" if text.endswith(("|", "```", "~~~")) else " "
    with translation.override(language):
        version = f"{version_label(section)}\n\n" if section.version else ""
    return Draft(f"{version}{text}{gap}[{section.id}]", (section.id,))


def _would_go_out(section: Evidence, basis: Basis) -> bool:
    if basis.blockers or basis.policy.needs_review:
        return False
    draft = _quotation(replace(section, version=""), basis.language)
    findings = examine(
        draft, [section], basis.policy, lambda each: by_own_words(each, ""), now=timezone.now()
    )
    published = section.excerpt if section.is_official else ""
    return not findings.blockers and not basis.moderator.blockers(draft.text, published=published)
