"""GitHub's REST API, and the parts of its objects that we rely on."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from delivery.channels.protocol import Identity, Outcome
from delivery.channels.service import Page, Service, Shape, Wire, fields_of, next_page_query, parsed
from provenance.outbound import Reply

PAGE_SIZE = 100


class Author(Wire):
    id: str = Field(min_length=1)
    login: str
    type: str = "User"

    @property
    def identity(self) -> Identity:
        return Identity(self.id, self.login)


class IssueComment(Wire):
    id: str = Field(min_length=1)
    body: str | None = None
    user: Author | None = None  # null once the account is deleted
    updated_at: str | None = None


class Issue(IssueComment):
    number: int
    title: str
    comments: int
    created_at: str
    locked: bool = False
    author_association: str = "NONE"
    pull_request: dict[str, Any] | None = None


class GitHubApi(Service):
    name, site = "GitHub", "https://api.github.com"
    refusals = (301, 307, 400, 401, 403, 404, 410, 422)  # a redirect follows a rename or a transfer
    reset_header = "x-ratelimit-reset"

    def credentials(self) -> dict[str, Any]:
        # GitHub supports this version until 10 March 2028.
        versioned = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        return {"headers": {"Authorization": f"Bearer {self.options['token']}", **versioned}}

    def outcome(self, reply: Reply) -> Outcome:
        if reply.status == 403:
            says_so = "rate limit" in str(fields_of(reply).get("message")).lower()
            if says_so or _has_no_calls_left(reply) or "Retry-After" in reply.headers:
                return Outcome.NOT_NOW
        if reply.status == 422 and "submitted too quickly" in reply.text:
            return Outcome.NOT_NOW
        return super().outcome(reply)

    def pause(self, reply: Reply) -> float:
        # Every reply has the reset time of the hourly limit, even when another limit was hit.
        says_when = _has_no_calls_left(reply) or "Retry-After" in reply.headers
        return super().pause(reply) if says_when else self.usual_pause

    def listing(self, shape: type[Shape], path: str, **query: Any) -> Iterator[Shape]:
        def read(**position: Any) -> Page[Any]:
            reply = self.get(path, **{"per_page": PAGE_SIZE, **query, **position})
            return Page(parsed(list[Any], reply.json(), path), next_page_query(reply))

        return (parsed(shape, row, path) for page in self.pages(read) for row in page.items)


def _has_no_calls_left(reply: Reply) -> bool:
    return reply.headers.get("x-ratelimit-remaining") == "0"
