"""Sources that disagree on what was asked."""

from receipts.checks.conflicts.disputes import repeats
from receipts.checks.conflicts.pairs import find_conflicts

__all__ = ["find_conflicts", "repeats"]
