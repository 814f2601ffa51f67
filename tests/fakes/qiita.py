"""Qiita's API v2, with its quirks: newest-first comments, an added newline, a 403 for the rate limit."""

import itertools
import re
import time

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response

US = {"id": "example_bot", "permanent_id": 4101, "name": ""}
AUTHOR = {"id": "aoi", "permanent_id": 7, "name": None}
READER = {"id": "ren", "permanent_id": 8, "name": "example_bot"}
TOKEN = "qiita-token"


def error(status, kind, **headers):
    return Response({"message": kind, "type": kind}, status, headers)


class FakeQiita(Faults, FakeServer):
    def __init__(self):
        super().__init__()
        self.users = {TOKEN: US}
        self.items = {}
        self.comments = {}  # by article, oldest first
        self.paging = "link"  # or "silent" (no Link header), "all" (one list) or "first" (only ever page 1)
        self.failing_page = None
        self._ids = itertools.count(0xA1B2C3D4E5F60718293)

    def add_item(self, body="How many members can a group hold?", title="Group size", user=AUTHOR):
        item_id = f"{next(self._ids):020x}"
        url = f"https://qiita.com/{user['id']}/items/{item_id}"
        self.items[item_id] = {"id": item_id, "title": title, "body": body, "url": url, "user": user}
        self.comments[item_id] = []
        return self.items[item_id]

    def add_comment(self, item_id, body, user=READER):
        body = body.replace("\r\n", "\n").rstrip() + "\n"
        comment = {"id": f"{next(self._ids):020x}", "body": body, "rendered_body": "<p>…</p>", "user": user}
        self.comments[item_id].append(comment)
        return comment

    def our_comments(self, item_id):
        return [comment for comment in self.comments[item_id] if comment["user"] == US]

    def rate_limited(self):
        return error(403, "rate_limit_exceeded", **{"Rate-Reset": int(time.time()) + 30})

    def refused(self):
        return error(403, "forbidden")

    def respond(self, request):
        user = self.users.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if not user:
            return error(401, "unauthorized")
        if request.method == "GET" and self.reads_fail:
            return self.OUTAGE
        if request.path == "/api/v2/authenticated_user":
            return Response(user)
        route = re.fullmatch(r"/api/v2/items/(\w+)(/comments)?", request.path)
        if not route or route[1] not in self.items:
            return error(404, "not_found")
        item_id = route[1]
        if request.method == "POST":
            body = request.json["body"]
            return self.take_post(request, lambda: Response(self.add_comment(item_id, body, user), 201))
        if route[2]:
            return self._comment_page(item_id, request)
        return Response({"comments_count": len(self.comments[item_id]), **self.items[item_id]})

    def _comment_page(self, item_id, request):
        comments = self.comments[item_id][::-1]
        if self.paging == "all":
            return Response(comments)
        page = 1 if self.paging == "first" else int(request.query.get("page", 1))
        size = min(int(request.query.get("per_page", 20)), 100)
        if page == self.failing_page:
            return error(500, "internal_server_error")
        headers = {}
        if self.paging == "link" and page * size < len(comments):
            headers["Link"] = f'<{self.url}{request.path}?page={page + 1}&per_page={size}>; rel="next"'
        return Response(comments[(page - 1) * size : page * size], headers=headers)
