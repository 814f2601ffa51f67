"""Turns and evidence as a model reads them. The caller masks them first."""

from provenance.kinds import Kind
from receipts.values import Evidence, Turn, Use

USES = {
    Use.ASKER: "the asker's words: they say what is asked",
    Use.ARTICLE: "the article under discussion: it says what is asked",
    Use.OTHER_PERSON: "another person's words: they say what is asked",
    Use.OUR_REPLY: "our own published reply: it says what we asked, and is never evidence",
}


def turn_data(turn: Turn) -> dict[str, str]:
    return {"use": USES[turn.use], "text": turn.text}


def evidence_data(item: Evidence) -> dict[str, str]:
    where = {
        "title": item.title,
        "url": item.url,
        "section": item.heading,
        "product": item.product,
        "version": item.version,
    }
    return (
        {"id": item.id, "kind": Kind(item.kind).value}
        | {name: value for name, value in where.items() if value}
        | {"excerpt": item.excerpt}
    )
