"""Which sources a question may draw on: by kind, product and version."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from django.db.models import Q

from provenance.kinds import Kind
from provenance.models import Source
from provenance.runtime.prepared import Prepared
from provenance.text.characters import fold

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


@dataclass(frozen=True)
class Selection:
    """The sources of these kinds, less those of the products and versions in `excluded`."""

    kinds: frozenset[Kind]
    excluded: frozenset[Scope] = frozenset()

    def q(self, prefix: str = "") -> Q:
        """For a query on sources, or with a prefix such as `source__` on what belongs to them."""
        allowed = Q(**{f"{prefix}kind__in": sorted(self.kinds)})
        for scope in sorted(self.excluded, key=str):
            allowed &= ~Q(**{f"{prefix}product": scope.product, f"{prefix}version": scope.version})
        return allowed


def narrow(texts: Sequence[str], kinds: Collection[Kind], asked: Scope) -> tuple[list[str], Selection]:
    """Keeps to the product and version that the scope or the question names, or else to the newest.

    `texts` are the question and then what it continues; the first that names one counts. They come back
    without their version, which is settled and which pages seldom repeat.
    """
    known = {Scope(*row) for row in _scopes_of(frozenset(kinds)).all()} if kinds else set()
    products = {scope.product for scope in known} - {""}
    mentioned = ({fold(each) for each in products if _names(text, each)} for text in texts)
    named = {fold(asked.product)} - {""} or next(filter(None, mentioned), set())
    kept = {scope for scope in known if not named or not scope.product or fold(scope.product) in named}
    versioned = {scope for scope in kept if scope.version}
    mention = _version_mention(versioned)
    wanted = (
        [asked.version] if asked.version else next(filter(None, map(mention.findall, map(fold, texts))), [])
    )
    fitting = [each for each in versioned if not wanted or any(_fits(each.version, one) for one in wanted)]
    newest = {fold(each.product): _order(each.version) for each in sorted(fitting, key=_order_of)}
    kept -= {each for each in versioned if _order_of(each) != newest.get(fold(each.product))}
    if versioned and fitting and not asked.version and wanted:
        texts = [mention.sub(" ", text) for text in texts]
    return list(texts), Selection(frozenset(kinds), frozenset(known - kept))


@cache
def _scopes_of(kinds: frozenset[Kind]) -> Prepared:
    scoped = Source.objects.filter(Source.SCOPED, kind__in=kinds, withdrawn_at=None, erased_at=None)
    return Prepared(scoped.values_list("product", "version").distinct())


def _names(question: str, product: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(fold(product))}(?![a-z0-9])", fold(question)))


def _version_mention(scopes: Collection[Scope]) -> re.Pattern[str]:
    after_product = [rf"(?<={re.escape(fold(each.product))} )" for each in scopes if each.product]
    return re.compile(f"(?:{'|'.join([_VERSION_WORD, *after_product])}){_NUMBER}", re.IGNORECASE)


def _order(version: str) -> tuple[float, ...]:
    """`latest` and its like come after every number, and other names, such as `next`, before."""
    if numbers := re.findall(r"\d+", version):
        return tuple(map(float, numbers))
    return (float("inf"),) if fold(version) in ("latest", "stable", "current") else ()


def _order_of(scope: Scope) -> tuple[float, ...]:
    return _order(scope.version)


def _fits(version: str, wanted: str) -> bool:
    """`2`, `v2` and `2.1` all ask for `2.x`, and `2` also for `2.1`."""
    ours, theirs = re.findall(r"\d+", version), re.findall(r"\d+", wanted)
    if not ours or not theirs:
        return fold(version) == fold(wanted)
    return all(int(one) == int(other) for one, other in zip(ours, theirs, strict=False))
