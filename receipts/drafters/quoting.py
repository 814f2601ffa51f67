"""The default drafter: it quotes the sentences that answer, and needs no model."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from provenance.kinds import Kind
from provenance.text.characters import fold, language_of
from provenance.text.comparing import is_page_on, sides_of
from provenance.text.sentences import sentence_spans
from receipts.answering import answering, is_code, is_row
from receipts.drafters import Brief, DraftFailed
from receipts.values import Draft, Evidence

# Further sentences are quoted only while the prose stays within this many characters.
_ENOUGH = {"en": 450, "ja": 200}


class QuotingDrafter:
    name = "quote"
    quotes = True

    def draft(self, brief: Brief) -> Draft:
        evidence = [item for item in brief.evidence if item.excerpt.strip()]
        if not evidence:
            raise DraftFailed("There is no evidence to quote.")
        lead = next((item for item in evidence if item.is_official or not brief.official_first), evidence[0])
        first, *further = _both_sides(brief.question, lead, evidence) or [(brief.question, lead)]
        other = next((item for item in evidence if item.is_official != lead.is_official), None)
        if other and fold(other.excerpt) != fold(lead.excerpt):
            further.append((brief.question, other))
        text, used = _quote(*first, brief.max_characters), [lead.id]
        for question, item in further:
            room = brief.max_characters and brief.max_characters - len(text) - 2
            addition = _quote(question, item, room)
            if room is None or len(addition) <= room:
                text += f"\n\n{addition}"
                used.append(item.id)
        return Draft(text, tuple(used))


def _both_sides(question: str, lead: Evidence, evidence: Sequence[Evidence]) -> list[tuple[str, Evidence]]:
    """When two things are compared and each has a page of its own, both pages are quoted."""
    sides = sides_of(question)
    second = next((item for item in evidence if item is not lead and item.kind == lead.kind), None)
    if not sides or not second or lead.title == second.title:
        return []
    pairs = list(zip(sides, (lead, second), strict=True))
    if not all(is_page_on(side, item.title, item.url) for side, item in pairs):
        return []
    # Without their headings, so that the sentence that names the subject is quoted, and not just the first.
    return [(f"{side} {item.title}", replace(item, title="", heading="")) for side, item in pairs]


def _quote(question: str, evidence: Evidence, room: int | None) -> str:
    """Nothing is ever cut short. If no answering sentence fits, the draft is too long, and is held."""
    spans = sentence_spans(evidence.excerpt)
    if len(spans) > 1 and _is_cut_code(evidence.excerpt[spans[-1][0] : spans[-1][1]]):
        spans.pop()  # a marker after it would be read as code
    if evidence.kind == Kind.FAQ:
        return _marked(evidence, spans, range(len(spans)))
    sentences = [evidence.excerpt[start:end] for start, end in spans]
    first, *others = answering(question, sentences, f"{evidence.title}\n{evidence.heading}")

    def fits(places: Collection[int]) -> bool:
        return room is None or len(_marked(evidence, spans, places)) <= room

    while len(first) > 1 and not fits(first):
        first.pop()
    chosen = set(first)
    for group in others:
        longer = chosen.union(group)
        prose = sum(len(sentences[each]) for each in longer if not is_code(sentences[each]))
        if prose <= _ENOUGH[language_of(evidence.excerpt)] and fits(longer):
            chosen = longer
    return _marked(evidence, spans, chosen)


def _is_cut_code(sentence: str) -> bool:
    return is_code(sentence) and not sentence.endswith(sentence[:3], 4)


def _marked(evidence: Evidence, spans: Sequence[tuple[int, int]], places: Collection[int]) -> str:
    """The sentences in the source's order, each followed by the marker. A table's rows share one."""
    excerpt, marker = evidence.excerpt, f"[{evidence.id}]"
    text, previous, previous_end = "", "", 0
    for start, end in (spans[place] for place in sorted(places)):
        sentence = excerpt[start:end]
        if is_row(sentence) and is_row(previous):
            text = text.removesuffix(marker)
        elif previous:
            is_block = any(is_code(each) or is_row(each) for each in (previous, sentence))
            text += "\n" if is_block or "\n" in excerpt[previous_end:start] else " "
        text += sentence + ("\n" if is_code(sentence) or is_row(sentence) else " ") + marker
        previous, previous_end = sentence, end
    return text
