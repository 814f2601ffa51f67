import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils.translation import gettext_lazy as _

from delivery.channels.base import PublicAdapter, Sighting, time_from
from delivery.channels.options import KEEP_DAYS, POLL_MINUTES
from delivery.channels.protocol import (
    ChannelError,
    DoesNotFit,
    Identity,
    Lookup,
    Option,
    Outgoing,
    Post,
    Presence,
    Traits,
    credential,
)
from delivery.channels.public import Gone, Mention, ParentMissing, Record, Target, Thread, Unconfirmed
from delivery.channels.public_text import with_ascii_links, with_plain_line_ends, without_live_mentions
from delivery.channels.x.api import OutOfReach, XApi
from delivery.channels.x.length import LIMIT, weighted_length
from delivery.channels.x.posts import POST_ID, PostPage, User, XPost, comparable
from provenance.outbound import Reply

MAX_PARENTS = 25
TIMELINE_REACH = 3200
MENTIONS_REACH = 800
_REFUSED_CHARACTER = re.compile("[\ufffe\ufeff\uffff]")
SHORT_LIVED_TOKEN = _(
    "An OAuth 2.0 token ends after two hours, and polling and erasure with it. Add the OAuth 1.0a keys."
)
GROWING_COST = _(
    "X charges every day for checking that each stored post still exists. Set keep_days to limit that."
)


class XChannel(PublicAdapter):
    service: XApi
    service_class = XApi
    traits = Traits(
        public=True,
        title="X",
        guide="channels/x.md",
        answer_length=200,
        options=(
            credential("token", _("Access token"), _("It must be able to read and write.")),
            Option("token_secret", _("Access token secret"), secret=True),
            Option("consumer_key", _("API key"), secret=True),
            Option("consumer_secret", _("API key secret"), secret=True),
            POLL_MINUTES,
            replace(KEEP_DAYS, default="30"),
        ),
    )

    def identify(self) -> Identity:
        self._me = self.service.me()
        return Identity(self._me.id, self._me.username)

    def warnings(self) -> list[str]:
        found = [] if self.service.uses_oauth1 else [str(SHORT_LIVED_TOKEN)]
        return found if int(self.options.get(KEEP_DAYS.name, 0)) else [*found, str(GROWING_COST)]

    def locate(self, url: str) -> Target:
        found = self.match_link(
            url,
            hosts={"x.com", "twitter.com", "mobile.x.com", "mobile.twitter.com", "m.twitter.com"},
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
            invites_reply=self._were_mentioned([each for each, _handle in chain]),
        )

    def find_any_reply(self, thread: Thread) -> Lookup:
        try:
            reply = next(self._our_replies(thread.target.address), None)
        except ChannelError as error:
            return Lookup(Presence.COULD_NOT_CHECK, str(error))
        return Lookup(Presence.FOUND, "", reply.id, _link(reply.id)) if reply else Lookup(Presence.NOT_SEEN)

    def compose(self, message: Outgoing) -> Post:
        text = _with_short_receipt(with_ascii_links(message)) if message.kind == "ai" else message.text
        text = unicodedata.normalize("NFC", with_plain_line_ends(text))
        if (length := weighted_length(text)) > LIMIT:
            raise DoesNotFit(f"The text weighs {length}, and X allows {LIMIT}.")
        if not text or _REFUSED_CHARACTER.search(text):
            raise DoesNotFit("The text is empty, or holds a character that X refuses.")
        return Post(message.key, message.address, text)

    def publish(self, post: Post) -> Reply:
        body = {"text": post.text, "reply": {"in_reply_to_tweet_id": post.address["post"]}}
        return self.service.call("POST", "/tweets", json=body)

    def posted_id(self, post: Post, answer: Mapping[str, Any]) -> object:
        return data.get("id") if isinstance(data := answer.get("data"), dict) else None

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        named: list[XPost] = []
        if link := re.search(rf"(?:^|/status(?:es)?/)({POST_ID})\b", remote_id.strip()):
            with suppress(ChannelError):  # the timeline may still show it
                named.append(self._post(link[1])[0])
        for reply in itertools.chain(named, self._our_replies(post.address)):
            if self._is_our_reply(reply, post.address):
                yield Sighting(
                    reply.id, comparable(reply.as_written) == comparable(post.text), _link(reply.id)
                )

    def mentions(self, cursor: Mapping[str, Any]) -> tuple[list[Mention], dict[str, Any]]:
        """`cursor` is `{"since_id"}`, or `{"start_time"}` until the first mention arrives."""
        found: dict[int, Mention] = {}
        pages = self.service.timeline(f"/users/{self.user_id}/mentions", reach=MENTIONS_REACH, **cursor)
        with suppress(OutOfReach):  # the older ones are lost either way
            for page in pages:
                for post in page.posts:
                    handle = page.handle_of(post)
                    found[int(post.id)] = Mention(_target(post.versions, handle), self._record(post, handle))
        return [found[key] for key in sorted(found)], {"since_id": str(max(found))} if found else dict(cursor)

    def deleted(self, ids: Sequence[str]) -> set[str]:
        # With no expansions: X bills each expanded author at twice the price of the post.
        page = self.service.get_parsed(PostPage, "/tweets", "X's reply", ids=",".join(ids))
        return {problem.resource_id for problem in page.errors if problem.means_gone} & set(ids)

    @cached_property
    def _me(self) -> User:
        return self.service.me()

    def _post(self, post_id: str) -> tuple[XPost, str]:
        page = self.service.posts(f"/tweets/{post_id}")
        if not page.posts and any(problem.means_gone for problem in page.errors):
            raise Gone(f"Post {post_id} is deleted or protected.")
        if not page.posts or post_id not in page.posts[0].versions:
            raise Unconfirmed(f"Could not check post {post_id}: X's reply does not hold it.")
        return page.posts[0], page.handle_of(page.posts[0])

    def _our_replies(self, address: Mapping[str, Any]) -> Iterator[XPost]:
        # Ids grow with time, so this needs no agreement between X's clock and ours.
        path, first_version = f"/users/{self.user_id}/tweets", address["versions"][0]
        for page in self.service.timeline(path, reach=TIMELINE_REACH, since_id=first_version):
            if not all(post.author_id for post in page.posts):
                raise Unconfirmed("Could not check the timeline: X left out the fields that were asked for.")
            yield from (post for post in page.posts if self._is_our_reply(post, address))

    def _is_our_reply(self, post: XPost, address: Mapping[str, Any]) -> bool:
        return post.author_id == self.user_id and post.parent_id in address["versions"]

    def _were_mentioned(self, chain: list[XPost]) -> bool:
        """Whether the target's author wrote our handle in this thread. One that X added does not count."""
        for post, parent in itertools.zip_longest(chain, chain[1:]):
            is_added = parent is not None and (parent.author_id == self.user_id or parent.mentions(self._me))
            if post.author_id == chain[0].author_id and post.mentions(self._me, visibly=is_added):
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
            is_ours=post.author_id == self.user_id,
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


def _with_short_receipt(message: Outgoing) -> str:
    limitations = [f"※ {limitation}" for limitation in message.limitations]
    sources = [
        f"[{source.id}] {source.kind_label} {source.url or source.title}" for source in message.sources
    ]
    return without_live_mentions("\n".join([f"[AI] {message.text}", *limitations, *sources]))
