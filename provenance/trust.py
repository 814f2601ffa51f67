"""Which kind of source a URL is. The most specific rule wins; with no rule it is community."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from ada_url import URL
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from provenance.addresses import host_of, parse_url
from provenance.errors import Refused
from provenance.kinds import ASSIGNABLE_KINDS, Kind
from provenance.models import Source, TrustRule
from provenance.paths import manual_of, scope_in_path
from provenance.scope import Scope
from provenance.signals import source_changed
from provenance.unsaved import rows_of

CLASSIFIED = ("kind", "first_hand", "product", "version", "manual")
_PATTERN = re.compile(
    r"(?:https?://)?(?P<any>\*\.)?(?P<host>\[[^\]]+\]|[^/:@\s\\?#]+)(?::(?P<port>\d{1,5}))?(?P<path>/[^*?#\s]*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Trust:
    kind: Kind = Kind.COMMUNITY
    first_hand: bool = False


@dataclass(frozen=True)
class Pattern:
    host: str
    subdomains: bool
    port: int | None
    segments: tuple[str, ...]
    path: str

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        parts = _PATTERN.fullmatch(text.strip())
        problem = Refused(
            _(
                "%(text)s is not a trust pattern. "
                "Use docs.example.com, *.example.com or github.com/acme/, each with an optional port."
            )
            % {"text": repr(text[:200])}
        )
        if not parts or "*" in parts["host"] or int(parts["port"] or 0) > 65535:
            raise problem
        try:
            url = parse_url(f"https://{parts['host']}{parts['path'] or ''}")
        except Refused:
            raise problem from None
        port = int(parts["port"]) if parts["port"] else None
        path = url.pathname.rstrip("/") + "/" if _segments(url) else ""
        return cls(host_of(url), bool(parts["any"]), port, _segments(url), path)

    def __str__(self) -> str:
        port = "" if self.port is None else f":{self.port}"
        return f"{'*.' if self.subdomains else ''}{self.host}{port}{self.path}"

    @property
    def specificity(self) -> tuple[int, bool, int, bool]:
        return self.host.count("."), not self.subdomains, len(self.segments), self.port is not None

    def matches(self, url: URL, *, any_case: bool) -> bool:
        host = host_of(url)
        if host != self.host and not (self.subdomains and host.endswith(f".{self.host}")):
            return False
        if self.port not in (None, int(url.port or (443 if url.protocol == "https:" else 80))):
            return False
        leading = _segments(url)[: len(self.segments)]
        if any_case:
            return [part.casefold() for part in leading] == [part.casefold() for part in self.segments]
        return leading == self.segments


def _segments(url: URL) -> tuple[str, ...]:
    return tuple(unquote(part) for part in url.pathname.split("/") if part)


class TrustRules:
    def __init__(self, rules: Iterable[TrustRule] | None = None) -> None:
        """Loads the stored rules unless others are given."""
        parsed = [
            (Pattern.parse(rule.pattern), rule) for rule in (rows_of(TrustRule) if rules is None else rules)
        ]
        self._rules = sorted(parsed, key=lambda rule: rule[0].specificity, reverse=True)

    def _matching(self, url: str) -> list[TrustRule]:
        if not url or not self._rules:
            return []
        parsed = parse_url(url)
        # Some servers ignore a path's case, so another spelling may lower trust but never raise it.
        return [
            rule
            for pattern, rule in self._rules
            if pattern.matches(parsed, any_case=rule.kind != Kind.OFFICIAL)
        ]

    def covers(self, url: str) -> bool:
        return bool(self._matching(url))

    def classify(self, url: str) -> Trust:
        parse_url(url)  # refuses what is no address, even where there is no rule
        rules = self._matching(url)
        return Trust(Kind(rules[0].kind), rules[0].first_hand) if rules else Trust()

    def apply(self, source: Source) -> None:
        """Sets a document's `CLASSIFIED` fields.

        The kind given at import counts where no rule does, and nothing overrides `internal`. A product or
        version given at import comes first, then a rule's, then the path's.
        """
        rules, declared = self._matching(source.url), source.declared_kind
        if rules and declared != Kind.INTERNAL:
            source.kind, source.first_hand = rules[0].kind, rules[0].first_hand
        else:
            source.kind, source.first_hand = declared or Kind.COMMUNITY, declared == Kind.OFFICIAL
        product, version = source.declared_product, source.declared_version
        scopes: list[Scope | TrustRule] = [*rules, scope_in_path(source.url), scope_in_path(source.path)]
        for each in scopes:
            product, version = product or each.product, version or each.version
        source.product, source.version = product, version
        is_named = source.declared_version or any(rule.version for rule in rules)
        source.manual = (
            manual_of(source.url, source.path, source.location) if version and not is_named else ""
        )


def checked_scope(product: str | None, version: str | None) -> Scope:
    scope = Scope((product or "").strip(), (version or "").strip())
    if len(scope.product) > 100 or len(scope.version) > 50:
        raise Refused("A product's name has at most 100 characters, and a version at most 50.")
    return scope


@transaction.atomic
def set_rule(
    pattern: str,
    kind: str,
    *,
    first_hand: bool | None = None,
    product: str | None = None,
    version: str | None = None,
) -> TrustRule:
    """Adds or changes a rule. Unless told otherwise, official sources are first-hand and others are not."""
    if kind not in ASSIGNABLE_KINDS:
        raise Refused(f"{kind!r} is not a kind of source. Use official, community or internal.")
    scope = checked_scope(product, version)
    values = {"kind": kind, "first_hand": kind == Kind.OFFICIAL if first_hand is None else first_hand}
    if product is not None:
        values["product"] = scope.product
    if version is not None:
        values["version"] = scope.version
    rule, _created = TrustRule.objects.update_or_create(pattern=str(Pattern.parse(pattern)), defaults=values)
    reclassify()
    return rule


def widening_note(count: int) -> str:
    return (
        _("Documents that were internal, and that customers may now be given: %d.") % count
        if count > 0
        else ""
    )


@transaction.atomic
def reclassify(sources: QuerySet[Source] | None = None) -> int:
    """Brings stored documents in line with the rules. Returns how many stop being internal."""
    rules, widened = TrustRules(), 0
    for pk in [source.pk for source in misclassified(rules, sources)]:
        source = Source.objects.select_for_update().get(pk=pk)
        kind = source.kind
        rules.apply(source)
        source.save(update_fields=CLASSIFIED)
        if source.kind != kind:
            widened += kind == Kind.INTERNAL
            source_changed.send(Source, source=source)
    return widened


def misclassified(rules: TrustRules, sources: QuerySet[Source] | None = None) -> list[Source]:
    """The documents that `rules` would change, as they would leave them. Nothing is saved."""
    documents = (Source.objects.all() if sources is None else sources).filter(
        role=Source.Role.DOCUMENT, erased_at=None
    )
    stored = documents.only(
        "url", "path", "location", "declared_kind", "declared_product", "declared_version", *CLASSIFIED
    )
    return [source for source in stored.iterator() if _changes(rules, source)]


def _changes(rules: TrustRules, source: Source) -> bool:
    before = [getattr(source, name) for name in CLASSIFIED]
    if source.url or source.declared_kind or source.path:
        rules.apply(source)
    return before != [getattr(source, name) for name in CLASSIFIED]
