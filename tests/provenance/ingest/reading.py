"""Importing files that a test writes, and looking at what was stored."""

import io
import zipfile

from provenance.models import Passage
from tests.importing import ingest


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def sections():
    """Each passage's heading and text, in order."""
    passages = Passage.objects.order_by("source__key", "position")
    assert all(each.text == each.capture.readable[each.start : each.end] for each in passages)
    return [(each.heading, each.text) for each in passages]


def read_one(folder, name, content, **options):
    summary = ingest(write(folder, {name: content}) / name, **options)
    assert summary.failures == []
    return sections()
