"""From a chat channel into a conversation: a webhook is stored, confirmed with the service, then applied."""
