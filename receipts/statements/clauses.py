"""Takes an excerpt apart into sentences, and a sentence into clauses that each state one thing."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from provenance.text.sentences import sentence_spans
from receipts.statements.negation import Negation, has_negation, negation_in, spelled_out
from receipts.statements.prose import is_fenced, plain, table_cells
from receipts.statements.qualifiers import Scope, narrowed, scope_of
from receipts.statements.quantities import PERIOD, Quantity, quantities
from receipts.statements.words import content_words
from receipts.values import Evidence

LONGEST_SENTENCE = 2000

_VERB = (
    r"(?:is|are|was|were|has|have|do|does|did|can|cannot|will|won't|must|should|may|it|you|we|they"
    r"|there|no|not|never)"
)
_CLAUSE_BREAK = re.compile(
    r"[;()—]|: | - |,? (?=(?:but|while|whereas|although|though|because|if|unless|when|until|so|which"
    r"|without|except|since)\b)"
    rf"|,? (?=(?:and|or) (?:\S+ ){{0,3}}{_VERB}(?:n't)?\b)| (?=that )"
    r"| (?=and (?:also|includes|offers|provides|supports|comes|gives|costs|requires|works)\b)"
    # A comma before a short item only continues a list.
    r"|, (?!(?:[^ ,]+ ?){1,2}(?:,|(?:and|or) )|(?:and|or) (?:[^ ,]+ ?){1,2}$)"
    r"|(?<=[がてしりずくばらきれえせみめで合際])[、,]|(?<=ので)(?!す|は|き)|(?<=ますが)|(?<=ですが)"
    r"|(?<=場合は)|(?<=ずに)"
)
_FIGURE_BREAK = re.compile(r"[;、(]|, | (?:and|but|or|while|whereas|/) |で(?![はすき])")
_REFERS_BACK = re.compile(r"(?:It|Its|This|That|They|These)\b|この|これ|その|それ|同プラン")
_TABLE_RULE = re.compile(r"[-|: ]+")
_CELL_NO = re.compile(r"[-×✗✕❌—]|いいえ")
_CELL_YES = re.compile(r"(?i)yes|[○◯✓✔✅]|はい|あり")


@dataclass(frozen=True)
class Clause:
    text: str
    words: frozenset[str]
    scope: Scope
    negation: Negation

    @property
    def is_negative(self) -> bool:
        return self.negation.count % 2 == 1


@dataclass(frozen=True, eq=False)
class Figure:
    """A quantity with the part of its sentence that says what it measures."""

    quantity: Quantity
    text: str
    words: frozenset[str]
    scope: Scope
    sentence: "Sentence"

    @property
    def source(self) -> str:
        """The text that the quantity's offsets count in."""
        return self.text if self.sentence.columns else self.sentence.text


