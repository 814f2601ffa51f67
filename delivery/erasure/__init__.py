"""Erasure in conversations and the ledger: what a request names, its copies, its preview, and the erasing."""
