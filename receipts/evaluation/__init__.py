"""Measuring answers, drafts, grounding and conflicts on labelled sets, and replaying a policy edit."""
