"""Sources that disagree, as far as code can tell: supplied claims, differing figures and plain negation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, pairwise, product

from provenance.text.characters import fold
from provenance.text.question_terms import Question, read_question
from provenance.text.sentences import whole_sentence_spans
from provenance.text.terms import terms
from receipts.statements.prose import PRONOUN, is_fenced, plain
from receipts.statements.quantities import Quantity, agree, counts, quantities
from receipts.values import Claim, Conflict, Evidence

MOST_EXCERPTS = 20  # whose texts are compared. Each is compared with every other, so more would be slow.
LONGEST_STATEMENT = 220  # characters. A longer sentence says too much to be another's plain opposite.
_MOST_STATEMENTS = 3  # that are compared from one excerpt
# The share of the question that a statement speaks of, with its headings. The rest may be in other words.
_ON_TOPIC = 0.3
# How much of their words two statements share: in general, and where the question asks for a figure.
_ALIKE, _ALIKE_IF_ASKED = 0.6, 0.3
_PLAIN_DENIAL = 0.75  # the share of a denial's words that the denied statement must have
# With no question to say what they are about, two statements must be nearly the same, and say enough.
_ALIKE_IF_UNASKED, _FEWEST_WORDS = 0.8, 3

# The "No," that opens a reply denies the question, and not the sentence.
_NOT = re.compile(r"(?i)\b(?:not|cannot|never|no(?!,)|without)\b|n't\b|ません|[な無](?:い|けれ)")
# How grammar turns a statement into its denial. The "s" is that of "supports" and "does not support".
_DENYING = re.compile(r"^no, |(?<=\bcan)(?:not|'t)|(?: do| does)?(?:(?<!\bca)n't| not\b)| never\b|s\b")
_LIST_LINE = re.compile(r"\s|[-*+] |[•・]|\d+[.)] ")
# The verb in "we keep backups" and the noun in "the price of the plan" pick out no kind of what follows.
_QUALIFIES_NOTHING = re.compile(r"(?i)(?:(?<=\bwe )|(?<=\byou ))\w+|\b\w+(?= (?:of|for|to|at|in|on|per)\b)")


def claims_in_conflict(evidence: Sequence[Evidence]) -> list[Conflict]:
    """Compares the claims that a caller supplied with the candidates."""
    return [
        Conflict(first.id, second.id, first.claim, second.claim)
        for first, second in combinations(evidence, 2)
        if first.claim
        and second.claim
        and _are_for_one_thing(first, second)
        and fold(first.claim.key) == fold(second.claim.key)
        and fold(first.claim.value) != fold(second.claim.value)
    ]


def can_disagree(first: Evidence, second: Evidence) -> bool:
    """Whether their texts are to be compared. Where both came with a claim, those decide alone."""
    is_one_capture = first.capture_id is not None and first.capture_id == second.capture_id
    is_one_page = bool(first.url) and first.url.partition("#")[0] == second.url.partition("#")[0]
    has_claims = first.claim and second.claim
    return _are_for_one_thing(first, second) and not (is_one_capture or is_one_page or has_claims)


def texts_in_conflict(
    question: str, evidence: Sequence[Evidence], *, only_twins: bool = False
) -> list[Conflict]:
    """Statements on what was asked that say the same but for a figure or a "not". One for each two pages.

    `only_twins` is for texts that a model has read too. Code overrules it only where no other word differs.
    """
    pairs = [pair for pair in combinations(evidence[:MOST_EXCERPTS], 2) if can_disagree(*pair)]
    asked = read_question(question)
    said = {item.id: _on_topic(asked, item) for item in {item for pair in pairs for item in pair}}
    found = (
        next(_disputes(asked, said[first.id], said[second.id], only_twins), None) for first, second in pairs
    )
    return list(filter(None, found))


def stated_amounts(item: Evidence) -> dict[str, list[str]]:
    """The sentences that another page could dispute, as they are written, each with its other terms."""
    return {each.written: list(each.wording.words) for each in _with_amounts(_statements(item))}


def amount_in_conflict(sentence: str, item: Evidence, other: Evidence) -> Conflict | None:
    """Whether `other` says a sentence of `item` with another figure, whatever was asked."""
    if not can_disagree(item, other) or _are_of_a_series(item, other):
        return None
    ours, unasked = _Statement(sentence, item), read_question("")
    # This half of the likeness is cheap, and spares reading most sentences closely.
    theirs = [each for each in _statements(other) if _share(ours.wording, each.context) >= _ALIKE_IF_UNASKED]
    alike = [each for each in _with_amounts(theirs) if _likeness(unasked, ours, each) >= _ALIKE_IF_UNASKED]
    found = (_differing_figures(unasked, ours, each) for each in alike)
    # A page that gives our figure too is telling cases apart.
    return next(_disputes(unasked, [ours], alike, only_twins=False), None) if all(found) else None


def stated_facts(item: Evidence) -> dict[str, list[str]]:
    """The sentences that another page could deny, or give another date or version, each with its terms."""
    whole = (each for each in _statements(item) if each.stands_alone)
    return {each.written: each.gist for each in whole if len(each.gist) >= _FEWEST_WORDS}


def fact_in_conflict(sentence: str, item: Evidence, other: Evidence) -> Conflict | None:
    """Whether `other` says a sentence of `item` with a "not", or with another date or version.

    No other word may differ. Of sentences that are only alike, most that have a "not" agree.
    """
    ours, unasked = _Statement(sentence, item), read_question("")
    if not can_disagree(item, other) or not _is_for_the_same_case(ours, other):
        return None
    twins = [each for each in _statements(other) if each.stands_alone and each.affirmed == ours.affirmed]
    # A page that says ours too is telling cases apart.
    if not all(_are_opposed(ours, each) for each in twins):
        return None
    return next(_disputes(unasked, [ours], twins, only_twins=False), None)


def repeats(evidence: Evidence, claim: Claim, made_in: str) -> bool:
    """Whether an excerpt makes a claim that was found in `made_in`: in that sentence, or on its topic."""
    if not claim.extracted:  # The caller's value need not be in the text at all.
        return made_in in evidence.excerpt or evidence.excerpt in made_in
    value = claim.value.removesuffix("…")
    figure = next((each for each in quantities(value) if each.text == value), None)
    if figure is None:
        return plain(value) in plain(evidence.excerpt)
    topic, original = set(terms(claim.key)), plain(made_in)
    return any(
        any(agree(figure, each) for each in statement.figures)
        and (statement.text in original or 2 * len(topic & statement.context) >= len(topic))
        for statement in _statements(evidence)
    )


@dataclass(frozen=True)
class _Statement:
    written: str
    source: Evidence

    @cached_property
    def text(self) -> str:
        return plain(self.written)

    @cached_property
    def figures(self) -> list[Quantity]:
        return quantities(self.text)

    @cached_property
    def wording(self) -> Question:
        """Its weighted words, without its figures."""
        text = self.text
        for figure in self.figures:
            text = text.replace(figure.text, " ")
        return read_question(text)

    @cached_property
    def context(self) -> set[str]:
        """Its terms, with those of its headings."""
        return set(terms(f"{self.source.title}\n{self.source.heading}\n{self.text}"))

    @cached_property
    def names(self) -> frozenset[str]:
        """The names in it, and the identifiers in its headings, which may say which setting it is about."""
        labels = read_question(f"{self.source.title}, {self.source.heading}")
        return self.wording.names | labels.identifiers

    @cached_property
    def qualified(self) -> list[tuple[str, str]]:
        """Neighbouring terms, of which the first may say which of the second is meant."""
        others = terms(" ".join(_QUALIFIES_NOTHING.findall(self.text)))
        return [pair for pair in pairwise(self.wording.words) if pair[0] not in others]

    @cached_property
    def gist(self) -> list[str]:
        """Its terms in order, without its figures and denials."""
        return [term for term, word in self.wording.words.items() if not _NOT.fullmatch(word.written)]

    @cached_property
    def affirmed(self) -> str:
        """Every word of it, small ones too, without its figures and its denial."""
        text = self.text
        for figure in self.figures:
            text = text.replace(figure.text, "")
        return _DENYING.sub("", text.lower()).replace("ではありません", "です").replace("ません", "ます")

    @property
    def is_in_a_list(self) -> bool:
        start = self.source.excerpt.find(self.written)
        return bool(_LIST_LINE.match(self.source.excerpt, self.source.excerpt.rfind("\n", 0, start) + 1))

    @property
    def stands_alone(self) -> bool:
        """A label has no full stop and states nothing. "This feature" is another one on each page.

        A list item may hold only under the condition that leads into its list.
        """
        is_short_sentence = self.text.endswith((".", "。")) and len(self.text) <= LONGEST_STATEMENT
        return is_short_sentence and not PRONOUN.search(self.text) and not self.is_in_a_list

    @property
    def has_an_amount(self) -> bool:
        """Whether a figure has a unit or counts something. Versions, dates and bare numbers do not count."""
        return any(each.unit or counts(self.text.lower(), each.end) for each in self.figures)

    @property
    def is_negative(self) -> bool:
        return len(_NOT.findall(self.text)) % 2 == 1


@lru_cache(maxsize=16)  # An excerpt is read once for all the sentences that it is compared with.
def _statements(item: Evidence) -> list[_Statement]:
    written = (item.excerpt[start:end] for start, end in whole_sentence_spans(item.excerpt))
    prose = (_Statement(each, item) for each in written if not (is_fenced(each) or each.startswith("#")))
    return [each for each in prose if not each.text.endswith(("?", ":"))]


def _with_amounts(statements: Sequence[_Statement]) -> list[_Statement]:
    short = (each for each in statements if len(each.text) <= LONGEST_STATEMENT)
    return [each for each in short if each.has_an_amount and len(each.wording.words) >= _FEWEST_WORDS]


def _on_topic(asked: Question, item: Evidence) -> list[_Statement]:
    short = [each for each in _statements(item) if len(each.text) <= LONGEST_STATEMENT]
    on_topic = [each for each in short if _share(asked, each.context) >= _ON_TOPIC]
    on_topic = [each for each in on_topic if not each.wording.names or not asked.names - each.context]
    return sorted(on_topic, key=lambda each: -_share(asked, set(terms(each.text))))[:_MOST_STATEMENTS]


def _disputes(
    asked: Question, firsts: list[_Statement], seconds: list[_Statement], only_twins: bool
) -> Iterator[Conflict]:
    # What both pages say is agreed, and may be about another case than the rest.
    agreed = {each.text for each in firsts} & {each.text for each in seconds}
    firsts, seconds = ([each for each in side if each.text not in agreed] for side in (firsts, seconds))
    for first, second in product(firsts, seconds):
        if only_twins and first.wording.words.keys() != second.wording.words.keys():
            continue
        values = _differing_figures(asked, first, second) or _negation(asked, first, second)
        if values and not _are_about_two_things(first, second):
            shared = [word.written for term, word in first.wording.words.items() if term in second.context]
            claims = [Claim(" ".join(shared), value, extracted=True) for value in values]
            yield Conflict(first.source.id, second.source.id, *claims)


def _differing_figures(asked: Question, first: _Statement, second: _Statement) -> tuple[str, str] | None:
    """The one pair of figures that differs. If two pairs differ, the statements are about two things."""
    ones, others = _own_figures(first, second), _own_figures(second, first)
    pairs = [(one, other) for one, other in product(ones, others) if _are_comparable(one, other)]
    if len(pairs) != 1:
        return None
    [(one, other)] = pairs
    # Two maximums for the asked thing are worth a person's look, however differently they are worded.
    are_both_limits = asked.expects and one.bound and one.bound == other.bound
    are_alike = _likeness(asked, first, second) >= (_ALIKE_IF_ASKED if asked.expects else _ALIKE)
    return (one.text, other.text) if are_alike or are_both_limits else None


def _own_figures(one: _Statement, other: _Statement) -> list[Quantity]:
    return [figure for figure in one.figures if not any(agree(figure, each) for each in other.figures)]


def _are_opposed(first: _Statement, second: _Statement) -> bool:
    """Either a "not" differs, or a date or version. If both do, they are about two cases."""
    figures = [*_own_figures(first, second), *_own_figures(second, first)]
    if first.is_negative != second.is_negative:
        return not figures
    return bool(figures) and all(each.parts for each in figures)


def _are_comparable(one: Quantity, other: Quantity) -> bool:
    periods = {one.period, other.period} - {""}
    return (
        one.dimension == other.dimension
        and len(periods) < 2
        and {one.bound, other.bound} != {"most", "least"}
    )


def _negation(asked: Question, first: _Statement, second: _Statement) -> tuple[str, str] | None:
    """A denial that says more, such as "if it is pinned", is an exception and no dispute."""
    if first.is_negative == second.is_negative:
        return None
    denial, statement = (first, second) if first.is_negative else (second, first)
    is_plain = _share(denial.wording, statement.context | set(asked.weights)) >= _PLAIN_DENIAL
    is_asked = all(_share(asked, set(each.wording.words)) >= _ALIKE for each in (first, second))
    return (first.text, second.text) if is_plain and is_asked and denial.wording.words else None


def _likeness(asked: Question, first: _Statement, second: _Statement) -> float:
    """The share of one statement's words that the other or the question has, whichever way is lower."""
    sides = [(first.wording, second.context), (second.wording, first.context)]
    return min(_share(own, theirs | set(asked.weights)) if own.words else 0 for own, theirs in sides)


