"""The ledger: one attempt per target, committed as "may have been sent" before any call."""
