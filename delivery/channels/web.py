from datetime import datetime

from delivery.channels.protocol import (
    ChannelConfig,
    Identity,
    Lookup,
    Outcome,
    Outgoing,
    Post,
    Presence,
    Sent,
    Traits,
)


class WebChannel:
    """The chat page and the widget. They read our own database, so the ledger's insert is the post."""

    traits = Traits(local=True)

    def __init__(self, config: ChannelConfig) -> None:
        self.config = config

    def identify(self) -> Identity:
        return Identity("web")

    def compose(self, message: Outgoing) -> Post:
        return Post(message.key, message.address, message.text)

    def send(self, post: Post) -> Sent:
        return Sent(Outcome.ACCEPTED, remote_id=post.key)

    def find(self, post: Post, *, remote_id: str, since: datetime) -> Lookup:
        return Lookup(Presence.FOUND, remote_id=post.key)
