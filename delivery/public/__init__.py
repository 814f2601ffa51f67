"""Public replies: observe the thread, draft, check in a job of its own, then hand over to the ledger."""
