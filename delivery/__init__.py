"""Who said what, and did it arrive? Conversations, the ledger and channels."""
