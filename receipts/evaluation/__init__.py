"""Measuring answers, drafts, grounding and conflicts on labelled sets."""
