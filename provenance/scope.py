"""Which sources a question may draw on: by kind, product and version."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Q

from provenance.kinds import Kind
from provenance.models import Source
from provenance.text.characters import fold
from provenance.unsaved import edited

_NUMBER = r"(\d+(?:\.(?:\d+|x))*)(?![a-z0-9_])"
_VERSION_WORD = r"(?<![a-z0-9_/.-])(?:v\.?|ver\.? ?|version |release )|バージョン ?"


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

    def q(self, prefix: str = "") -> Q:
        """For a query on sources, or with a prefix such as `source__` on what belongs to them."""
        allowed = Q(**{f"{prefix}kind__in": sorted(self.kinds)})
        manuals = defaultdict(list)
        for each in sorted(self.excluded):
            manuals[each.kind, each.product, each.version].append(each.manual)
        for (kind, product, version), names in manuals.items():
            fields = {"kind": kind, "product": product, "version": version, "manual__in": names}
            allowed &= ~Q(**{prefix + name: value for name, value in fields.items()})
        if self.let_in:
            allowed |= Q(**{f"{prefix}pk__in": self.let_in})
        return allowed & ~Q(**{f"{prefix}pk__in": self.kept_out}) if self.kept_out else allowed


def narrow(texts: Sequence[str], kinds: Collection[Kind], asked: Scope) -> tuple[list[str], Selection]:
    """Keeps to the product and version that the scope or the question names, or else to each manual's newest.

    `texts` are the question and then what it continues; the first that names one counts. They come back
    without their version, which is settled and which pages seldom repeat.
    """
    scoped = Source.objects.filter(Source.SCOPED, kind__in=kinds, withdrawn_at=None, erased_at=None)
    moved = {pk: Edition(it.kind, it.product, it.manual, it.version) for pk, it in edited(Source).items()}
    known = {Edition(*row) for row in scoped.exclude(pk__in=moved).values_list(*Edition._fields).distinct()}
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
