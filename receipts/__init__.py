"""What may we say, and why? Policies, receipts, drafts and their checks."""
