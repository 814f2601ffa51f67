"""The receipts API, and the ground rules that the chat API shares with it."""
