"""The chat page, and what it shares with the widget."""
