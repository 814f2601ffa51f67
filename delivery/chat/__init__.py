"""Conversations: questions in, answers and notices out, and the handoff to a person."""
