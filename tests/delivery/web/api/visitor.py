"""A visitor who uses nothing but the HTTP API."""

import hmac

from django.test import Client

from provenance.runtime.jobs import drain

GROUPS = "How many members can a group hold?"
EXPORTS = "Can administrators export the message history?"
REFUNDS = "Is an annual plan refunded?"
PIZZA = "Which pizza topping is best?"


def sign(secret, *, id, name, expires):
    """An identity's signature, as a site makes it."""
    return hmac.new(secret.encode(), f"{id}\n{name}\n{expires}".encode(), "sha256").hexdigest()


class Visitor:
    def __init__(self, body=None, **headers):
        self.client = Client(headers=headers)
        started = self.client.post("/api/v1/conversations/", body or {}, "application/json")
        assert started.status_code == 201, started.content
        self.id, self.token = started.json()["id"], started.json()["token"]

    def call(self, method, path, body="", **headers):
        path = path if path.startswith("/") else f"/api/v1/conversations/{self.id}/{path}"
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        options = {} if method == "get" else {"data": body, "content_type": "application/json"}
        return getattr(self.client, method)(path, headers=headers, **options)

    def send(self, text, purpose="product_spec", ai_consent=True, **headers):
        body = {"text": text, "purpose": purpose, "ai_consent": ai_consent}
        return self.call("post", "messages/", body, **headers)

    def ask(self, text, **choices):
        """The last message once the question has been dealt with."""
        assert self.send(text, **choices).status_code == 201
        drain()
        return self.messages()[-1]

    def read(self, query=""):
        return self.call("get", f"messages/{query}").json()

    def messages(self, query=""):
        return self.read(query)["results"]

    @property
    def status(self):
        return self.read()["status"]
