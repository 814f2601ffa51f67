"""Which kind of source a URL is. The most specific rule wins; with no rule it is community."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from ada_url import URL
from django.db import transaction
from django.db.models import QuerySet

from provenance.addresses import host_of, parse_url
from provenance.kinds import ASSIGNABLE_KINDS, Kind
from provenance.models import Source, TrustRule
from provenance.runtime.errors import Refused
from provenance.signals import source_changed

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
            f"{text[:200]!r} is not a trust pattern. "
            "Use docs.example.com, *.example.com or github.com/acme/, each with an optional port."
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
            (Pattern.parse(rule.pattern), Trust(Kind(rule.kind), rule.first_hand))
            for rule in (TrustRule.objects.all() if rules is None else rules)
        ]
        self._rules = sorted(parsed, key=lambda rule: rule[0].specificity, reverse=True)

    def classify(self, url: str, default: Trust | None = None) -> Trust:
        parsed = parse_url(url)
        for pattern, trust in self._rules:
            # Some servers ignore a path's case, so another spelling may lower trust but never raise it.
            if pattern.matches(parsed, any_case=trust.kind != Kind.OFFICIAL):
                return trust
        return default or Trust()

    def of_document(self, url: str, declared_kind: str) -> Trust:
        """The kind given at import counts where no rule does, and nothing overrides `internal`."""
        declared = Trust(Kind(declared_kind or Kind.COMMUNITY), declared_kind == Kind.OFFICIAL)
        return self.classify(url, declared) if url and declared_kind != Kind.INTERNAL else declared


@transaction.atomic
def set_rule(pattern: str, kind: str, *, first_hand: bool | None = None) -> TrustRule:
    """Adds or changes a rule. Unless told otherwise, official sources are first-hand and others are not."""
    if kind not in ASSIGNABLE_KINDS:
        raise Refused(f"{kind!r} is not a kind of source. Use official, community or internal.")
    rule, _ = TrustRule.objects.update_or_create(
        pattern=str(Pattern.parse(pattern)),
        defaults={"kind": kind, "first_hand": kind == Kind.OFFICIAL if first_hand is None else first_hand},
    )
    reclassify()
    return rule


@transaction.atomic
def delete_rules(rules: QuerySet[TrustRule]) -> None:
    rules.delete()
    reclassify()


@transaction.atomic
def reclassify(sources: QuerySet[Source] | None = None) -> None:
    """Brings stored documents in line with the rules."""
    rules = TrustRules()
    documents = (Source.objects.all() if sources is None else sources).filter(
        role=Source.Role.DOCUMENT, erased_at=None
    )
    stored = documents.values_list("pk", "url", "declared_kind", "kind", "first_hand")
    outdated = [
        (pk, trust)
        for pk, url, declared, kind, first_hand in stored.iterator()
        if (url or declared) and (trust := rules.of_document(url, declared)) != Trust(Kind(kind), first_hand)
    ]
    for pk, trust in outdated:
        source = Source.objects.select_for_update().get(pk=pk)
        kind_changed = source.kind != trust.kind
        source.kind, source.first_hand = trust.kind, trust.first_hand
        source.save(update_fields=["kind", "first_hand"])
        if kind_changed:
            source_changed.send(Source, source=source)
