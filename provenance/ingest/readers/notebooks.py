"""Jupyter notebooks: their text, their code and what it printed. No cell is run."""

import json
from typing import Any

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document
from provenance.ingest.readers.markdown import read_markdown
from provenance.ingest.readers.snippets import fenced

LONGEST_OUTPUT = 2000


def read_notebook(text: str, context: ReadingContext) -> Document:
    notebook = json.loads(text)
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    blocks: list[str] = []
    for cell in notebook["cells"]:
        tags = {tag.replace("_", "-") for tag in cell.get("metadata", {}).get("tags", ())}
        source = "".join(cell.get("source", ""))
        if "remove-cell" in tags:
            continue
        if cell["cell_type"] == "markdown" or (not blocks and source.startswith("---")):
            blocks.append(source)
        elif cell["cell_type"] == "code":
            if "remove-input" not in tags:
                blocks.append(fenced(source, language))
            if "remove-output" not in tags:
                blocks += [fenced(_printed(each)) for each in cell.get("outputs", ())]
    document = read_markdown("\n\n".join(filter(None, blocks)), context)
    document.method = "notebook"
    return document


def _printed(output: dict[str, Any]) -> str:
    """Pictures, warnings and long dumps answer no question."""
    data = output.get("data", {})
    if output.get("name") == "stderr" or any(kind.startswith("image/") for kind in data):
        return ""
    text = "".join(output.get("text") or data.get("text/plain", ""))
    return text if len(text) <= LONGEST_OUTPUT else ""
