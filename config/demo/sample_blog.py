"""A made-up blog on loopback that speaks enough of Qiita's API for the real adapter to post to it."""

import json
import re
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

US = {"id": "otterfile", "permanent_id": 1}
AUTHOR = {"id": "sample_author", "permanent_id": 2}


class Article(NamedTuple):
    id: str
    title: str
    body: str
    keeps_comments: bool = True
    status: int = 201  # of its reply to a comment


TIMES_OUT_AFTER_STORING = Article(
    "a1" * 10,
    "Moving our videos to Otterfile",
    "Our raw footage is about 30 GB a file. How large can one file be?",
    status=504,
)
TIMES_OUT_AND_LOSES = Article(
    "b2" * 10,
    "新幹線からOtterfileにアップロードしてみた",
    "トンネルで接続が切れました。中断したアップロードは再開できますか？",
    keeps_comments=False,
    status=504,
)
WORKS = Article(
    "c3" * 10, "A year with Otterfile", "Our team has shrunk. Can I get a refund on an annual plan?"
)
ARTICLES = {article.id: article for article in (TIMES_OUT_AFTER_STORING, TIMES_OUT_AND_LOSES, WORKS)}


class SampleBlog(ThreadingHTTPServer):
    """Keeps its comments in a file, so that they are still there when the demo starts again."""

    def __init__(self, port: int, store: Path, token: str) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url, self.token = f"http://127.0.0.1:{self.server_port}", token
        self.comments: dict[str, list[dict[str, Any]]] = (
            json.loads(store.read_text()) if store.exists() else {}
        )
        self._store, self._writing = store, threading.Lock()

    def link(self, article: Article) -> str:
        return f"{self.url}/{AUTHOR['id']}/items/{article.id}"

    def add_comment(self, article: Article, body: str) -> dict[str, Any]:
        comment = {"id": secrets.token_hex(10), "body": body, "user": US}
        with self._writing:
            self.comments.setdefault(article.id, []).insert(0, comment)
            unfinished = self._store.with_suffix(".tmp")
            unfinished.write_text(json.dumps(self.comments))
            unfinished.replace(self._store)
        return comment


class _Handler(BaseHTTPRequestHandler):
    server: SampleBlog

    def do_GET(self) -> None:
        path, article = self._route()
        comments = self.server.comments.get(article.id, []) if article else []
        if path == "/api/v2/authenticated_user":
            self._answer(200, US)
        elif article is None:
            self._answer(404, {"type": "not_found"})
        elif path.endswith("/comments"):
            self._answer(200, comments)
        elif path.startswith("/api/"):
            item = {"url": self.server.link(article), "user": AUTHOR, "comments_count": len(comments)}
            self._answer(200, {"id": article.id, "title": article.title, "body": article.body, **item})
        else:
            said = [f"@{US['id']}: {comment['body']}" for comment in comments] or ["No comments yet."]
            self._answer(
                200, "\n\n".join([f"{article.title} (a sample article)", article.body, "---", *said])
            )

    def do_POST(self) -> None:
        _, article = self._route()
        if article is None or self.headers["Authorization"] != f"Bearer {self.server.token}":
            self._answer(403, {"type": "forbidden"})
            return
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        comment = self.server.add_comment(article, body) if article.keeps_comments else None
        self._answer(article.status, comment if article.status == 201 else "Gateway Timeout")

    def log_message(self, *arguments: Any) -> None:
        pass

    def _route(self) -> tuple[str, Article | None]:
        path = self.path.partition("?")[0]
        found = re.search(r"/items/(\w+)", path)
        return path, ARTICLES.get(found[1]) if found else None

    def _answer(self, status: int, body: Any) -> None:
        is_text = isinstance(body, str)
        payload = (body if is_text else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8" if is_text else "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)
