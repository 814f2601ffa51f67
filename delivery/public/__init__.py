"""Public replies: observe the thread, draft, check in another process, then hand over to the ledger."""
