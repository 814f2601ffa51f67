"""The figures and dates that a text states, and where two texts disagree. It needs no model."""
