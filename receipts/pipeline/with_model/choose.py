"""A model says which passages answer, and whether any disagree.

It returns ids and quotations. What it may read, and what each passage counts as, stay with code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from django.utils import timezone, translation
from django.utils.translation import gettext as _
from pydantic import BaseModel

from provenance.kinds import Kind, visible_kinds
from provenance.passages import last_heading
from provenance.search import Hit
from provenance.text.sentences import is_question, sentences
from receipts import llm
from receipts.inquiry import Inquiry
from receipts.pipeline.evidence import from_hit, nearest_once, numbered
from receipts.pipeline.results import Chosen, Found, Query, Question, Reading
from receipts.pipeline.with_model.asking import Model
from receipts.pipeline.with_model.conflicts import WHAT_DISAGREES, Reported, verified
from receipts.pipeline.with_model.passages import Pages, fused
from receipts.policy.requirements import Policy
from receipts.statements.conflicts import texts_in_conflict
from receipts.teaching.matching import MOST_LIKELY
from receipts.validation import Short
from receipts.values import Clarification, Conflict, Evidence, Part, Use

MAX_PICKED = 4  # for each question
ROOM, ROOM_FOR_ANOTHER = 12_000, 6_000  # characters of passages: for one question, and for each further one
CHOICES = range(2, 5)

INSTRUCTIONS = f"""\
Choose the evidence for a support answer. Do not write the answer.
- "answers" has a list for each question, in order: the ids of the fewest passages that answer it, wholly or \
in its main part, best first, {MAX_PICKED} at most. Add any that makes an exception to that answer or warns \
about it. Prefer "faq", then "official". A passage that says no, or gives the way to the asker's goal, \
answers. One about a similar product, plan, setting or error does not: if none answers, the list is empty.
- "ambiguous" is true only if the listed passages answer different things that the asker may mean, and no \
short answer could cover them all.
{WHAT_DISAGREES}"""


class _Choice(BaseModel):
    answers: list[list[Short]]
    ambiguous: bool = False
    conflicts: list[Reported] = []


def choose(
    model: Model, inquiry: Inquiry, reading: Reading, found: Mapping[Query, Found], policy: Policy
) -> Chosen:
    asked = [question.queries[0].whole for question in reading.questions]
    query = " ".join(asked)
    hits = _in_turn([_ranked(question, found) for question in reading.questions])
    visible = [hit for hit in hits if hit.kind in visible_kinds(inquiry.audience)]
    usable = [hit for hit in visible if policy.usable([from_hit(hit, "")], timezone.now())]

    # Staff wrote an FAQ for this very question, often because the sources fell short or disagreed.
    faqs = [_faq_for(question, found) for question in reading.questions]
    picks: Sequence[list[Evidence]] = faqs
    conflicts: list[Conflict] = []
    if all(faqs):
        usable = []
    pages, likely = Pages(usable), _taught(found, policy)
    units = pages.units(usable, query, ROOM + ROOM_FOR_ANOTHER * (len(asked) - 1))
    unread = [
        item
        for item in likely
        if not any(item.capture_id == unit.capture_id and item.excerpt in unit.excerpt for unit in units)
    ]
    offered = {f"P{n}": replace(item, id=f"P{n}") for n, item in enumerate([*unread, *units], 1)}
    if offered and not all(faqs):
        reply = _ask(model, asked, offered)
        listed = [[offered[each] for each in dict.fromkeys(ids)][:MAX_PICKED] for ids in reply.answers]
        picks = [faq or own for faq, own in zip(faqs, listed, strict=True)]
        conflicts = verified(reply.conflicts, list(offered.values()), model.moderator)
        conflicts = conflicts or _overlooked(query, picks, units=list(offered.values()))
        is_open = reply.ambiguous and len(picks) == 1 and not conflicts
        if is_open and (clarification := _clarification(picks[0], inquiry, reading, policy)):
            # With their sources, so that erasing one takes its heading out of the choices.
            return Chosen(query, numbered(picks)[0], clarification=clarification, hits=hits)
    if not any(picks) and not conflicts:
        # What the policy kept from the model is named, so that the handoff gives the real reason.
        barred = [hit for hit in visible if hit not in usable and hit.relevance >= policy.min_relevance]
        evidence = numbered([[from_hit(hit, query) for hit in barred[:MAX_PICKED]]])[0]
        return Chosen(query, evidence, hits=hits, likely_faqs=likely[:MOST_LIKELY])

    # Both sides go on the receipt, whichever the model listed: to leave one out would be to pick the other.
    sides = [[offered[each.first_id], offered[each.second_id]] for each in conflicts]
    evidence, ids = numbered([*(own + pages.warnings(own) for own in picks), *sides])
    parts = [Part(question.as_written, own) for question, own in zip(reading.questions, ids, strict=False)]
    conflicts = [
        replace(conflict, first_id=first, second_id=second)
        for conflict, (first, second) in zip(conflicts, ids[len(picks) :], strict=True)
    ]
    return Chosen(query, evidence, parts if len(parts) > 1 else (), conflicts, hits=hits)


def _ask(model: Model, asked: Sequence[str], offered: Mapping[str, Evidence]) -> _Choice:
    data = {"passages": model.shown_evidence(list(offered.values())), "questions": [*map(model.mask, asked)]}
    reply = model.ask("choose", INSTRUCTIONS, _Choice, data)
    answers = reply.answers or [[] for _question in asked]
    if len(answers) != len(asked) or not offered.keys() >= set(chain(*answers)):
        raise llm.BadReply("The reply does not fit the questions and passages that were sent.")
    return reply.model_copy(update={"answers": answers})


def _overlooked(query: str, picks: Sequence[Sequence[Evidence]], units: Sequence[Evidence]) -> list[Conflict]:
    """Conflicts that code finds and the model did not report. To choose one side would settle them."""
    picked = {item.id for own in picks for item in own if item.kind != Kind.FAQ}
    pages = [item for item in units if item.kind != Kind.FAQ]
    found = texts_in_conflict(query, pages, only_twins=True) if picked else []
    return [each for each in found if picked & {each.first_id, each.second_id}]


def _faq_for(question: Question, found: Mapping[Query, Found]) -> list[Evidence]:
    """The FAQ that matches the question itself. One that only a model's query matches is just a passage."""
    own = (found[query].faq for query in (question.queries[0], Query(question.as_written)))
    return list(filter(None, own))[:1]


