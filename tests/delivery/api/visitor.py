"""A visitor who uses nothing but the HTTP API."""

from django.test import Client

from provenance.ingest import store_text
from provenance.jobs import drain
from provenance.kinds import Kind

GROUPS = "How many members can a group hold?"
EXPORTS = "When do export archives expire?"
PIZZA = "Which pizza topping is best?"


def publish(name, text, kind=Kind.OFFICIAL):
    url = f"https://{'docs' if kind == Kind.OFFICIAL else kind}.example.com/{name}"
    return store_text(url=url, title=name.title(), text=text, kind=kind)


def publish_docs():
    publish("groups", "Groups gather people. A group holds up to 200 members.")
    publish("exports", "Export archives expire after 7 days.")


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
