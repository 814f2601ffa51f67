"""The one door for text that leaves: receipts, decisions, MCP, the chat and the channels all pass through it.

Records keep what was read. Secrets are masked on the way out, so a new rule also covers old receipts.
"""

import re
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any

from provenance.text.characters import sha256
from receipts.policy.moderation import MASK, Moderator, masked, merged
from receipts.policy.patterns import Span
from receipts.values import Evidence

# Never masked, since programs depend on them. Every other field is, so that a new one cannot be forgotten.
_CODES = {"id", "evidence_id", "code", "kind", "support"}
_WORD = re.compile(r"[A-Za-z0-9][^\s:=\"'`|\x80-\U0010ffff]{4,}[A-Za-z0-9]")
_LONGER_THAN_PROSE = 16


class Door:
    """For one receipt or one search. A secret in its `evidence` is masked wherever it is repeated."""

    def __init__(self, evidence: Iterable[Evidence] = (), moderator: Moderator | None = None) -> None:
        self._evidence, self._moderator = list(evidence), moderator or Moderator()

    def text(self, text: str) -> str:
        return masked(text, self._hidden(text))

    def own_words(self, text: str) -> str:
        """For notices and what staff write. They may hand out a password, but not one from the evidence."""
        return masked(text, merged(self._repeats(text)))

    def fields(self, value: Any) -> Any:
        """Masks every string in a JSON value."""
        if isinstance(value, dict):
            shown = {key: each if key in _CODES else self.fields(each) for key, each in value.items()}
            if "url" in shown and any(shown.get(name) != value.get(name) for name in ("title", "heading")):
                shown["url"] = shown["url"].partition("#")[0]  # An anchor is its heading in another spelling.
            return shown
        if isinstance(value, list | tuple):
            return [self.fields(each) for each in value]
        return self.text(value) if isinstance(value, str) else value

    def evidence(self, item: Evidence) -> dict[str, Any]:
        """Its fields, masked. The hash is of the masked excerpt: the stored one could confirm a guess."""
        shown = self.fields(asdict(item))
        return shown | {"excerpt_hash": sha256(shown["excerpt"]), "masked": shown["excerpt"] != item.excerpt}

    def span(self, excerpt: str, start: int, end: int) -> Span:
        """Where a part of a stored excerpt is in the masked one. A mask that it touches is taken in whole."""
        for first, last in reversed(self._hidden(excerpt)):
            shift = len(MASK) - (last - first)
            start = start + shift if start >= last else min(start, first)
            end = max(end, last) + shift if end > first else end
        return start, end

    def _hidden(self, text: str) -> list[Span]:
        return merged([*self._moderator.secrets_in(text), *self._repeats(text)])

    def _repeats(self, text: str) -> list[Span]:
        return [found.span() for secret in self._known for found in re.finditer(re.escape(secret), text)]

    @cached_property
    def _known(self) -> set[str]:
        """The evidence's secrets. A rule finds "password: hunter22" by a label that a draft may drop."""
        texts = {
            text for item in self._evidence for text in (item.title, item.heading, item.url, item.excerpt)
        }
        secrets = {text[start:end] for text in texts for start, end in self._moderator.secrets_in(text)}
        return {secret for secret in secrets if len(secret) >= _LONGER_THAN_PROSE} | {
            word
            for word in _WORD.findall(" ".join(secrets))
            if len(word) >= _LONGER_THAN_PROSE or any(map(str.isdigit, word))
        }