def _are_about_two_things(first: _Statement, second: _Statement) -> bool:
    """Each has a name of its own, or its own word before a shared one: access and refresh tokens."""
    sides = [(first, second), (second, first)]
    narrowed = [
        {word for before, word in one.qualified if not _is_in(before, one.wording, other.context)}
        for one, other in sides
    ]
    return bool(narrowed[0] & narrowed[1]) or all(one.names - other.context for one, other in sides)


def _is_for_the_same_case(ours: _Statement, other: Evidence) -> bool:
    """Whether `other` is about what the sentence speaks of, and not about a case such as a plan."""
    said = set(ours.gist)
    title, nearest = (_words(each) for each in (other.title, other.heading.rpartition(" > ")[2]))
    is_on_the_subject = title <= said or bool((nearest or title) & said)
    # "Public groups" and "Private groups" share a word, and differ in one that the sentence leaves unsaid.
    ones, others = (_words(f"{each.title}, {each.heading}") for each in (ours.source, other))
    do_contrast = ones & others and (ones ^ others) - said and not others <= said
    return is_on_the_subject and not do_contrast


def _words(text: str) -> set[str]:
    return set(read_question(text).words)


def _are_of_a_series(first: Evidence, second: Evidence) -> bool:
    """Pages such as "Limits of Otter" and "Limits of Heron" say the same things, each of its own subject."""
    one, other = read_question(first.title), read_question(second.title)
    return all(
        (one.words.keys() & other.words, one.names - other.words.keys(), other.names - one.words.keys())
    )


def _is_in(term: str, words: Question, held: set[str]) -> bool:
    return not held.isdisjoint([term, *words.words[term].synonyms])


def _share(words: Question, held: set[str]) -> float:
    """The share of the words' weight that `held` has, counting synonyms. It is 1 if there are no words."""
    found = [term for term in words.words if _is_in(term, words, held)]
    return sum(words.weights[term] for term in found) / sum(words.weights.values()) if words.weights else 1


def _are_for_one_thing(first: Evidence, second: Evidence) -> bool:
    scopes = ((first.product, second.product), (first.version, second.version))
    return not any(one and other and fold(one) != fold(other) for one, other in scopes)
