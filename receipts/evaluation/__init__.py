"""Measuring answers, grounding and conflicts on labelled sets."""
