"""The loopback server that every fake is built on. It is shipped, for adapters in other packages."""

from delivery.channels.testing.server import RESET, FakeServer, Request, Response

__all__ = ["RESET", "FakeServer", "Request", "Response"]
