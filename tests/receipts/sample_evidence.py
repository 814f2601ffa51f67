from datetime import UTC, datetime

from provenance.kinds import Kind
from receipts.values import Evidence


def excerpt(text, id="a", **fields):
    defaults = {"title": "", "url": f"https://docs.example.com/{id}", "retrieved_at": datetime.now(UTC)}
    return Evidence(id=id, kind=Kind.OFFICIAL, excerpt=text, **(defaults | fields))
