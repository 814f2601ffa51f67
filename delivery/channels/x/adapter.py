import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import zip_longest
from typing import Any

from delivery.channels.protocol import (
    ChannelConfig,
    ChannelError,
    DoesNotFit,
    Identity,
    Lookup,
    Outcome,
    Outgoing,
    Post,
    Presence,
    Sent,
    Traits,
)
from delivery.channels.public import Gone, Mention, ParentMissing, Record, Target, Thread, Unconfirmed
from delivery.channels.public_text import with_ascii_links, with_plain_line_ends, without_live_mentions
from delivery.channels.public_wire import match_link, seconds_to_wait, time_from
from delivery.channels.x.client import OAUTH1_OPTIONS, Client, OutOfReach
from delivery.channels.x.length import LIMIT, is_postable, weighted_length
from delivery.channels.x.posts import POST_ID, User, XPost, comparable
from provenance import outbound

MAX_PARENTS = 25
TIMELINE_REACH = 3200
MENTIONS_REACH = 800


class XChannel:
    traits = Traits(
        public=True,
        required_options=("token",),
        optional_options=(*OAUTH1_OPTIONS, "poll_minutes"),
        secret_options=("token", *OAUTH1_OPTIONS),
        answer_length=200,
    )

    def __init__(self, config: ChannelConfig) -> None:
        self.config = config
        self._client = Client(config)

    def identify(self) -> Identity:
        self._me = self._client.me()
        return Identity(self._me.id, self._me.username)

    def locate(self, url: str) -> Target:
        found = match_link(
            url,
            hosts={"x.com", "twitter.com", "mobile.x.com", "mobile.twitter.com", "m.twitter.com"},
            base_url=self.config.base_url,
            path=rf"/(?:\w+|i/web)/status(?:es)?/({POST_ID})(?:/.*)?",
            example="https://x.com/USER/status/ID",
        )
        return _target([str(int(found[1]))])

    def read(self, address: Mapping[str, Any]) -> Thread:
        post, handle = self._post(address["post"])
        if post.versions[-1] != post.id:
            post, handle = self._post(post.versions[-1])
        chain = [(post, handle)]
        while (parent_id := chain[-1][0].parent_id) and len(chain) <= MAX_PARENTS:
            try:
                chain.append(self._post(parent_id))
            except Gone:
                raise ParentMissing(
                    f"Post {parent_id}, earlier in the thread, is deleted or protected."
                ) from None
        original, *parents = [self._record(*each) for each in chain]
        return Thread(
            _target(post.versions, handle),
            original,
            tuple(reversed(parents)),
            cut=f"Only the nearest {MAX_PARENTS} earlier posts were read." if parent_id else "",
            invites_reply=self._were_mentioned([each for each, _ in chain]),
        )

    def find_any_reply(self, thread: Thread) -> Lookup:
        try:
            return next(map(_found, self._our_replies(thread.target.address)), Lookup(Presence.NOT_SEEN))
        except ChannelError as error:
            return Lookup(Presence.COULD_NOT_CHECK, str(error))

    def compose(self, message: Outgoing) -> Post:
        text = _with_short_receipt(with_ascii_links(message)) if message.kind == "ai" else message.text
        text = unicodedata.normalize("NFC", with_plain_line_ends(text))
        if (length := weighted_length(text)) > LIMIT:
            raise DoesNotFit(f"The text weighs {length}, and X allows {LIMIT}.")
        if not is_postable(text):
            raise DoesNotFit("The text is empty, or holds a character that X refuses.")
        return Post(message.key, message.address, text)

    def send(self, post: Post) -> Sent:
        try:
            reply = self._client.publish(
                {"text": post.text, "reply": {"in_reply_to_tweet_id": post.address["post"]}}
            )
        except outbound.NoReply as error:
            return Sent(Outcome.UNKNOWN, str(error))
        detail = f"HTTP {reply.status}"
        match reply.status, reply.json():
            case 200 | 201, {"data": {"id": str() | int() as remote_id}} if remote_id:
                return Sent(Outcome.ACCEPTED, detail, str(remote_id), reply.text)
            case 429, _:
                return Sent(
                    Outcome.NOT_NOW, detail, "", reply.text, seconds_to_wait(reply, "x-rate-limit-reset")
                )
            case 403, _ if "duplicate" in reply.text.lower():
                detail += ": X calls it a duplicate, so an earlier call may have posted it"
            case 400 | 401 | 402 | 403 | 404, _:
                return Sent(Outcome.REFUSED, detail, "", reply.text)
        return Sent(Outcome.UNKNOWN, detail, "", reply.text)

    def find(self, post: Post, *, remote_id: str, since: datetime) -> Lookup:
        def matches(reply: XPost) -> bool:
            return comparable(reply.as_written) == comparable(post.text)

        try:
            if named := re.search(rf"(?:^|/status(?:es)?/)({POST_ID})\b", remote_id.strip()):
                with suppress(ChannelError):  # the timeline may still show it
                    reply, _ = self._post(named[1])
                    if self._is_our_reply(reply, post.address) and matches(reply):
                        return _found(reply)
            replies = filter(matches, self._our_replies(post.address))
            return next(map(_found, replies), Lookup(Presence.NOT_SEEN))
        except ChannelError as error:
            return Lookup(Presence.COULD_NOT_CHECK, str(error))

    def mentions(self, cursor: Mapping[str, Any]) -> tuple[list[Mention], dict[str, Any]]:
        """`cursor` is `{"since_id"}`, or `{"start_time"}` until the first mention arrives."""
        found: dict[int, Mention] = {}
        pages = self._client.timeline(f"/users/{self._user_id}/mentions", reach=MENTIONS_REACH, **cursor)
        with suppress(OutOfReach):  # the older ones are lost either way
            for page in pages:
                for post in page.posts:
                    handle = page.handle_of(post)
                    found[int(post.id)] = Mention(_target(post.versions, handle), self._record(post, handle))
        return [found[key] for key in sorted(found)], {"since_id": str(max(found))} if found else dict(cursor)

    def deleted(self, ids: Sequence[str]) -> set[str]:
        page = self._client.posts("/tweets", ids=",".join(ids))
        return {problem.resource_id for problem in page.errors if problem.means_gone} & set(ids)

    @cached_property
    def _me(self) -> User:
        return self._client.me()

    @property
    def _user_id(self) -> str:
        return self.config.user_id or self._me.id

    def _post(self, post_id: str) -> tuple[XPost, str]:
        page = self._client.posts(f"/tweets/{post_id}")
        if not page.posts and any(problem.means_gone for problem in page.errors):
            raise Gone(f"Post {post_id} is deleted or protected.")
        if not page.posts or post_id not in page.posts[0].versions:
            raise Unconfirmed(f"Could not check post {post_id}: X's reply does not hold it.")
        return page.posts[0], page.handle_of(page.posts[0])

    def _our_replies(self, address: Mapping[str, Any]) -> Iterator[XPost]:
        # Ids grow with time, so this needs no agreement between X's clock and ours.
        path, first_version = f"/users/{self._user_id}/tweets", address["versions"][0]
        for page in self._client.timeline(path, reach=TIMELINE_REACH, since_id=first_version):
            if not all(post.author_id for post in page.posts):
                raise Unconfirmed("Could not check the timeline: X left out the fields that were asked for.")
            yield from (post for post in page.posts if self._is_our_reply(post, address))

    def _is_our_reply(self, post: XPost, address: Mapping[str, Any]) -> bool:
        return post.author_id == self._user_id and post.parent_id in address["versions"]

    def _were_mentioned(self, chain: list[XPost]) -> bool:
        """Whether the target's author wrote our handle in this thread. X carrying it over is not enough."""
        for post, parent in zip_longest(chain, chain[1:]):
            carried_over = parent is not None and (
                parent.author_id == self._user_id or parent.names(self._me)
            )
            if post.author_id == chain[0].author_id and post.names(self._me, visibly=carried_over):
                return True
        return False

    def _record(self, post: XPost, handle: str) -> Record:
        if not post.author_id:
            raise Unconfirmed(f"X did not say who wrote post {post.id}.")
        return Record(
            id=post.versions[0],
            text=post.body.text,
            readable=post.as_written,
            author=Identity(post.author_id, handle),
            is_ours=post.author_id == self._user_id,
            url=_link(post.id, handle),
            method=f"X API v2: post {post.id}",
            confirmation=f"author from author_id, text from {'the long form' if post.note else 'text'}",
            parent_id=post.parent_id,
            updated_at=time_from(post.created_at),
        )


def _link(post_id: str, handle: str = "") -> str:
    return f"https://x.com/{handle or 'i'}/status/{post_id}"


def _target(versions: list[str], handle: str = "") -> Target:
    return Target(
        f"x:{versions[0]}", _link(versions[-1], handle), {"post": versions[-1], "versions": versions}
    )


def _found(reply: XPost) -> Lookup:
    return Lookup(Presence.FOUND, remote_id=reply.id, url=_link(reply.id))


def _with_short_receipt(message: Outgoing) -> str:
    limitations = [f"※ {limitation}" for limitation in message.limitations]
    sources = [
        f"[{source.id}] {source.kind_label} {source.url or source.title}" for source in message.sources
    ]
    return without_live_mentions("\n".join([f"[AI] {message.text}", *limitations, *sources]))
