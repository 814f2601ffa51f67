"""The chat API, which the page and the widget use."""
