"""What happens to a stored receipt later: recall, erasure and translation."""
