"""Calls to X's API as one user."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from authlib.common.security import is_secure_transport

from delivery.channels.protocol import ChannelConfig, ChannelError, Outcome
from delivery.channels.public import Unconfirmed
from delivery.channels.service import Service, ServiceError, fields_of, parsed
from delivery.channels.x.posts import PostPage, User
from provenance.outbound import Reply

OUT_OF_CREDIT, CREDIT_PAUSE = 402, 3600
OAUTH1_OPTIONS = ("consumer_key", "consumer_secret", "token_secret")
# X's guides and its OpenAPI file use different names. The second set is tried if the first is refused.
_FIELD_SETS = (
    {
        "tweet.fields": "author_id,conversation_id,created_at,display_text_range,edit_history_tweet_ids,"
        "entities,in_reply_to_user_id,note_tweet,referenced_tweets",
        "expansions": "author_id",
    },
    {
        "post.fields": "conversation_id,created_at,display_text_range,entities,note_post",
        "expansions": "author_id,edit_history_post_ids,in_reply_to_user_id,referenced_posts",
    },
)


class XApi(Service):
    name, site, prefix = "X", "https://api.x.com", "/2"
    refusals = (400, 401, 403, 404)
    cause_fields = ("title", "detail")
    reset_header = "x-rate-limit-reset"

    def __init__(self, config: ChannelConfig) -> None:
        super().__init__(config)
        self._field_sets = list(_FIELD_SETS)
        missing = [key for key in OAUTH1_OPTIONS if not self.options.get(key)]
        self.uses_oauth1 = len(missing) < len(OAUTH1_OPTIONS)
        if self.uses_oauth1 and missing:
            raise ChannelError(f"OAuth 1.0a also needs: {', '.join(missing)}.")
        if self.uses_oauth1 and not is_secure_transport(self.base_url):
            raise ChannelError("OAuth 1.0a needs a base URL that starts with https://.")

    def credentials(self) -> dict[str, Any]:
        if not self.uses_oauth1:
            return {"headers": {"Authorization": f"Bearer {self.options['token']}"}}
        from authlib.integrations.requests_client import OAuth1Auth  # slow to load, and few installs need it

        key, secret, token_secret = (self.options[name] for name in OAUTH1_OPTIONS)
        return {"auth": OAuth1Auth(key, secret, self.options["token"], token_secret)}

    def outcome(self, reply: Reply) -> Outcome:
        if reply.status == 403 and "duplicate" in reply.text.lower():
            return Outcome.UNKNOWN  # an earlier call may have posted it
        return Outcome.NOT_NOW if reply.status == OUT_OF_CREDIT else super().outcome(reply)

    def pause(self, reply: Reply) -> float:
        return CREDIT_PAUSE if reply.status == OUT_OF_CREDIT else super().pause(reply)

    def me(self) -> User:
        return parsed(User, fields_of(self.get("/users/me")).get("data"), "the token's user")

    def posts(self, path: str, **query: Any) -> PostPage:
        while True:
            try:
                return self.get_parsed(PostPage, path, "X's reply", **self._field_sets[0], **query)
            except ServiceError as error:
                if error.status != 400 or len(self._field_sets) == 1:
                    raise
            del self._field_sets[0]

    def timeline(self, path: str, *, reach: int, **query: Any) -> Iterator[PostPage]:
        """Raises `ChannelError` at the end if there may be more than the `reach` posts that X will list."""
        count = 0
        for page in self.pages(partial(self.posts, path, max_results=100, **query)):
            if page.data is None and (page.errors or not page.meta or page.meta.result_count):
                raise Unconfirmed("Could not check the timeline: X's reply holds no list.")
            yield page
            count += len(page.posts)
            if count >= reach:
                raise OutOfReach(f"Could not check the timeline: X lists only the latest {reach:,} posts.")


class OutOfReach(ChannelError):
    """A timeline goes on beyond what X will list."""
