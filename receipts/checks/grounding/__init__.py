"""Whether a sentence of a draft follows from the excerpts that it cites."""

from receipts.checks.grounding.verdicts import ground_sentence

__all__ = ["ground_sentence"]
