"""Plumbing that knows no domain: jobs, limits, child processes and model loading."""
