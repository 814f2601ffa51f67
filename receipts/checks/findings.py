"""The checks on a draft: what it cites, where it links, and whether each sentence follows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from provenance.addresses import canonical_url
from provenance.kinds import Kind
from provenance.runtime.errors import Refused
from provenance.text.sentences import is_question
from receipts.blockers import Blocker, Code
from receipts.checks.citations import CitedSentence, cited_sentences, find_markers, links_in
from receipts.checks.grounding import ground_sentence
from receipts.checks.yes_or_no import is_belied
from receipts.requirements import Policy, citation_blockers
from receipts.values import Draft, Evidence, Support, Verdict

_TAGS = re.compile(r"[A-Za-z-]+(?:, [A-Za-z-]+)*\.?")
_LINE_OPENING = re.compile(r"(?:[-*+>]|#+|\d+[.)])\s+")


@dataclass(frozen=True)
class Findings:
    answer: str  # the draft, with community sentences labelled
    cited_ids: tuple[str, ...]
    verdicts: tuple[Verdict, ...]
    blockers: tuple[Blocker, ...]


def examine(
    draft: Draft,
    question: str,
    evidence: Sequence[Evidence],
    policy: Policy,
    *,
    now: datetime,
    community_label: str,
    off_limits: Collection[str] = (),
) -> Findings:
    """`off_limits` are ids that exist but may not be cited: withheld from this audience, or overruled."""
    known = {item.id: item for item in evidence}
    markers = find_markers(draft.text, evidence)
    notes = [
        sentence
        for note in draft.limitations
        for sentence in cited_sentences(note, find_markers(note, evidence))
    ]
    named = [each for marker in markers for each in marker.ids] + list(draft.used_evidence_ids)
    named += [
        each for note in draft.limitations for marker in find_markers(note, evidence) for each in marker.ids
    ]
    used = [known[each] for each in dict.fromkeys(named) if each in known]

    order: list[str] = []
    verdicts, basis, to_label = [], [], []
    sentences = cited_sentences(draft.text, markers) if used else []
    context = "\n".join([question, *(sentence.text for sentence in sentences), *draft.limitations])

    def sources_of(sentence: CitedSentence) -> list[Evidence]:
        return [known[each] for each in sentence.ids if each in known] if sentence.ids else used

    for sentence in filter(sources_of, sentences):
        verdict, rests_on = _ground(sentence.text, sources_of(sentence), policy, context)
        verdicts.append(verdict)
        order += sentence.ids or [verdict.evidence_id]
        if verdict.support != Support.NOT_A_CLAIM:
            basis.append(rests_on)
            if policy.official_required and rests_on.kind == Kind.COMMUNITY:
                to_label.append(sentence)

    if basis and is_belied(question, [each.sentence for each in verdicts]):
        reason = _("Its yes or no does not agree with what the sources say.")
        verdicts[0] = Verdict(verdicts[0].sentence, Support.UNSUPPORTED, reason=reason)
    noted = (_ground(note.text, sources_of(note), policy, context)[0] for note in filter(sources_of, notes))
    verdicts += [each for each in noted if each.support == Support.UNSUPPORTED and not _is_only_tags(each)]

    blockers = [
        *_id_blockers(named, known, off_limits),
        *citation_blockers(policy, cited=used, basis=basis or used, now=now),
        *_link_blockers("\n".join([draft.text, *draft.limitations]), evidence),
    ]
    if used and not sentences:
        blockers.append(Blocker(Code.NO_CITATION))  # markers alone: there is nothing that they could back
    if not basis and any(is_question(each.sentence) for each in verdicts):
        blockers.append(Blocker(Code.DRAFT_FAILED, staff_note=_("The draft only asks a question.")))
    elif unsupported := _unsupported(verdicts):
        blockers.append(Blocker(Code.UNSUPPORTED_CLAIM, " / ".join(unsupported)[:500]))
    cited_ids = tuple(each for each in dict.fromkeys([*order, *(item.id for item in used)]) if each in known)
    return Findings(
        _labelled(draft.text, to_label, community_label), cited_ids, tuple(verdicts), tuple(blockers)
    )


def _ground(
    sentence: str, sources: Sequence[Evidence], policy: Policy, context: str
) -> tuple[Verdict, Evidence]:
    """A sentence counts as official only if the official sources carry it without help."""
    is_quoted = any(sentence in item.excerpt for item in sources)
    for link in () if is_quoted else links_in(sentence):
        if _page(link) in {_page(item.url) for item in sources}:
            sentence = sentence.replace(f"({link})", "").replace(link, "")
    official = [item for item in sources if item.is_official]
    if policy.official_required and 0 < len(official) < len(sources):
        verdict = ground_sentence(sentence, official, context)
        if verdict.support != Support.UNSUPPORTED:
            return verdict, official[0]
        verdict = ground_sentence(sentence, sources, context)
        others = [item for item in sources if not item.is_official]
        return verdict, others[0] if verdict.support == Support.SUPPORTED else official[0]
    return ground_sentence(sentence, sources, context), sources[0]


def _is_only_tags(limitation: Verdict) -> bool:
    """Single words, such as a drafter's name, state nothing. A score of 0 is a veto, which still counts."""
    return limitation.score > 0 and bool(_TAGS.fullmatch(limitation.sentence))


def _unsupported(verdicts: Sequence[Verdict]) -> list[str]:
    """A bare "Yes." is no claim beside the sentence that backs it. On its own, nothing backs it."""
    if all(each.support == Support.NOT_A_CLAIM for each in verdicts):
        return [each.sentence for each in verdicts]
    return [each.sentence for each in verdicts if each.support == Support.UNSUPPORTED]


def _id_blockers(named: Sequence[str], known: Collection[str], off_limits: Collection[str]) -> list[Blocker]:
    blockers = [] if named else [Blocker(Code.NO_CITATION)]
    if unknown := [each for each in named if each not in known and each not in off_limits]:
        blockers.append(Blocker.about(Code.UNKNOWN_EVIDENCE, unknown))
    if forbidden := [each for each in named if each in off_limits]:
        blockers.append(Blocker.about(Code.SOURCE_NOT_ALLOWED, forbidden))
    return blockers


def _link_blockers(text: str, evidence: Sequence[Evidence]) -> list[Blocker]:
    links = links_in(text)
    if not links:
        return []
    given = {link for item in evidence for link in (item.url, *links_in(item.excerpt))}
    reworded = [link for link in links if link not in given]
    allowed = set(map(_page, given)) if reworded else set()
    unknown = [link for link in reworded if _page(link) not in allowed]
    return [Blocker.about(Code.UNKNOWN_LINK, unknown)] if unknown else []


def _page(link: str) -> str:
    try:
        return canonical_url(link).removesuffix("/")
    except Refused:
        return link


def _labelled(text: str, sentences: Sequence[CitedSentence], label: str) -> str:
    for sentence in reversed(sentences):
        is_block = sentence.text.startswith(("```", "~~~", "|"))
        if is_block and text[: sentence.start].rstrip(" ").endswith("|\n"):
            continue  # a later row of a table that is labelled above its first
        opening = _LINE_OPENING.match(text, sentence.start)
        at = opening.end() if opening else sentence.start
        if not text.startswith(label.strip(), at):
            text = text[:at] + (f"{label.strip()}\n\n" if is_block else label) + text[at:]
    return text
