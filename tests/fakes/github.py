"""GitHub's REST API for issues: oldest-first pages, a 403 for rate limits, a 404 for what is private."""

import itertools
import re
import time
from datetime import UTC, datetime

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response

TOKEN = "github-token"
US = {"id": 4101, "login": "example-bot", "type": "User"}
AUTHOR = {"id": 7, "login": "aoi", "type": "User"}
REPOSITORY, RENAMED = "acme/app", "acme/alpha"


def error(status, message, **headers):
    return Response(
        {"message": message, "documentation_url": "https://docs.github.com/rest"}, status, headers
    )


def now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


class FakeGitHub(Faults, FakeServer):
    def __init__(self):
        super().__init__()
        self.issues = {}
        self.comments = {}  # by issue number, oldest first
        self.is_visible = True
        self.roles = None  # by login, once the token has the access to be told them
        self.page_size = 100
        self.failing_page = None
        self._ids = itertools.count(5_000_000_000)

    def add_issue(self, title="How many members can a group hold?", body=None, **fields):
        number = len(self.comments) + 1
        issue = {"id": next(self._ids), "number": number, "title": title, "body": body, "user": AUTHOR}
        issue |= {"state": "open", "labels": [], "created_at": now(), "updated_at": now(), **fields}
        issue["html_url"] = f"https://github.com/{REPOSITORY}/issues/{number}"
        self.issues[number], self.comments[number] = issue, []
        return issue

    def add_comment(self, number, body, user=AUTHOR):
        comment = {"id": next(self._ids), "body": body.strip(), "user": user, "updated_at": now()}
        self.comments[number].append(comment)
        return comment

    def our_comments(self, number):
        return [comment for comment in self.comments[number] if comment["user"] == US]

    def rate_limited(self):
        hourly = {"x-ratelimit-remaining": 4000, "x-ratelimit-reset": int(time.time()) + 3000}
        return error(403, "You have exceeded a secondary rate limit.", **hourly)

    def refused(self):
        return error(403, "Unable to create comment because issue is locked.")

    def respond(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}" or not request.headers["User-Agent"]:
            return error(401, "Bad credentials")
        if request.method == "GET" and self.reads_fail:
            return self.OUTAGE
        if request.path == "/user":
            return Response(US)
        if request.path.startswith(f"/repos/{RENAMED}"):
            return error(301, "Moved Permanently", Location=f"{self.url}/repositories/1")
        if asked := re.fullmatch(rf"/repos/{REPOSITORY}/collaborators/(.+)/permission", request.path):
            if self.roles is None:
                return error(403, "Must have push access to view collaborator permission.")
            role = self.roles.get(asked[1], "read")
            return Response({"permission": {"triage": "read"}.get(role, role), "role_name": role})
        route = re.fullmatch(rf"/repos/{REPOSITORY}(/issues)?(?:/(\d+))?(/comments)?", request.path)
        if not route or not self.is_visible:
            return error(404, "Not Found")
        if not route[2]:
            return self._page(self._open_issues(request.query), request) if route[1] else Response({"id": 1})
        if (number := int(route[2])) not in self.issues:
            return (
                error(410, "This issue was deleted") if number in self.comments else error(404, "Not Found")
            )
        if request.method == "POST":
            body = request.json["body"]
            return self.take_post(request, lambda: Response(self.add_comment(number, body, US), 201))
        return self._page(self.comments[number], request) if route[3] else Response(self._shown(number))

    def _shown(self, number):
        return {"comments": len(self.comments[number]), **self.issues[number]}

    def _open_issues(self, query):
        return [
            self._shown(number)
            for number, issue in reversed(self.issues.items())
            if issue["state"] == "open" and issue["updated_at"] >= query["since"]
            if "labels" not in query or {"name": query["labels"]} in issue["labels"]
        ]

    def _page(self, rows, request):
        page, size = (
            int(request.query.get("page", 1)),
            min(int(request.query.get("per_page", 30)), self.page_size),
        )
        if page == self.failing_page:
            return error(500, "Server Error")
        more = (
            {"Link": f'<{self.url}{request.path}?page={page + 1}>; rel="next"'}
            if page * size < len(rows)
            else {}
        )
        return Response(rows[(page - 1) * size : page * size], headers=more)
