"""Taking out the sentences that hold a value which could not be resolved."""

import re

from provenance.ingest.readers.context import GAP, ReadingContext
from provenance.ingest.readers.tree import (
    Callout,
    CodeBlock,
    Heading,
    Items,
    Labelled,
    Node,
    Paragraph,
    Table,
)
from provenance.text.sentences import sentence_spans


def close_gaps(nodes: list[Node], context: ReadingContext) -> None:
    def markup(gap: re.Match[str]) -> str:
        return "".join(context.gaps[int(gap[1]) :][:1])

    def reported(gap: re.Match[str]) -> str:
        context.report(markup(gap))
        return "…"

    def whole_sentences(text: str) -> str:
        if GAP.search(text):
            for start, end in reversed(sentence_spans(text)):
                if GAP.subn(reported, text[start:end])[1]:
                    text = text[:start] + text[end:].lstrip()
        return text.strip()

    for node in nodes:
        match node:
            case Paragraph():
                node.text = whole_sentences(node.text)
            case Heading():
                node.text = GAP.sub(reported, node.text)
            case CodeBlock():  # in code, the markup is put back as it was written
                node.text = GAP.sub(markup, node.text)
            case Table():
                node.header = [GAP.sub(reported, cell) for cell in node.header]
                node.rows = [[whole_sentences(cell) or (cell and "…") for cell in row] for row in node.rows]
            case Items():
                for item in node.items:
                    close_gaps(item, context)
            case Callout() | Labelled():
                node.label = GAP.sub(reported, node.label)
                close_gaps(node.nodes, context)
