import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from django.utils.translation import gettext_lazy as _

from delivery.channels.base import PublicAdapter, Sighting, time_from
from delivery.channels.github.api import Author, GitHubApi, Issue, IssueComment
from delivery.channels.github.inert import inert_markdown
from delivery.channels.options import KEEP_DAYS, POLL_MINUTES
from delivery.channels.plain_text import with_receipt
from delivery.channels.protocol import (
    ChannelError,
    DoesNotFit,
    Identity,
    Option,
    Outcome,
    Outgoing,
    Post,
    Traits,
    credential,
)
from delivery.channels.public import Gone, Mention, PartlyRead, Record, Target, Thread, Unconfirmed
from delivery.channels.public_text import with_ascii_links, with_plain_line_ends
from delivery.channels.service import ServiceError, fields_of
from provenance.outbound import Reply

MAX_BYTES = 65_536  # GitHub says characters, but not how it counts Japanese
FIRST_POLL_REACH = timedelta(days=1)
MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
MAINTAINING_ROLES = {"admin", "maintain", "write", "triage"}
MOVED = 301
FINE_GRAINED_TOKEN = _(
    "A fine-grained token can comment only where its user owns the repository or belongs to its "
    "organisation. Anywhere else, use a classic token."
)
_REPOSITORY = r"[\w-]{1,100}/(?!\.+(?![\w.-]))[\w.-]{1,100}"
_TEMPLATE_HINT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)

Result = TypeVar("Result")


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
            Option(
                "staff_users", _("Staff"), _("Logins, separated by commas. Their own issues get no reply.")
            ),
            POLL_MINUTES,
            KEEP_DAYS,
        ),
    )

    @property
    def repositories(self) -> list[str]:
        return sorted({name.lower() for name in self.listed("repositories")})

    @property
    def site(self) -> str:
        """The API is under /api/v3 on Enterprise Server, and elsewhere on an `api.` host."""
        api = self.service.base_url
        return api.removesuffix("/api/v3") if api.endswith("/api/v3") else api.replace("://api.", "://", 1)

    def identify(self) -> Identity:
        return self.service.get_parsed(Author, "/user", "the token's user").identity

    def problems(self) -> list[str]:
        found = []
        for name in self.repositories:
            try:
                if not self._can_see(name):
                    found.append(f"repositories: the token cannot see {name}.")
            except ServiceError as error:
                if error.status != MOVED:
                    raise
                found.append(f"repositories: {name} has moved. Give its new name.")
        return found

    def warnings(self) -> list[str]:
        return [str(FINE_GRAINED_TOKEN)] if self.options["token"].startswith("github_pat_") else []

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
        text = inert_markdown(with_plain_line_ends(text), site=self.site)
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
        following = {
            name: cursor.get(name) or {"opened_after": start, "updated_since": start}
            for name in self.repositories
        }
        polled, errors = _read_each(self.repositories, lambda name: self._poll(name, following[name]))
        found = [mention for mentions, _place in polled.values() for mention in mentions]
        following |= {name: place for name, (_mentions, place) in polled.items()}
        if errors:
            raise PartlyRead(errors, (found, following))
        return found, following

    def deleted(self, ids: Sequence[str]) -> set[str]:
        stored: dict[str, set[str]] = {}
        for each in ids:
            stored.setdefault(each.partition(":")[0], set()).add(each)
        checked, errors = _read_each(stored, lambda issue_id: self._gone(issue_id, stored[issue_id]))
        gone = {each for part in checked.values() for each in part}
        if errors:
            raise PartlyRead({each: error for key, error in errors.items() for each in stored[key]}, gone)
        return gone

    def _poll(self, name: str, place: Mapping[str, str]) -> tuple[list[Mention], dict[str, str]]:
        query = {"state": "open", "labels": self.options.get("label"), "since": place["updated_since"]}
        issues, found = list(self.service.listing(Issue, f"/repos/{name}/issues", **query)), []
        for issue in sorted(issues, key=lambda issue: issue.number):
            if issue.created_at >= place["opened_after"] and self._wants_a_reply(name, issue):
                target = self._target(name, issue.number)
                found.append(Mention(target, self._record(target, issue)))
        updates = [place["updated_since"], *(issue.updated_at or "" for issue in issues)]
        return found, {**place, "updated_since": max(updates)}

    def _gone(self, issue_id: str, stored: set[str]) -> set[str]:
        name, _sign, number = issue_id.partition("#")
        address = {"repository": name, "number": int(number)}
        try:
            return stored - {issue_id, *(f"{issue_id}:{each.id}" for each in self._comments(address))}
        except Gone:  # a repository that is closed to the token answers in the same way
            return stored if self._can_see(name) else set()
        except ServiceError as error:
            if error.status != MOVED:
                raise
            return set()

    def _wants_a_reply(self, repository: str, issue: Issue) -> bool:
        if issue.user is None or issue.user.type == "Bot" or issue.pull_request is not None or issue.locked:
            return False
        return bool(self.options.get("label")) or not (
            issue.author_association in MAINTAINERS or self._is_staff(repository, issue.user.login)
        )

    def _is_staff(self, repository: str, login: str) -> bool:
        """A member whose membership is private looks like anyone else on their issue."""
        if login.lower() in {name.lower().removeprefix("@") for name in self.listed("staff_users")}:
            return True
        try:
            reply = self.service.call("GET", f"/repos/{repository}/collaborators/{login}/permission")
        except ServiceError as error:
            if error.outcome != Outcome.REFUSED:
                raise
            return False  # GitHub tells only a token that has access of its own
        return any(fields_of(reply).get(name) in MAINTAINING_ROLES for name in ("permission", "role_name"))

    def _can_see(self, repository: str) -> bool:
        with suppress(Gone):
            return bool(self.service.get(f"/repos/{repository}"))
        return False

    def _issue(self, address: Mapping[str, Any]) -> Issue:
        return self.service.get_parsed(Issue, _path(address), "the issue")

    def _comments(self, address: Mapping[str, Any], issue: Issue | None = None) -> Iterator[IssueComment]:
        """Oldest first. A deletion during the read shifts the pages, so the count is checked at the end."""
        expected, seen = (issue or self._issue(address)).comments, []
        listing = partial(self.service.listing, IssueComment, f"{_path(address)}/comments")
        for comment in listing():
            seen.append(comment.id)
            yield comment
        # The count may also include hidden comments. Then a second read agrees with the first.
        if len(seen) < expected and seen != [comment.id for comment in listing()]:
            raise ChannelError(f"Could not check the comments: GitHub listed {len(seen)} of {expected}.")

    def _target(self, repository: str, number: int) -> Target:
        address = {"repository": repository, "number": number}
        return Target(f"github:{repository}#{number}", f"{self.site}/{repository}/issues/{number}", address)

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


def _read_each(
    names: Iterable[str], read: Callable[[str], Result]
) -> tuple[dict[str, Result], dict[str, ChannelError]]:
    """The results and the errors, by name. A failure stops no other read, unless it is a rate limit."""
    results, errors = {}, {}
    limit: ChannelError | None = None
    for name in names:
        if limit:
            errors[name] = limit
            continue
        try:
            results[name] = read(name)
        except ChannelError as error:
            errors[name] = ChannelError(f"{name}: {error}")
            errors[name].retry_after = error.retry_after
            limit = errors[name] if error.retry_after else None
    return results, errors


def _path(address: Mapping[str, Any]) -> str:
    return f"/repos/{address['repository']}/issues/{address['number']}"
