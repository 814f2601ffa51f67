"""Comments on Qiita articles, through API v2."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.utils.translation import gettext_lazy as _
from pydantic import Field

from delivery.channels.base import PublicAdapter, Sighting, time_from
from delivery.channels.protocol import ChannelError, Identity, Outcome, Post, Traits, credential
from delivery.channels.public import Record, Target, Thread, Unconfirmed
from delivery.channels.service import Service, Wire, fields_of, next_page_query, parsed
from provenance.outbound import Reply

SITE = "https://qiita.com"
PAGE_SIZE = 100
MAX_PAGES = 100  # Qiita serves no more


class _User(Wire):
    id: str  # the handle, which its owner can change
    permanent_id: str = Field(min_length=1)

    @property
    def identity(self) -> Identity:
        return Identity(self.permanent_id, self.id)


class _Comment(Wire):
    id: str = Field(min_length=1)
    body: str
    user: _User
    updated_at: str | None = None


class _Item(_Comment):
    title: str = ""
    url: str = ""
    comments_count: int | None = None


class QiitaApi(Service):
    name, site, prefix = "Qiita", SITE, "/api/v2"
    refusals = (400, 401, 403, 404, 422)
    cause_fields = ("type",)
    reset_header = "Rate-Reset"

    def credentials(self) -> dict[str, Any]:
        return {"headers": {"Authorization": f"Bearer {self.options['token']}"}}

    def outcome(self, reply: Reply) -> Outcome:
        is_limited = reply.status == 403 and fields_of(reply).get("type") == "rate_limit_exceeded"
        return Outcome.NOT_NOW if is_limited else super().outcome(reply)


class QiitaChannel(PublicAdapter):
    service_class = QiitaApi
    traits = Traits(
        public=True,
        title="Qiita",
        guide="channels/qiita.md",
        options=(credential("token", _("Access token"), _("It must be able to read and write.")),),
    )

    def identify(self) -> Identity:
        return self.service.get_parsed(_User, "/authenticated_user", "the token's user").identity

    def locate(self, url: str) -> Target:
        found = self.match_link(
            url,
            hosts={"qiita.com"},
            path=r"(?:/api/v2|/([\w@.%-]{1,100}))?/(?:items|private)/([\w-]{1,64})(?:\.md|\.json|/\w+)?",
            example=f"{SITE}/USER/items/ID",
        )
        item = found[2].lower() if re.fullmatch("[0-9A-Fa-f]+", found[2]) else found[2]
        return _target(item, f"{SITE}/{found[1]}/items/{item}" if found[1] else f"{SITE}/items/{item}")

    def read(self, address: Mapping[str, Any]) -> Thread:
        item = self._item(address["item"])
        url = item.url if item.url.startswith(("https://", "http://")) else address["url"]
        comments: list[_Comment] = []
        cut = ""
        try:
            comments.extend(self._comments(item.id, item))
        except ChannelError as error:
            cut = str(error)
        others = [self._record(each, f"{url}#comment-{each.id}", item.id) for each in reversed(comments)]
        return Thread(_target(item.id, url), self._record(item, url), tuple(others), is_article=True, cut=cut)

    def publish(self, post: Post) -> Reply:
        return self.service.call("POST", f"/items/{post.address['item']}/comments", json={"body": post.text})

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        # Always through the list: a comment fetched by its id does not say which article holds it.
        for comment in self._comments(post.address["item"]):
            if comment.user.permanent_id == self.user_id:
                is_same = self.same_text(post.text, comment.body)
                yield Sighting(comment.id, is_same, f"{post.address['url']}#comment-{comment.id}")

    def _item(self, item_id: str) -> _Item:
        item = self.service.get_parsed(_Item, f"/items/{item_id}", "the article")
        if item.id != item_id:
            raise Unconfirmed("Qiita answered with another article.")
        return item

    def _comments(self, item_id: str, item: _Item | None = None) -> Iterator[_Comment]:
        """Newest first. Raises `ChannelError` at the end unless that was certainly all of them."""
        seen: set[str] = set()
        unreadable = None
        query: dict[str, Any] = {"page": 1, "per_page": PAGE_SIZE}
        for page in range(1, MAX_PAGES + 1):
            reply = self.service.get(f"/items/{item_id}/comments", **query)
            rows, before = parsed(list[Any], reply.json(), "the comments"), len(seen)
            for row in rows:
                try:
                    comment = parsed(_Comment, row, "a comment")
                except Unconfirmed as error:
                    unreadable = error
                    continue
                if comment.id not in seen:
                    seen.add(comment.id)
                    yield comment
            item = item or self._item(item_id)
            expected = _expected_count(item, reply)
            linked = next_page_query(reply)
            # The list may or may not be paged, so a page with nothing new is its end too.
            if not linked and (len(seen) == before or (len(seen) >= expected and len(rows) < PAGE_SIZE)):
                break
            query = linked or {"page": page + 1, "per_page": PAGE_SIZE}
        else:
            raise ChannelError(f"Could not check the comments: there are more than {MAX_PAGES} pages.")
        if unreadable:
            raise unreadable
        if len(seen) < expected:
            raise ChannelError(f"Could not check the comments: Qiita listed {len(seen)} of {expected}.")

    def _record(self, entry: _Comment, url: str, parent_id: str = "") -> Record:
        return Record(
            id=entry.id,
            text=entry.body,
            author=entry.user.identity,
            is_ours=entry.user.permanent_id == self.user_id,
            url=url,
            method=f"Qiita API v2: GET /items/{f'{parent_id}/comments' if parent_id else entry.id}",
            confirmation="author from user.permanent_id, text from body",
            parent_id=parent_id,
            title=entry.title if isinstance(entry, _Item) else "",
            updated_at=time_from(entry.updated_at),
        )


def _target(item_id: str, url: str) -> Target:
    return Target(f"qiita:{item_id}", url, {"item": item_id, "url": url})


def _expected_count(item: _Item, reply: Reply) -> int:
    counts = [] if item.comments_count is None else [item.comments_count]
    with suppress(ValueError):
        counts.append(int(reply.headers.get("Total-Count", "")))
    if not counts:
        raise Unconfirmed("Could not check the comments: Qiita did not say how many there are.")
    return max(counts)
