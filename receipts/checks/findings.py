"""The checks on a draft: what it cites, where it links, and whether each sentence follows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from provenance.kinds import Kind
from provenance.text.sentences import is_question
from receipts.blockers import Blocker, Code
from receipts.checks.citations import CitedSentence, cited_sentences, find_markers, links_in, page_of
from receipts.checks.judgement import Judge, Judgement, Sentence, quotes_of
from receipts.policy.requirements import Policy, citation_blockers
from receipts.values import CommunityUse, Draft, Evidence, Support, Verdict

MOST_NAMED = 5  # sentences, in a blocker's detail
_LINE_OPENING = re.compile(r"(?:[-*+>]|#+|\d+[.)])\s+")
_LAYOUT = re.compile(r"[-|:*_= ]*")  # a rule, or the line under a table's header


@dataclass(frozen=True)
class Findings:
    answer: str  # the draft, with community sentences labelled
    limitations: tuple[str, ...]  # labelled in the same way
    cited_ids: tuple[str, ...]
    verdicts: tuple[Verdict, ...]
    blockers: tuple[Blocker, ...]


def examine(
    draft: Draft,
    evidence: Sequence[Evidence],
    policy: Policy,
    judge: Judge,
    *,
    now: datetime,
    off_limits: Collection[str] = (),
) -> Findings:
    """`off_limits` are ids that exist but may not be cited: withheld from this audience, or overruled."""
    known = {item.id: item for item in evidence}
    texts = [draft.text, *draft.limitations]
    markers = [find_markers(text, evidence) for text in texts]
    named = [each for found in markers for marker in found for each in marker.ids]
    named += draft.used_evidence_ids
    used = [known[each] for each in dict.fromkeys(named) if each in known]

    def sources_of(sentence: CitedSentence) -> list[Evidence]:
        return [known[each] for each in sentence.ids if each in known] if sentence.ids else used

    written = [
        [each for each in cited_sentences(text, found) if not _LAYOUT.fullmatch(each.text)]
        for text, found in zip(texts, markers, strict=True)
    ]
    # Pairs of a text's number and a sentence in it. The answer is text 0, and the limitations follow.
    placed = [(place, each) for place, part in enumerate(written) for each in part if sources_of(each)]
    answer = [sentence for place, sentence in placed if place == 0]
    sentences = [Sentence(each.text, sources_of(each)) for _place, each in placed]
    judgement = judge(sentences) if sentences else Judgement([])
    claims = [
        (place, sentence, _rests_on(verdict, sources_of(sentence)))
        for (place, sentence), verdict in zip(placed, judgement.verdicts, strict=True)
        if verdict.support != Support.NOT_A_CLAIM
    ]
    basis = [item for place, _sentence, item in claims if place == 0]

    blockers = [
        *_id_blockers(named, known, off_limits),
        *citation_blockers(policy, cited=used, basis=basis or used, now=now),
        *_link_blockers("\n".join(texts), evidence),
        *_judged_blockers(judgement),
    ]
    if used and not written[0]:
        blockers.append(Blocker(Code.NO_CITATION))  # markers alone: there is nothing that they could back
    elif answer and all(
        is_question(sentence.text.rstrip("* ")) for place, sentence, _item in claims if not place
    ):
        blockers.append(
            Blocker(Code.DRAFT_FAILED, staff_note=_("The draft states nothing from its sources."))
        )
    order = [
        each
        for sentence, verdict in zip(answer, judgement.verdicts, strict=False)
        for each in sentence.ids or [quote.evidence_id for quote in quotes_of(verdict)]
    ]
    cited_ids = tuple(each for each in dict.fromkeys([*order, *(item.id for item in used)]) if each in known)
    to_label = [each for each in claims if policy.official_required and each[2].kind == Kind.COMMUNITY]
    text, *limitations = (
        _labelled(
            text, [sentence for own, sentence, _item in to_label if own == place], _community_label(policy)
        )
        for place, text in enumerate(texts)
    )
    return Findings(text, tuple(limitations), cited_ids, tuple(judgement.verdicts), tuple(blockers))


def _rests_on(verdict: Verdict, cited: Sequence[Evidence]) -> Evidence:
    """A sentence counts as official only if the official sources carry it without help."""
    quoted = [item for item in cited if item.id in {quote.evidence_id for quote in quotes_of(verdict)}]
    if quoted:
        return min(quoted, key=lambda item: (item.kind != Kind.COMMUNITY, item.is_official))
    return max(cited, key=lambda item: item.is_official)


def _judged_blockers(judgement: Judgement) -> list[Blocker]:
    blockers = [Blocker(Code.CHECKER_OBJECTED, judgement.objection)] if judgement.objection else []
    if faults := [each for each in judgement.verdicts if each.support == Support.UNSUPPORTED]:
        detail = " / ".join(f"“{each.sentence[:200]}”: {each.reason}" for each in faults[:MOST_NAMED])
        blockers.insert(0, Blocker(Code.UNSUPPORTED_CLAIM, detail))
    return blockers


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
    allowed = set(map(page_of, given)) if reworded else set()
    unknown = [link for link in reworded if page_of(link) not in allowed]
    return [Blocker.about(Code.UNKNOWN_LINK, unknown)] if unknown else []


def _community_label(policy: Policy) -> str:
    if policy.community_use == CommunityUse.CAUTION:
        return _("Caution from community experience: ")
    return _("Community experience: ")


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
