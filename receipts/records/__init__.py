"""A receipt's afterlife: recall, erasure and translation."""
