"""Which blocks of an excerpt to quote. The answer comes first, and the receipt has the rest."""

import re
from collections.abc import Sequence
from itertools import takewhile

from provenance.passages import block_spans
from provenance.search.windows import ENOUGH, REMEDY, STEP, is_warning, leads_on
from provenance.text.links import without_links
from provenance.text.question_terms import Question
from provenance.text.sentences import sentences
from provenance.text.terms import is_identifier, terms
from receipts.drafters.leading_part import fitting_blocks
from receipts.values import Evidence

# The characters that may follow the answer's start, and how much worse than the best that start may fit.
# A fact stands in one place. Steps and explanations start at the top, unless that plainly does not fit.
_FOR_A_FACT, _FOR_THE_REST = (450, 0.15), (ENOUGH, 0.5)
# A section opens with what its heading promises. In text without headings, the answer may stand anywhere.
_UNDER_A_HEADING = 900
_HOLDS_THE_QUESTION = 0.75
_RULE = re.compile(r"\|[ :|-]+\|")
_BULLET = re.compile(r"\n(?=[-*•] )")
_OPENING_WORD = re.compile(r"\W*(\S+)")
_FURTHER_READING = re.compile(
    r"\W*(?:related (?:information|articles|links)|see also|関連(?:情報|記事))", re.I
)
_QUALIFIES = re.compile(
    r"\W*(?:note|warning|caution|important|however|but|except|unless|otherwise|ただし|なお|注|※|警告)", re.I
)


def helpful_blocks(question: Question, evidence: Evidence) -> tuple[list[str], bool]:
    """The blocks to quote, and whether the question singles them out, as it does a row or an entry."""
    excerpt, above = evidence.excerpt, f"{evidence.title}\n{evidence.heading}"
    blocks = [excerpt[start:end].strip("\n") for start, end in block_spans(excerpt)]
    blocks = _with_tables_joined(_without_empty_headings([block for block in blocks if block.strip()]))
    blocks = _asked_subsection(question, blocks, above)
    if entry := _named_entry(question, blocks, above):
        return entry, True
    if remedy := _from_the_remedy_on(blocks):
        return remedy, True
    if not question.is_short:
        return blocks, False
    narrowed = [_asked_rows(question, block, above) for block in blocks]
    shares = [question.share_in(f"{above}\n{without_links(block)}") for block in narrowed]
    best = shares.index(max(shares)) if blocks else 0
    if blocks and shares[best] >= _HOLDS_THE_QUESTION and shares.count(shares[best]) == 1:
        has_the_value = question.expects and question.expects.search(narrowed[best])
        if narrowed[best] != blocks[best] or (has_the_value and not leads_on(blocks[best])):
            return _with_warnings(_in_its_setting(narrowed, best, best), blocks), True
    return _from_the_answer_on(question, blocks, is_headed=bool(evidence.heading)), False


def shortened(question: Question, blocks: Sequence[str], above: str) -> list[str] | None:
    """One step shorter, for a channel with little room: without a block, and then without a sentence."""
    if len(blocks) > 1:
        return _without_an_end(question, blocks, above)
    is_prose = "\n" not in blocks[0]
    if is_prose and len(parts := sentences(blocks[0])) > 1:
        kept = _without_an_end(question, parts, above)
        start = blocks[0].index(kept[0]) if kept else 0
        return kept and [blocks[0][start : blocks[0].rindex(kept[-1]) + len(kept[-1])]]
    return None


def is_table(block: str) -> bool:
    return block.startswith("|")


def _asked_subsection(question: Question, blocks: list[str], above: str) -> list[str]:
    """If there is a subsection for each system or plan, keeps only the one that the question names."""
    wanted = question.core - set(terms(above))
    starts = [place for place, block in enumerate(blocks) if block.startswith("#")]
    named = [place for place in starts if wanted.issuperset(terms(blocks[place]) or [""])]
    if len(named) != 1:
        return blocks
    rank = _rank(blocks[named[0]])
    end = next((place for place in starts if place > named[0] and _rank(blocks[place]) <= rank), len(blocks))
    return _with_warnings(blocks[named[0] : end], blocks[: starts[0]])


def _rank(block: str) -> int:
    """A heading's level, and 0 for any other block."""
    return len(block) - len(block.lstrip("#"))


def _from_the_answer_on(question: Question, blocks: Sequence[str], *, is_headed: bool) -> list[str]:
    """Starts at the block that fits the question best, and goes on as far as there is room."""
    if len(blocks) < 2:
        return list(blocks)
    room, margin = _FOR_A_FACT if question.asks_for_a_fact else _FOR_THE_REST
    room = min(room, _UNDER_A_HEADING) if is_headed else room
    fitting = fitting_blocks(question, blocks, margin)
    first, last = fitting[0], fitting[-1 if question.asks_for_a_fact else 0]
    while last + 1 < len(blocks) and (
        leads_on(blocks[last])
        or STEP.match(blocks[last + 1])
        or len(without_links("".join(blocks[first : last + 2]))) <= room
    ):
        last += 1
    while first and STEP.match(blocks[first]) and STEP.match(blocks[first - 1]):
        first -= 1
    return _with_warnings(_in_its_setting(blocks, first, last), blocks)


