"""Bringing back a source that staff withdrew."""

import re
from functools import partial

from django.utils import timezone

from provenance.ingest.entries import Entry
from provenance.ingest.readers import READERS
from provenance.ingest.readers.document import Document
from provenance.ingest.readers.surroundings import Surroundings
from provenance.ingest.readers.tree import Heading, Node, Written
from provenance.ingest.store import Store
from provenance.ingest.summary import Summary
from provenance.models import Capture, Source
from provenance.passages import block_spans

_SUFFIX_OF_METHOD = {"markdown": ".md", "html": ".html", "restructuredtext": ".rst", "asciidoc": ".adoc"}


def restore(source: Source) -> None:
    """A web page is fetched again at once. Anything else returns from its last capture."""
    due_at = timezone.now() if source.is_fetched else None
    Source.objects.filter(pk=source.pk, erased_at=None).update(excluded=False, due_at=due_at)
    if source.current and not source.is_fetched:
        key, read = source.key, partial(_as_captured, source.current, source.url)
        fragment = key.partition("#")[2] if source.url else ""
        store = Store(Summary())
        # With no fingerprint, the next import reads the file itself again.
        store.add(Entry(key, source.url, source.location, key, "", 0, read, fragment, path=source.path))
        store.flush()


def _as_captured(capture: Capture, url: str) -> Document:
    nodes = _nodes_of(capture, url)
    return Document(capture.text, nodes, capture.method, capture.title, capture.author, capture.updated_at)


def _nodes_of(capture: Capture, url: str) -> list[Node]:
    """The original gives the anchors too, but cannot be read alone if it is binary or drew on other files."""
    if (suffix := _SUFFIX_OF_METHOD.get(capture.method)) and "\n\f\n" not in capture.text:
        nodes = READERS[suffix](capture.text.encode(), Surroundings(url, "utf-8")).nodes
        if Document("", nodes, "").readable == capture.readable:
            return nodes
    return _written_nodes(capture.readable)


def _written_nodes(readable: str) -> list[Node]:
    """Readable text is already written as it should stand, so only its headings need finding."""
    blocks = (readable[start:end] for start, end in block_spans(readable))
    return [
        Heading(len(found[1]), found[2])
        if (found := re.fullmatch("(#{1,6}) (.*)", block))
        else Written(block)
        for block in blocks
    ]
