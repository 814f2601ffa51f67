"""Erasure in conversations and the ledger: what a request names, its copies, and the erasing."""
