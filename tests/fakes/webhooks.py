"""A webhook as a fake service would send it. The test decides when, how often and in what order."""

from dataclasses import dataclass
from urllib.parse import urlencode

from delivery.channels.chat import Webhook


@dataclass
class Call:
    query: dict
    headers: dict
    body: bytes
    content_type: str = "application/json"

    @property
    def webhook(self):
        return Webhook(self.query, self.headers, self.body)

    def deliver(self, client, account):
        url = f"/hooks/{account}/?{urlencode(self.query)}"
        return client.post(url, self.body, content_type=self.content_type, headers=self.headers)
