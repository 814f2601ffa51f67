"""What did we observe? Sources, trust, captures and search."""
