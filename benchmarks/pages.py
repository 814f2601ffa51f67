"""Importing the benchmarks' made-up pages."""

import json
import tempfile
from pathlib import Path

from provenance.ingest import ingest_path
from provenance.models import Source


def import_page(*, url: str, title: str, text: str) -> Source:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "page.jsonl")
        file.write_text(json.dumps({"url": url, "title": title, "text": text}))
        ingest_path(file)
    return Source.objects.get(url=url)
