"""A message and its receipt as text, for channels that have nothing richer."""

from delivery.channels.protocol import Outgoing


def with_receipt(message: Outgoing) -> str:
    heading = f"[{message.label}]" if message.label else ""
    limitations = "\n".join(f"※ {limitation}" for limitation in message.limitations)
    sources = "\n".join(
        f"[{source.id}] {source.kind_label}: {source.title} {source.url}".rstrip()
        for source in message.sources
    )
    pages = [f"- {page.title} {page.url}" for page in message.related]
    related = "\n".join([message.related_label, *pages]) if pages else ""
    return "\n\n".join(part for part in (heading, message.text, limitations, sources, related) if part)
