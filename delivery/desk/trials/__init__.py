"""Trying before going live: the test set, and replays of a policy edit."""
