from collections.abc import Callable
from dataclasses import dataclass, field

from provenance.text.characters import storable

MAX_LISTED = 200


@dataclass
class Summary:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    gone: int = 0
    failed: int = 0
    skipped: int = 0
    # (where, why), for the first MAX_LISTED of each
    failures: list[tuple[str, str]] = field(default_factory=list)
    skips: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def fail(self, where: str, why: object) -> None:
        self.failed += 1
        if len(self.failures) < MAX_LISTED:
            self.failures.append((storable(where), storable(str(why))))

    def skip(self, where: str, why: object) -> None:
        self.skipped += 1
        if len(self.skips) < MAX_LISTED:
            self.skips.append((storable(where), storable(str(why))))

    @property
    def stored(self) -> int:
        return self.new + self.changed + self.unchanged

    @property
    def is_failure(self) -> bool:
        return bool(self.failed or self.skipped) and not self.stored and not self.gone

    def include(self, other: "Summary") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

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
