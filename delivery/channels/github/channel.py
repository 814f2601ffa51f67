import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils.translation import gettext_lazy as _

from delivery.channels.base import PublicAdapter, Sighting, time_from
from delivery.channels.chat import listed
from delivery.channels.github.api import Author, GitHubApi, Issue, IssueComment
from delivery.channels.github.inert import inert
from delivery.channels.options import KEEP_DAYS, POLL_MINUTES
from delivery.channels.plain_text import with_receipt
from delivery.channels.protocol import (
    ChannelError,
    DoesNotFit,
    Identity,
    Option,
    Outgoing,
    Post,
    Traits,
    credential,
)
from delivery.channels.public import Gone, Mention, Record, Target, Thread, Unconfirmed
from delivery.channels.public_text import with_ascii_links, with_plain_line_ends
from delivery.channels.service import ServiceError, parsed
from provenance.outbound import Reply

MAX_BYTES = 65_536  # GitHub says characters, but not how it counts Japanese
FIRST_POLL_REACH = timedelta(days=1)
MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_REPOSITORY = r"[\w-]{1,100}/(?!\.+(?![\w.-]))[\w.-]{1,100}"
_TEMPLATE_HINT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class GitHubChannel(PublicAdapter):
    service: GitHubApi
    service_class = GitHubApi
    traits = Traits(
        public=True,
        title="GitHub",
        guide="channels/github.md",
        options=(
            credential("token", _("Access token"), _("A personal token that can read and write issues.")),
            Option(
                "repositories",
                _("Repositories"),
                _("Such as acme/app, separated by commas. Their new issues get a reply."),
                pattern=rf"[\s,]*(?:{_REPOSITORY}(?:[\s,]+|$))+",
            ),
            Option("label", _("Label"), _("If set, only new issues with this label get a reply.")),
            POLL_MINUTES,
            KEEP_DAYS,
        ),
    )

    @property
    def repositories(self) -> list[str]:
        return sorted(listed(self.options.get("repositories", "").lower()))

    def identify(self) -> Identity:
        return parsed(Author, self.service.get("/user").json(), "the token's user").identity

    def problems(self) -> list[str]:
        unseen = [name for name in self.repositories if not self._can_see(name)]
        return [f"repositories: the token cannot see {name}." for name in unseen]

    def locate(self, url: str) -> Target:
        found = self.match_link(
            url,
            hosts={"github.com"},
            path=rf"/({_REPOSITORY})/issues/([0-9]{{1,10}})",
            example="https://github.com/OWNER/REPOSITORY/issues/NUMBER",
        )
        return self._target(found[1].lower(), int(found[2]))

    def read(self, address: Mapping[str, Any]) -> Thread:
        issue, target = self._issue(address), self._target(address["repository"], address["number"])
        comments: list[IssueComment] = []
        cut = ""
        try:
            comments.extend(self._comments(address, issue))
        except ChannelError as error:
            cut = str(error)
        others = tuple(self._record(target, comment) for comment in comments if comment.user)
        return Thread(target, self._record(target, issue), others, cut=cut)

    def compose(self, message: Outgoing) -> Post:
        text = with_receipt(with_ascii_links(message)) if message.kind == "ai" else message.text
        text = inert(with_plain_line_ends(text))
        if len(text.encode()) > MAX_BYTES:
            raise DoesNotFit(f"The comment is over GitHub's limit of {MAX_BYTES:,}.")
        return Post(message.key, message.address, text)

    def publish(self, post: Post) -> Reply:
        return self.service.call("POST", f"{_path(post.address)}/comments", json={"body": post.text})

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        target = self._target(post.address["repository"], post.address["number"])
        for comment in self._comments(post.address):
            if comment.user and comment.user.id == self.user_id:
                record = self._record(target, comment)
                yield Sighting(record.id, self.same_text(post.text, record.text), record.url)

    def mentions(self, cursor: Mapping[str, Any]) -> tuple[list[Mention], dict[str, Any]]:
        """Asks by last update, so that an issue which gets its label later is still found."""
        start = f"{datetime.now(UTC) - FIRST_POLL_REACH:%Y-%m-%dT%H:%M:%SZ}"
        found, following = [], {}
        for name in self.repositories:
            place = cursor.get(name) or {"opened_after": start, "updated_since": start}
            query = {"state": "open", "labels": self.options.get("label"), "since": place["updated_since"]}
            issues = list(self.service.listing(Issue, f"/repos/{name}/issues", **query))
            updates = [place["updated_since"], *(issue.updated_at or "" for issue in issues)]
            following[name] = {**place, "updated_since": max(updates)}
            for issue in sorted(issues, key=lambda issue: issue.number):
                if issue.created_at >= place["opened_after"] and self._wants_a_reply(issue):
                    target = self._target(name, issue.number)
                    found.append(Mention(target, self._record(target, issue)))
        return found, following

    def deleted(self, ids: Sequence[str]) -> set[str]:
        gone: set[str] = set()
        for issue_id in {each.partition(":")[0] for each in ids}:
            stored = {each for each in ids if each.partition(":")[0] == issue_id}
            name, _sign, number = issue_id.partition("#")
            address = {"repository": name, "number": int(number)}
            try:
                comments = self._comments(address, self._issue(address))
                gone |= stored - {issue_id, *(f"{issue_id}:{comment.id}" for comment in comments)}
            except Gone:  # a repository that is closed to the token answers in the same way
                gone |= stored if self._can_see(name) else set()
            except ServiceError as error:
                if error.status != 301:  # moved, not deleted
                    raise
        return gone

    def _wants_a_reply(self, issue: Issue) -> bool:
        is_by_a_person = issue.user is not None and issue.user.type != "Bot"
        is_picked = bool(self.options.get("label")) or issue.author_association not in MAINTAINERS
        return is_by_a_person and is_picked and issue.pull_request is None and not issue.locked

    def _can_see(self, repository: str) -> bool:
        with suppress(Gone):
            return bool(self.service.get(f"/repos/{repository}"))
        return False

    def _issue(self, address: Mapping[str, Any]) -> Issue:
        return parsed(Issue, self.service.get(_path(address)).json(), "the issue")

    def _comments(self, address: Mapping[str, Any], issue: Issue | None = None) -> Iterator[IssueComment]:
        """Oldest first. A deletion moves the pages under a reader, which the count gives away."""
        expected, count = (issue or self._issue(address)).comments, 0
        for comment in self.service.listing(IssueComment, f"{_path(address)}/comments"):
            count += 1
            yield comment
        if count < expected:
            raise ChannelError(f"Could not check the comments: GitHub listed {count} of {expected}.")

    def _target(self, repository: str, number: int) -> Target:
        site = self.config.base_url.removesuffix("/api/v3") if self.config.base_url else "https://github.com"
        address = {"repository": repository, "number": number}
        return Target(f"github:{repository}#{number}", f"{site}/{repository}/issues/{number}", address)

    def _record(self, target: Target, entry: IssueComment) -> Record:
        if entry.user is None:
            raise Unconfirmed("GitHub did not say who wrote the issue.")
        issue_id, body = target.key.removeprefix("github:"), entry.body or ""
        title = entry.title if isinstance(entry, Issue) else ""
        return Record(
            id=issue_id if title else f"{issue_id}:{entry.id}",
            text=f"{title}\n\n{body}" if title else body,  # so that a new title is an edit too
            readable=_TEMPLATE_HINT.sub("", body).strip() or title,
            author=entry.user.identity,
            is_ours=entry.user.id == self.user_id,
            url=target.url if title else f"{target.url}#issuecomment-{entry.id}",
            method=f"GitHub REST API: GET {_path(target.address)}{'' if title else '/comments'}",
            confirmation="author from user.id, text from title and body",
            parent_id="" if title else issue_id,
            title=title,
            updated_at=time_from(entry.updated_at),
        )


def _path(address: Mapping[str, Any]) -> str:
    return f"/repos/{address['repository']}/issues/{address['number']}"
