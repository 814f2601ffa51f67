"""Calls to X's API as one user."""

from collections.abc import Iterator
from typing import Any

from requests_oauthlib import OAuth1

from delivery.channels.protocol import ChannelConfig, ChannelError
from delivery.channels.public import Gone, Unconfirmed
from delivery.channels.public_wire import get, parsed
from delivery.channels.x.posts import Page, User
from provenance import outbound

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


class Client:
    def __init__(self, config: ChannelConfig) -> None:
        self._api = f"{config.base_url or 'https://api.x.com'}/2"
        self._request: dict[str, Any] = {"timeout": config.timeout, **_credentials(config)}
        self._field_sets = list(_FIELD_SETS)

    def me(self) -> User:
        reply = self._checked("/users/me", get("X", f"{self._api}/users/me", **self._request))
        body = reply.json()
        return parsed(User, body.get("data") if isinstance(body, dict) else None, "the token's user")

    def posts(self, path: str, **query: Any) -> Page:
        while True:
            reply = get("X", self._api + path, params={**self._field_sets[0], **query}, **self._request)
            if reply.status != 400 or len(self._field_sets) == 1:
                return parsed(Page, self._checked(path, reply).json(), "X's reply")
            del self._field_sets[0]

    def timeline(self, path: str, *, reach: int, **query: Any) -> Iterator[Page]:
        """Raises `ChannelError` at the end if there may be more than the `reach` posts that X will list."""
        count = 0
        for _ in range(reach):
            page = self.posts(path, max_results=100, **query)
            if page.data is None and (page.errors or not page.meta or page.meta.result_count):
                raise Unconfirmed("Could not check the timeline: X's reply holds no list.")
            yield page
            count += len(page.posts)
            if count >= reach:
                break
            if not (page.meta and page.meta.next_token):
                return
            query["pagination_token"] = page.meta.next_token
        raise OutOfReach(f"Could not check the timeline: X lists only the latest {reach:,} posts.")

    def publish(self, body: dict[str, Any]) -> outbound.Reply:
        return outbound.call("POST", f"{self._api}/tweets", json=body, **self._request)

    @staticmethod
    def _checked(path: str, reply: outbound.Reply) -> outbound.Reply:
        if reply.status != 200:
            is_gone = reply.status == 404 and isinstance(reply.json(), dict)
            raise (Gone if is_gone else ChannelError)(f"X answered {path} with HTTP {reply.status}.")
        return reply


class OutOfReach(ChannelError):
    """A timeline goes on beyond what X will list."""


def _credentials(config: ChannelConfig) -> dict[str, Any]:
    options = {key: value.strip() for key, value in config.options.items()}
    missing = [key for key in OAUTH1_OPTIONS if not options.get(key)]
    if len(missing) == len(OAUTH1_OPTIONS):
        return {"headers": {"Authorization": f"Bearer {options['token']}"}}
    if missing:
        raise ChannelError(f"OAuth 1.0a also needs: {', '.join(missing)}.")
    keys = [options[key] for key in ("consumer_key", "consumer_secret", "token", "token_secret")]
    return {"auth": OAuth1(*keys)}