@dataclass(eq=False)
class Sentence:
    """Everything is worked out on first use, since most sentences of an excerpt are never looked into."""

    text: str
    start: int = 0
    end: int = 0
    evidence_id: str = ""
    title: str = ""
    heading: str = ""
    lead_in: str = ""  # The line that introduces its list, or the sentence that it refers back to.
    columns: tuple[str, ...] = ()
    is_statement: bool = True  # Not a heading, a question or code.

    @property
    def context(self) -> str:
        return f"{self.heading} | {self.lead_in}"

    @property
    def spoken(self) -> str:
        """The text; for a table row, with its columns' names."""
        return "; ".join(self._cells) or self.text

    @cached_property
    def lower(self) -> str:
        return self.text.lower()

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(self.spoken)

    @cached_property
    def context_words(self) -> frozenset[str]:
        return words_of(self.title) | words_of(self.context)

    @cached_property
    def all_words(self) -> frozenset[str]:
        return self.words | self.context_words

    @cached_property
    def may_deny(self) -> bool:
        return bool(self.columns) or has_negation(self.text)

    @cached_property
    def scope(self) -> Scope:
        return narrowed(scope_of(self.text), narrowed(scope_of(self.context), scope_of(self.title)))

    @cached_property
    def clauses(self) -> list[Clause]:
        found: list[Clause] = []
        for text in self._cells or _CLAUSE_BREAK.split(self.text):
            spelled = spelled_out(text)
            words, negation = frozenset(content_words(spelled)), negation_in(spelled)
            own = scope_of(text)
            if found and own and len(words) <= len(own) + 1 and not self._cells:
                # "…, but not on Free" leaves its subject out.
                words |= found[-1].words - {name for _facet, name in found[-1].scope}
            if words or negation.count:
                found.append(Clause(text.strip(), words, narrowed(own, self.scope), negation))
        return found

    @cached_property
    def figures(self) -> list[Figure]:
        if self.columns:
            return [self._figure(quantity, cell) for cell in self._cells for quantity in quantities(cell)]
        found = quantities(self.text)
        cuts = [0]
        for one, following in pairwise(found):
            breaks = list(_FIGURE_BREAK.finditer(self.text, one.end, following.start))
            cuts += [breaks[0].end()] if breaks else []
        return [
            self._figure(quantity, self.text[start:end])
            for start, end in pairwise([*cuts, len(self.text)])
            for quantity in found
            if start <= quantity.start < end
        ]

    @cached_property
    def _cells(self) -> list[str]:
        """Each cell of a table row as a phrase: its row's label, its column's, and itself."""
        cells = table_cells(self.text)
        if len(cells) < 2 or len(self.columns) != len(cells):
            return []
        return [
            f"{cells[0]}, {column}: {_spoken(cell)}"
            for column, cell in zip(self.columns[1:], cells[1:], strict=True)
        ]

    def _figure(self, quantity: Quantity, text: str) -> Figure:
        words = words_of(PERIOD.sub(" ", text.lower())) - words_of(
            quantity.text.lstrip("$¥€£").removesuffix("円")
        )
        return Figure(quantity, text, words, narrowed(scope_of(text), self.scope), self)


@lru_cache(maxsize=4096)  # Headings recur in an excerpt, and excerpts from one question to the next.
def words_of(text: str) -> frozenset[str]:
    return frozenset(content_words(spelled_out(text)))


@lru_cache(maxsize=64)  # Each sentence of a draft is checked against the same excerpts.
def read(evidence: Evidence) -> list[Sentence]:
    found: list[Sentence] = []
    title, heading, lead_in = evidence.title, evidence.heading, ""
    columns: tuple[str, ...] = ()
    for start, end in whole_sentence_spans(evidence.excerpt):
        raw = evidence.excerpt[start:end]
        text = plain(raw[: LONGEST_SENTENCE * 2])
        cells = table_cells(text)
        if cells and _TABLE_RULE.fullmatch(text):
            continue
        before = found[-1].text if found and _REFERS_BACK.match(text) else lead_in
        own_columns = columns if len(cells) == len(columns) > 1 else ()
        states = not (raw.startswith("#") or is_fenced(raw) or text.endswith("?"))
        found.append(Sentence(text, start, end, evidence.id, title, heading, before, own_columns, states))
        if not cells:
            columns = ()
        elif not columns and not any(quantity.unit for quantity in quantities(text)):
            columns = tuple(cells)
        if raw.startswith("#"):
            heading, lead_in = text, ""
        elif text.endswith(":"):
            lead_in = text
    return found


@lru_cache(maxsize=64)
def whole_sentence_spans(text: str) -> list[tuple[int, int]]:
    """Rejoins a sentence that was wrapped over several lines, so that no half passes for a whole."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        last = spans[-1][1] if spans else 0
        unfinished = last and (text[last - 1].isalnum() or text[last - 1] in ",、")
        continues = text[start].islower() or "ぁ" <= text[start] <= "ん" or text[last - 1] in ",、"
        if unfinished and continues and text.count("\n", last, start) == 1:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _spoken(cell: str) -> str:
    if _CELL_YES.fullmatch(cell):
        return "available"
    return "not available" if _CELL_NO.fullmatch(cell) or cell.lower() in ("no", "なし") else cell
