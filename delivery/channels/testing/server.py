"""A real HTTP server on loopback, which every fake service is built on."""

import json
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    body: object = b""  # bytes and text go as they are, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


RESET = object()  # answer with this to drop the connection


class FakeServer:
    """Subclass it and write `respond`. Use it as a context manager; `requests` records what arrived."""

    def __init__(self):
        self.requests = []
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                fake._handle(self)

            do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def respond(self, request):
        raise NotImplementedError

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def _handle(self, handler):
        address = urlsplit(handler.path)
        body = handler.rfile.read(int(handler.headers.get("Content-Length") or 0))
        request = Request(
            handler.command, address.path, dict(parse_qsl(address.query)), handler.headers, body
        )
        self.requests.append(request)
        response = self.respond(request)
        if response is RESET:
            handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            handler.connection.close()
            return
        payload, content_type = response.body, "text/html"
        if isinstance(payload, str):
            payload, content_type = payload.encode(), "text/html; charset=utf-8"
        elif not isinstance(payload, bytes):
            payload, content_type = json.dumps(payload).encode(), "application/json"
        headers = {"Content-Type": content_type, "Content-Length": len(payload), **response.headers}
        with suppress(ConnectionError):  # the client may have timed out or been killed
            handler.send_response(response.status)
            for name, value in headers.items():
                handler.send_header(name, str(value))
            handler.end_headers()
            handler.wfile.write(payload)
