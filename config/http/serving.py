"""The web server behind `serve` and `demo`."""

import errno
import signal
import socket
import sys
import threading
from contextlib import nullcontext

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.urls import get_resolver

from config.http.overload import RefusingServer
from config.http.refusals import MAX_UPLOAD_BYTES
from config.sqlite_writers import give_way
from config.workers.interpreter import tune_interpreter
from config.workers.process import WorkerProcesses
from provenance.errors import Refused

WEB_THREADS = 8


def serve(port: int, host: str = "127.0.0.1") -> None:
    """Serves until SIGINT or SIGTERM. With no broker, it also runs the background work."""
    with _listen(host, port) as listener:
        server = RefusingServer(
            get_internal_wsgi_application(),
            listener,
            threads=WEB_THREADS,
            max_request_body_size=MAX_UPLOAD_BYTES,
            ident="Counterfoil",
            # The application decides which proxies to believe, in the same way under every server.
            clear_untrusted_proxy_headers=False,
        )
        get_resolver().check()  # imports the views now, so the first visitor does not wait for that
        tune_interpreter()
        give_way()  # to the workers, since each question that waits for them brings more polls
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        with nullcontext() if settings.CELERY_BROKER_URL else WorkerProcesses():
            authority = f"[{host}]" if ":" in host else host
            print(f"Serving on http://{authority}:{listener.getsockname()[1]}/ (Ctrl+C stops)", flush=True)
            if authority not in settings.ALLOWED_HOSTS and not settings.COUNTERFOIL_PUBLIC_URL:
                print(
                    "Other machines are refused until COUNTERFOIL_PUBLIC_URL names the address they use.",
                    flush=True,
                )
            server.run()
            listener.close()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise Refused(f"{port} is not a port: choose one from 1 to 65535, or 0 for any that is free.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused(f"Port {port} is already in use. Choose another with --port.") from None
        raise Refused(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
