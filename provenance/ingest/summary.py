from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from provenance.kinds import Kind
from provenance.text.characters import storable
from provenance.trust import widening_note

MAX_STORED = 1000


@dataclass
class Summary:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    gone: int = 0
    failed: int = 0
    skipped: int = 0
    moved: int = 0
    widened: int = 0  # were internal, and are no longer
    stopped: str = ""  # why it needs confirming
    # (where, why)
    failures: list[tuple[str, str]] = field(default_factory=list)
    skips: list[tuple[str, str]] = field(default_factory=list)
    omissions: list[tuple[str, str]] = field(default_factory=list)  # parts of documents that were stored
    copies: list[tuple[str, str]] = field(default_factory=list)  # of internal documents
    kinds: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def fail(self, where: str, why: object) -> None:
        self.failed += 1
        self.failures.append((storable(where), storable(str(why))))

    def skip(self, where: str, why: object) -> None:
        self.skipped += 1
        self.skips.append((storable(where), storable(str(why))))

    def leave_out(self, where: str, parts: Iterable[str]) -> None:
        self.omissions += [(storable(where), storable(part)) for part in dict.fromkeys(parts)]

    def count_kinds(self, kinds: Mapping[str, int]) -> None:
        for kind, count in kinds.items():
            self.kinds[kind] = self.kinds.get(kind, 0) + count

    def note_overruled(self, kind: str | None) -> None:
        for other, count in self.kinds.items():
            if other == Kind.INTERNAL != kind:
                note = _(
                    "Internal, as an earlier import, a trust rule or staff said: %d. To change that, "
                    "import what was imported as internal with another kind, or use Sources in the admin."
                )
                self.notes.append(note % count)
            elif kind and other != kind:
                note = _(
                    "Stored as %(other)s, not %(kind)s, because a trust rule covers their URL: %(count)d."
                )
                self.notes.append(
                    note % {"other": Kind(other).label, "kind": Kind(kind).label, "count": count}
                )

    @property
    def remarks(self) -> list[str]:
        moved = _("Documents with a new address: %d.") % self.moved if self.moved else ""
        return list(filter(None, [moved, widening_note(self.widened), *self.notes]))

    def for_storage(self) -> dict[str, Any]:
        return {
            name: value[:MAX_STORED] if isinstance(value, list) else value
            for name, value in vars(self).items()
        }

    @property
    def stored(self) -> int:
        return self.new + self.changed + self.unchanged

    @property
    def is_failure(self) -> bool:
        return bool(self.stopped or ((self.failed or self.skipped) and not self.stored and not self.gone))

    def include(self, other: "Summary") -> None:
        for name, value in vars(other).items():
            if name != "kinds":
                setattr(self, name, getattr(self, name) + value)
        self.count_kinds(other.kinds)

    def __str__(self) -> str:
        counts = (
            f"{self.new} new, {self.changed} changed, {self.unchanged} unchanged, "
            f"{self.gone} gone, {self.failed} failed"
        )
        return f"{counts}, {self.skipped} skipped" if self.skipped else counts


# Called with the summary so far, the work done and the work known of, in any one unit.
Progress = Callable[[Summary, int, int], None]


def no_progress(summary: Summary, done: int, total: int) -> None:
    pass