def _with_warnings(chosen: list[str], blocks: Sequence[str]) -> list[str]:
    """Adds the section's other warnings after the chosen blocks."""
    return [*chosen, *(each for each in blocks if each not in chosen and is_warning(each))]


def _from_the_remedy_on(blocks: Sequence[str]) -> list[str]:
    """On a troubleshooting page, what stands above the cause only repeats the asker's own error."""
    for place, block in enumerate(blocks):
        label = REMEDY.match(block)
        is_label = label and (
            label[0].isupper() or block.startswith("#") or block[label.end() :][:1] in ":：*"
        )
        if is_label and "around" not in block[:12].lower():  # a stopgap follows the facts of a notice
            rest = takewhile(lambda each: not _FURTHER_READING.match(each), blocks[place:])
            return list(rest) if place else []
    return []


def _without_an_end(question: Question, parts: Sequence[str], above: str) -> list[str] | None:
    """Drops the last part, or else the first. The best part, what belongs with it, and steps all stay."""
    shares = [question.share_in(f"{above}\n{part}") for part in parts]
    best = shares.index(max(shares))
    needed = _in_its_setting(parts, best, best + leads_on(parts[best]))
    if steps := [place for place, part in enumerate(parts) if STEP.match(part)]:
        needed += _in_its_setting(parts, steps[0], steps[-1]) if steps[0] - 1 <= best <= steps[-1] + 1 else []
    if parts[-1] not in needed:
        return list(parts[:-1])
    return list(parts[1:]) if parts[0] not in needed else None


def _in_its_setting(blocks: Sequence[str], first: int, last: int) -> list[str]:
    while first > 0 and (leads_on(blocks[first - 1]) or blocks[first].startswith("```")):
        first -= 1
    while last + 1 < len(blocks) and (
        _QUALIFIES.match(blocks[last + 1]) or blocks[last + 1].startswith("```")
    ):
        last += 1
    headings = [] if blocks[first].startswith("#") else [b for b in blocks[:first] if b.startswith("#")][-1:]
    return [*headings, *blocks[first : last + 1]]


def _without_empty_headings(blocks: Sequence[str]) -> list[str]:
    """Drops headings that have no text under them, such as one over a picture."""
    ranks = list(map(_rank, blocks))
    after = [*ranks[1:], 0]
    return [block for block, own, then in zip(blocks, ranks, after, strict=False) if not 0 < then <= own]


def _with_tables_joined(blocks: Sequence[str]) -> list[str]:
    """Rejoins a long table, which is stored in parts that each repeat the header."""
    joined: list[str] = []
    for block in blocks:
        header, rows = _header_and_rows(block)
        if joined and is_table(block) and _header_and_rows(joined[-1])[0] == header:
            joined[-1] = "\n".join([joined[-1], *rows])
        else:
            joined.append(block)
    return joined


def _header_and_rows(table: str) -> tuple[list[str], list[str]]:
    lines = table.split("\n")
    size = 2 if len(lines) > 1 and _RULE.fullmatch(lines[1]) else 1
    return lines[:size], lines[size:]


def _asked_rows(question: Question, block: str, above: str) -> str:
    """A table with only the rows that the question names, if it names a few."""
    if not is_table(block):
        return block
    header, rows = _header_and_rows(block)
    shares = [question.share_in(f"{header[0]}\n{row}") for row in rows]
    in_context = [question.share_in(f"{above}\n{header[0]}\n{row}") for row in rows]
    plain = question.share_in(header[0])
    best = max(shares, default=0)
    # A row that names something else that was asked, as in "Athens or Oslo", is wanted too.
    asked = [row for row, share in zip(rows, shares, strict=True) if share - plain >= 0.7 * (best - plain)]
    is_clear = best > plain and max(in_context) >= _HOLDS_THE_QUESTION and len(asked) < len(rows)
    return "\n".join([*header, *asked]) if is_clear else block


def _named_entry(question: Question, blocks: Sequence[str], above: str) -> list[str]:
    """In a list of parameters or codes, the asked one with all that stands under it, and no neighbour."""
    wanted = question.identifiers - set(terms(above))
    entries = [(place, item) for place, block in enumerate(blocks) for item in _BULLET.split(block)]
    names = [_name_of(item) for _, item in entries]
    if len(set(names) - {""}) < 2 or not wanted.intersection(names):
        return []
    chosen: dict[int, list[str]] = {}
    is_inside = False
    for (place, item), name in zip(entries, names, strict=True):
        is_inside = name in wanted if name or item.startswith(("- ", "* ", "#")) else is_inside
        if is_inside:
            chosen.setdefault(place, []).append(item)
    first = min(chosen)
    lead_in = [blocks[first - 1]] if first and leads_on(blocks[first - 1]) else []
    return [*lead_in, *("\n".join(items) for items in chosen.values())]


def _name_of(entry: str) -> str:
    opening = None if is_table(entry) or entry.startswith("```") else _OPENING_WORD.match(entry)
    first = next(iter(terms(opening[0])), "") if opening else ""
    return first if opening and (is_identifier(first) or "`" in opening[0]) else ""
