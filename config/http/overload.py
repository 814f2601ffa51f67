"""Waitress, made to refuse at its limits. Left alone it stops accepting, and queues requests without end."""

import json
import time
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher
from waitress.utilities import Error

MAX_CONNECTIONS = 2000
MAX_WAITING_REQUESTS = 400
MAX_WAIT_SECONDS = 10
_ACCEPTED_AT_ONCE = 64
_OTHER_FILES = 200  # the database, logs, pipes and uploads


class Overloaded(Error):
    code, reason = 503, "Service Unavailable"

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        headers = [("Content-Type", "application/json"), ("Retry-After", "2")]
        return f"{self.code} {self.reason}", headers, json.dumps({"detail": self.body}).encode()


class _Channel(HTTPChannel):
    def writable(self) -> bool:
        """Not while a request's own thread is writing, or the loop would spin until that thread has done."""
        if not super().writable() or not self.outbuf_lock.acquire(blocking=False):
            return False
        self.outbuf_lock.release()
        return True


class RefusingServer(TcpWSGIServer):
    channel_class = _Channel

    def __init__(self, application: Any, listener: Any, *, threads: int, **options: Any) -> None:
        self.max_connections = _connections_allowed()
        self._refusals = ThreadedTaskDispatcher()
        self._refusals.set_thread_count(1)
        super().__init__(
            application,
            _sock=listener,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
            bind_socket=False,
            threads=threads,
            connection_limit=self.max_connections + _OTHER_FILES // 2,
            asyncore_use_poll=True,
            **options,
        )

    def handle_accept(self) -> None:
        """Makes room by closing the connections that have been quiet for longest. Their clients reconnect."""
        # Each turn of the loop visits every connection, so taking one a turn would leave a crowd waiting.
        for _ in range(_ACCEPTED_AT_ONCE):
            before = len(self.active_channels)
            super().handle_accept()
            if len(self.active_channels) == before:
                break
        if (excess := len(self.active_channels) - self.max_connections) > 0:
            idle = [channel for channel in self.active_channels.values() if not channel.requests]
            for channel in sorted(idle, key=lambda channel: channel.last_activity)[:excess]:
                channel.handle_close()

    def add_task(self, channel: HTTPChannel) -> None:
        if self._is_behind():
            channel.requests[0].error = Overloaded("The server is busy. Try again in a moment.")
            self._refusals.add_task(channel)
        else:
            super().add_task(channel)

    def _is_behind(self) -> bool:
        waiting = self.task_dispatcher.queue
        with self.task_dispatcher.lock:
            waited = time.time() - waiting[0].last_activity if waiting else 0
            return (
                len(waiting) >= min(MAX_WAITING_REQUESTS, self.max_connections // 2)
                or waited > MAX_WAIT_SECONDS
            )


def _connections_allowed() -> int:
    """Each takes a file descriptor, and a process usually starts with room for only 1,024."""
    try:
        import resource
    except ImportError:  # Windows, where select() takes 512 sockets
        return 512 - _OTHER_FILES
    wanted = MAX_CONNECTIONS + _OTHER_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return MAX_CONNECTIONS
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
    return max(20, resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _OTHER_FILES)
