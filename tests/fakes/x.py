"""X's API v2, with its quirks: rewritten text, two sets of field names, errors inside a 200, ids per edit."""

import itertools
import re
import time
import unicodedata
from urllib.parse import urlencode
from xml.sax.saxutils import escape

from oauthlib.oauth1 import RequestValidator, SignatureOnlyEndpoint

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response

US, ASKER, BYSTANDER = "11", "22", "33"
HANDLES = {US: "example_bot", ASKER: "aoi", BYSTANDER: "ren"}
TOKEN = "x-token"
OAUTH1 = {"consumer_key": "key", "consumer_secret": "secret", "token": "access", "token_secret": "hush"}
LINK = re.compile(r"https?://[!-~]*[\w/]|\b\w+\.(?:com|md|py)\b", re.ASCII)


def problem(status, detail, **headers):
    return Response({"title": "Error", "detail": detail, "type": "about:blank"}, status, headers)


class KnownKeys(RequestValidator):
    enforce_ssl = False
    check_client_key = check_nonce = validate_timestamp_and_nonce = lambda *arguments, **keywords: True

    def validate_client_key(self, key, request):
        return key == OAUTH1["consumer_key"]

    def get_client_secret(self, key, request):
        return OAUTH1["consumer_secret"]

    def get_access_token_secret(self, key, token, request):
        return OAUTH1["token_secret"]

    dummy_client = "nobody"


class FakeX(Faults, FakeServer):
    def __init__(self):
        super().__init__()
        self.users = {TOKEN: US}
        self.posts = {}
        self.noun = "tweet"  # "post" for the OpenAPI file's names, which then are the only ones accepted
        self.missing_is_404 = False
        self.page_size = 100
        self._ids = itertools.count(995)  # passes 999, where ids stop sorting as text

    def add_post(self, text="@example_bot How many members can a group hold?", author=ASKER, parent=None):
        post_id = str(next(self._ids))
        post = {"id": post_id, "author_id": author, "edit_history_tweet_ids": [post_id]}
        prefix = ""
        if parent:
            post["referenced_tweets"] = [{"type": "replied_to", "id": parent}]
            prefix = f"@{HANDLES[self.posts[parent]['author_id']]} "
        links = []

        def shorten(found):
            original = found[0] if "://" in found[0] else f"http://{found[0]}"
            links.append({"url": f"https://t.co/{post_id}x{len(links)}", "expanded_url": original})
            return links[-1]["url"]

        text = prefix + escape(LINK.sub(shorten, unicodedata.normalize("NFC", text).strip()))
        post |= {"text": text, "entities": {"urls": links}, "display_text_range": [len(prefix), len(text)]}
        if len(text) > 280:
            post |= {"note_tweet": {"text": text, "entities": post.pop("entities")}, "text": text[:279] + "…"}
        self.posts[post_id] = post
        return post_id

    def edit(self, post_id, text):
        new_id = self.add_post(text, self.posts[post_id]["author_id"])
        history = self.posts[new_id]["edit_history_tweet_ids"] = self.posts[post_id]["edit_history_tweet_ids"]
        history.append(new_id)
        return new_id

    def our_replies(self, post_id):
        parent = [{"type": "replied_to", "id": post_id}]
        posts = list(self.posts.values())
        return [post for post in posts if post["author_id"] == US and post.get("referenced_tweets") == parent]

    def rate_limited(self):
        return problem(429, "Too Many Requests", **{"x-rate-limit-reset": int(time.time()) + 30})

    def refused(self):
        return problem(403, "Reply not allowed: you have not been mentioned or otherwise engaged.")

    def respond(self, request):
        user = self._user(request)
        if not user:
            return problem(401, "Unauthorized")
        if request.method == "POST":
            return self._publish(request, user)
        if self.reads_fail:
            return self.OUTAGE
        if request.path == "/2/users/me":
            return Response({"data": {"id": user, "username": HANDLES[user]}})
        if f"{self.noun}.fields" not in request.query and set(request.query) != {"ids"}:
            return problem(400, "One or more parameters to your request was invalid.")
        if timeline := re.fullmatch(r"/2/users/(\d+)/(tweets|mentions)", request.path):
            return self._timeline(timeline[1], timeline[2], request.query)
        ids = request.query.get("ids", request.path.removeprefix("/2/tweets/")).split(",")
        body = self._listed([self.posts[each] for each in ids if each in self.posts])
        if missing := [each for each in ids if each not in self.posts]:
            kind = "https://api.twitter.com/2/problems/resource-not-found"
            body["errors"] = [
                {"resource_id": each, "resource_type": "tweet", "type": kind} for each in missing
            ]
        if "ids" not in request.query and missing and self.missing_is_404:
            return problem(404, "Not Found")
        if "ids" not in request.query and not missing:
            body["data"] = body["data"][0]
        return Response(body)

    def _user(self, request):
        header = request.headers.get("Authorization", "")
        if not header.startswith("OAuth "):
            return self.users.get(header.removeprefix("Bearer "))
        url = f"{self.url}{request.path}?{urlencode(request.query)}"
        endpoint = SignatureOnlyEndpoint(KnownKeys())
        return (
            US if endpoint.validate_request(url, request.method, None, {"Authorization": header})[0] else None
        )

    def _publish(self, request, user):
        text, parent = request.json["text"], request.json["reply"]["in_reply_to_tweet_id"]
        if parent not in self.posts:
            return problem(403, "You attempted to reply to a Tweet that is deleted or not visible to you.")

        def store():
            post_id = self.add_post(text, user, parent)
            return Response({"data": {"id": post_id, "text": self.posts[post_id]["text"]}}, 201)

        return self.take_post(request, store)

    def _timeline(self, user, kind, query):
        def belongs(post):
            return post["author_id"] == user if kind == "tweets" else f"@{HANDLES[user]}" in post["text"]

        after, before = int(query.get("since_id", 0)), int(query.get("pagination_token", 10**19))
        posts = [post for post in list(self.posts.values())[::-1] if after < int(post["id"]) < before]
        posts = list(filter(belongs, posts))
        page = posts[: min(int(query["max_results"]), self.page_size)]
        meta = {"result_count": len(page)} | ({"next_token": page[-1]["id"]} if page != posts else {})
        return Response({**self._listed(page), "meta": meta})

    def _listed(self, posts):
        if not posts:
            return {}
        data = [{key.replace("tweet", self.noun): value for key, value in post.items()} for post in posts]
        return {"data": data, "includes": {"users": [{"id": i, "username": n} for i, n in HANDLES.items()]}}
