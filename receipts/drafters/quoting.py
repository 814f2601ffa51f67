"""The default drafter: it quotes the part of the evidence that helps, and needs no model."""

from collections.abc import Sequence
from math import inf

from provenance.kinds import Kind
from provenance.passages import last_heading
from provenance.search.windows import ENOUGH, REMEDY, leads_on
from provenance.text.characters import fold
from provenance.text.question_terms import Question, read_question
from provenance.text.terms import terms
from receipts.checks.own_words import SECTION_NUMBER, version_label
from receipts.drafters import Brief, DraftFailed
from receipts.drafters.helpful_part import helpful_blocks, is_table, shortened
from receipts.drafters.leading_part import are_alike
from receipts.drafters.special_cases import special_case
from receipts.statements.prose import is_fenced
from receipts.values import Draft, Evidence

_HARDLY_WORSE = 0.45  # the odds of a further passage of the same page, against the best one
_SUPPLEMENT = 600  # characters, so that it does not outweigh the answer
_LABELS = 120  # characters, for a heading, a version and a marker


class QuotingDrafter:
    name = "quote"
    quotes = True

    def draft(self, brief: Brief) -> Draft:
        evidence = [item for item in brief.evidence if item.excerpt.strip()]
        if not evidence:
            raise DraftFailed("There is no evidence to quote.")
        room = brief.max_characters or inf
        groups = [
            (part.question, [each for each in evidence if each.id in part.evidence_ids])
            for part in brief.parts
        ]
        groups = [group for group in groups if group[1]] or [(brief.question, evidence)]
        quotes: list[tuple[str, str]] = []
        for asked, own in groups:
            lead = next((item for item in own if item.is_official or not brief.official_first), own[0])
            share = room / len(groups) if len(groups) > 1 else room
            quotes += _answer(read_question(asked), lead, own, share, ENOUGH / len(groups), quotes)
        return Draft("\n\n".join(text for _, text in quotes), tuple(dict.fromkeys(ref for ref, _ in quotes)))


def _answer(
    question: Question,
    lead: Evidence,
    evidence: Sequence[Evidence],
    room: float,
    enough: float,
    earlier: Sequence[tuple[str, str]],
) -> list[tuple[str, str]]:
    """Pairs of an evidence id and a quote. `room` is the channel's limit, and `enough` what reads well."""
    quotes: list[tuple[str, str]] = []

    def quote(item: Evidence, within: float, blocks: Sequence[str] = ()) -> str:
        said = fold("\n".join(text for _, text in (*earlier, *quotes)))
        unsaid = _unsaid(blocks or _helpful(question, item)[0], said)
        return _fitted(question, unsaid, item, lead, within) if unsaid else ""

    blocks, is_exact = _helpful(question, lead)
    if text := quote(lead, min(room, enough + _LABELS), blocks):
        quotes.append((lead.id, text))
    last_line = blocks[-1].rpartition("\n")[2] if blocks else ""
    *so_far, rest = lead.excerpt.rpartition(last_line or "\n")
    said = "\n".join([lead.title, lead.heading, *so_far])
    for item in (each for each in evidence if each.capture_id == lead.capture_id and each.kind != Kind.FAQ):
        case = special_case(question, said, rest if item is lead else item.excerpt)
        if case and (text := quote(item, inf, case)):
            quotes.append((item.id, text))
            break
    rivals = [
        each for each in evidence if _may_be_meant(each, lead) and (not is_exact or _is_twin(each, lead))
    ]
    supplement = [each for each in evidence if each.is_official != lead.is_official][:1]
    for item in (*rivals, *supplement):
        left = (room if item in supplement else min(room, enough)) - sum(len(text) + 2 for _, text in quotes)
        text = quote(item, min(left, _SUPPLEMENT) if item in supplement else left)
        if text and len(text) <= left:
            quotes.append((item.id, text))
    return quotes


def _unsaid(blocks: Sequence[str], said: str) -> list[str]:
    """Drops the blocks that the answer has already. A new block keeps its introduction all the same."""
    kept: list[str] = []
    is_next_kept = False
    for block in reversed(blocks):
        if is_next_kept := fold(block) not in said or (is_next_kept and leads_on(block)):
            kept.insert(0, block)
    return kept


def _may_be_meant(item: Evidence, lead: Evidence) -> bool:
    """Whether search could hardly tell it from the lead. A caller's candidates are not ranked by us."""
    is_same_page = item is not lead and item.capture_id is not None and item.capture_id == lead.capture_id
    return is_same_page and item.odds_against(lead) >= _HARDLY_WORSE


def _is_twin(item: Evidence, lead: Evidence) -> bool:
    """Whether it is the lead's sibling section in much the same words, such as another plan's tab."""
    parents = {each.heading.rpartition(" > ")[0] for each in (item, lead)}
    return len(parents) == 1 and are_alike(lead.excerpt, item.excerpt)


def _helpful(question: Question, evidence: Evidence) -> tuple[list[str], bool]:
    if evidence.kind == Kind.FAQ:
        return [evidence.excerpt.strip()], True
    blocks, is_exact = helpful_blocks(question, evidence)
    while len(blocks) > 1 and (leads_on(blocks[-1]) or _is_cut_code(blocks[-1])):
        blocks.pop()
    return blocks, is_exact


def _fitted(question: Question, blocks: list[str], evidence: Evidence, lead: Evidence, room: float) -> str:
    """Drops whole blocks or sentences until it fits. If it still does not, the draft will be held."""
    while len(text := _written(blocks, evidence, lead)) > room and evidence.kind != Kind.FAQ:
        if not (fewer := shortened(question, blocks, f"{evidence.title}\n{evidence.heading}")):
            break
        blocks = fewer
    return text


def _written(blocks: Sequence[str], evidence: Evidence, lead: Evidence) -> str:
    """The quote with its marker and version, and its heading if that adds something, such as a plan."""
    text = "\n\n".join(blocks)
    is_closed = is_table(text.rpartition("\n")[2].lstrip()) or text.endswith(("```", "~~~"))
    lines = [text + ("\n\n" if is_closed else " ") + f"[{evidence.id}]"]
    is_another_page = evidence.kind == lead.kind and evidence.title != lead.title
    heading = last_heading(evidence.heading) or (evidence.title if is_another_page else "")
    heading = SECTION_NUMBER.sub("", heading)
    is_told = set(terms(heading)) <= set(terms(f"{lead.title}\n{text}")) or bool(REMEDY.match(text))
    if heading and (
        not is_told
        or (evidence is not lead and evidence.kind == lead.kind and evidence.heading != lead.heading)
    ):
        lines.insert(0, f"**{heading}**")
    if evidence.version and (evidence is lead or evidence.version != lead.version):
        lines.insert(0, version_label(evidence))
    return "\n\n".join(lines)


def _is_cut_code(block: str) -> bool:
    """Whether it is a code block with no closing fence. A marker after it would be read as code."""
    return is_fenced(block) and not block.endswith(block[:3], 4)