def _taught(found: Mapping[Query, Found], policy: Policy) -> list[Evidence]:
    """The FAQs and taught sections that any query came near, each once."""
    near = [item for each in found.values() for item in (each.faq, *each.likely_faqs) if item]
    return nearest_once(policy.usable(near, timezone.now()))


def _ranked(question: Question, found: Mapping[Query, Found]) -> list[Hit]:
    """The hits of all the question's queries, less its near misses, which have relevance 0."""
    misses = {(hit.capture_id, hit.text) for hit in found[question.queries[0]].hits if hit.relevance <= 0}
    hits = fused([hit for hit in found[query].hits if hit.relevance > 0] for query in question.queries)
    return [hit for hit in hits if (hit.capture_id, hit.text) not in misses]


def _in_turn(rankings: Sequence[Sequence[Hit]]) -> list[Hit]:
    return list(filter(None, chain(*zip_longest(*rankings))))


def _clarification(
    meant: Sequence[Evidence], inquiry: Inquiry, reading: Reading, policy: Policy
) -> Clarification | None:
    """A fixed question with official headings as choices, since nobody reviews it. Never twice in a row."""
    ours = [turn.text for turn in inquiry.context if turn.use == Use.OUR_REPLY]
    just_asked = bool(ours) and any(map(is_question, sentences(ours[-1])))
    headings = [last_heading(item.heading) or item.title for item in meant if item.is_official]
    is_clear = len(set(headings)) == len(meant) and len(meant) in CHOICES and all(headings)
    if not (inquiry.may_clarify and is_clear) or policy.needs_review or just_asked:
        return None
    with translation.override(reading.language):
        return Clarification(_("Which of these do you mean?"), tuple(headings))
