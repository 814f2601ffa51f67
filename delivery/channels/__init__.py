"""Channel adapters. They exchange plain values, never touch the ORM and never retry a post."""
