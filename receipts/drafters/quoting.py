"""The default drafter: it quotes the sentences that answer, and needs no model."""

from collections.abc import Collection, Sequence

from provenance.kinds import Kind
from provenance.text.characters import fold, language_of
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
        text = _quote(brief.question, lead, brief.max_characters)
        other = next((item for item in evidence if item.is_official != lead.is_official), None)
        if other and fold(other.excerpt) != fold(lead.excerpt):
            room = brief.max_characters and brief.max_characters - len(text) - 2
            supplement = _quote(brief.question, other, room)
            if room is None or len(supplement) <= room:
                return Draft(f"{text}\n\n{supplement}", (lead.id, other.id))
        return Draft(text, (lead.id,))


def _quote(question: str, evidence: Evidence, room: int | None) -> str:
    """Nothing is ever cut short. If no answering sentence fits, the draft is too long and a person sees it."""
    spans = sentence_spans(evidence.excerpt)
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
