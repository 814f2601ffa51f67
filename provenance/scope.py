"""Which sources a question may draw on: by kind, product and version."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.db.models.expressions import RawSQL

from provenance.kinds import Kind
from provenance.models import Source
from provenance.runtime.sql import Sql, rows
from provenance.text.characters import fold
from provenance.unsaved import edited

_NUMBER = r"(\d+(?:\.(?:\d+|x))*)(?![a-z0-9_])"
_VERSION_WORD = r"(?<![a-z0-9_/.-])(?:v\.?|ver\.? ?|version |release )|バージョン ?"

_IS_OF_EDITION = "(source.kind = %s AND source.product = %s AND source.version = %s AND source.manual IN %s)"
_PASSAGES = """
    SELECT passage.id FROM provenance_passage passage
    JOIN provenance_source source ON source.id = passage.source_id WHERE %s AND %s"""
# Its first condition is that of the index `source_scope`.
_EDITIONS = """
    SELECT DISTINCT kind, product, manual, version FROM provenance_source
    WHERE (product > '' OR version > '')
    AND kind IN %s AND withdrawn_at IS NULL AND erased_at IS NULL AND %s"""


@dataclass(frozen=True)
class Scope:
    product: str = ""
    version: str = ""

    def __bool__(self) -> bool:
        return bool(self.product or self.version)

    def __str__(self) -> str:
        return f"{self.product} {self.version}".strip()


class Edition(NamedTuple):
    """One version of one manual: all the sources that share these fields."""

    kind: str
    product: str
    manual: str
    version: str

    def is_rival_of(self, other: "Edition") -> bool:
        """Whether both are versions of one manual. A version that staff gave covers its whole product."""
        manuals = {self.manual, other.manual}
        is_one_manual = len(manuals) == 1 or bool(self.product and "" in manuals)
        return self.kind == other.kind and fold(self.product) == fold(other.product) and is_one_manual


@dataclass(frozen=True)
class Selection:
    """The sources of these kinds, less those of the editions in `excluded`."""

    kinds: frozenset[Kind]
    excluded: frozenset[Edition] = frozenset()
    # Ids of sources that an unsaved edit lets in or keeps out, whatever their stored fields say
    let_in: frozenset[int] = frozenset()
    kept_out: frozenset[int] = frozenset()

    @cached_property
    def condition(self) -> Sql:
        """For a statement in which the table of sources is called `source`."""
        allowed = Sql("source.kind IN %s", sorted(self.kinds))
        manuals = defaultdict(list)
        for each in sorted(self.excluded):
            manuals[each.kind, each.product, each.version].append(each.manual)
        others = [Sql(_IS_OF_EDITION, *edition, names) for edition, names in manuals.items()]
        allowed = Sql("%s" + " AND NOT %s" * len(others), allowed, *others)
        if self.let_in:
            allowed = Sql("(%s OR source.id IN %s)", allowed, self.let_in)
        return Sql("%s AND source.id NOT IN %s", allowed, self.kept_out) if self.kept_out else allowed

    @property
    def sources(self) -> RawSQL:
        """For a filter such as `source__in`."""
        return RawSQL(
            f"SELECT id FROM provenance_source source WHERE {self.condition.text}", self.condition.values
        )

    def passages(self, among: Collection[int] | None = None) -> list[int]:
        """The ids of their passages."""
        wanted = Sql("TRUE") if among is None else Sql("passage.id IN %s", among)
        return [pk for (pk,) in rows(_PASSAGES, self.condition, wanted)]


def narrow(texts: Sequence[str], kinds: Collection[Kind], asked: Scope) -> tuple[list[str], Selection]:
    """Keeps to the product and version that the scope or the question names, or else to each manual's newest.

    `texts` are the question and then what it continues; the first that names one counts. They come back
    without their version, which is settled and which pages seldom repeat.
    """
    moved = {pk: Edition(it.kind, it.product, it.manual, it.version) for pk, it in edited(Source).items()}
    unmoved = Sql("id NOT IN %s", moved) if moved else Sql("TRUE")
    known = {Edition(*row) for row in rows(_EDITIONS, kinds, unmoved)}
    known |= {each for each in moved.values() if each.kind in kinds and (each.product or each.version)}
    products = {each.product for each in known} - {""}
    mentioned = ({fold(each) for each in products if _names(text, each)} for text in texts)
    named = {fold(asked.product)} - {""} or next(filter(None, mentioned), set())
    kept = {each for each in known if not named or not each.product or fold(each.product) in named}
    versioned = {each for each in kept if each.version}
    mention = _version_mention(versioned)
    wanted = (
        [asked.version] if asked.version else next(filter(None, map(mention.findall, map(fold, texts))), [])
    )
    fitting = [each for each in versioned if not wanted or any(_fits(each.version, one) for one in wanted)]
    kept -= versioned - _newest(frozenset(fitting))
    if versioned and fitting and not asked.version and wanted:
        texts = [mention.sub(" ", text) for text in texts]
    excluded = frozenset(known - kept)
    let_in = frozenset(pk for pk, each in moved.items() if each.kind in kinds and each not in excluded)
    return list(texts), Selection(frozenset(kinds), excluded, let_in, frozenset(moved) - let_in)


@lru_cache(maxsize=64)
def _newest(editions: frozenset[Edition]) -> frozenset[Edition]:
    return frozenset(
        each
        for each in editions
        if not any(each.is_rival_of(it) and _order(it.version) > _order(each.version) for it in editions)
    )


def _names(question: str, product: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(fold(product))}(?![a-z0-9])", fold(question)))


def _version_mention(scopes: Collection[Edition]) -> re.Pattern[str]:
    after_product = [rf"(?<={re.escape(fold(each.product))} )" for each in scopes if each.product]
    return re.compile(f"(?:{'|'.join([_VERSION_WORD, *after_product])}){_NUMBER}", re.IGNORECASE)


def _order(version: str) -> tuple[float, ...]:
    """`latest` and its like come after every number, and other names, such as `next`, before."""
    if numbers := re.findall(r"\d+", version):
        return tuple(map(float, numbers))
    return (float("inf"),) if fold(version) in ("latest", "stable", "current") else ()


def _fits(version: str, wanted: str) -> bool:
    """`2`, `v2` and `2.1` all ask for `2.x`, and `2` also for `2.1`."""
    ours, theirs = re.findall(r"\d+", version), re.findall(r"\d+", wanted)
    if not ours or not theirs:
        return fold(version) == fold(wanted)
    return all(int(one) == int(other) for one, other in zip(ours, theirs, strict=False))
