"""Comments on GitHub issues, through the REST API."""

from delivery.channels.github.channel import GitHubChannel

__all__ = ["GitHubChannel"]
