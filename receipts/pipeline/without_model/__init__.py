"""The stages with no language model, which are also the fallback when one fails."""
