"""The corpora and questions that the relevance weights are fitted on.

The model-labelled ones in questions/ add what the public sets lack: whole manuals, and a corpus of two pages.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.core.management import call_command

from provenance.models import Passage
from provenance.search.embeddings import embed_missing
from receipts.evaluation.scratch import CORPUS_URL, connected_to, load_corpus
from receipts.evaluation.sets import QuestionRow, QuestionSet, find_sets

LANGUAGES = ("en", "ja")
POSTGRES_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
DEBIAN_REFERENCE = Path("/usr/share/debian-reference")


class Labelled(NamedTuple):
    name: str
    family: str  # those that share pages or questions are left out together
    corpus: Path
    rows: list[QuestionRow]  # `pages` are file names without their endings
    is_manual: bool = False  # a page is so long that the answer must be in the part that is found


def loaded(data: Path, work: Path) -> Iterator[Labelled]:
    """Yields each while its corpus is the database. `work` keeps those, since embedding a manual is slow."""
    work.mkdir(parents=True, exist_ok=True)
    for each in _sets(data, work):
        with connected_to(work / f"{each.name}.db"):
            call_command("migrate", verbosity=0)
            if not Passage.objects.exists():
                load_corpus(each.corpus)
            embed_missing()
            yield each


def page_name(url: str) -> str:
    return url.partition("#")[0].rstrip("/").rpartition("/")[2].partition(".")[0]


def _sets(data: Path, work: Path) -> Iterator[Labelled]:
    for folder in sorted([*data.glob("qa-*"), *data.glob("support-*")]):
        for found in find_sets(folder):
            assert isinstance(found, QuestionSet)
            rows = [row.model_copy(update={"pages": list(map(page_name, row.urls))}) for row in found.rows]
            yield Labelled(folder.name, folder.name, folder / "corpus.jsonl", rows)
    japanese = work / "debian-ja"
    japanese.mkdir(exist_ok=True)
    for page in DEBIAN_REFERENCE.glob("*.ja.html"):
        (japanese / page.name).write_bytes(page.read_bytes())
    for name, corpus in (("postgres", POSTGRES_MANUAL), ("debian-ja", japanese)):
        rows = [_row(question, pages.split(), answers) for pages, answers, question in _table(f"{name}.txt")]
        yield Labelled(name, name, corpus, rows, is_manual=True)
    handbook = _table("handbook-pages.txt")
    for column, language in enumerate(LANGUAGES):
        rows = [_row(wordings[column], pages.split()) for pages, *wordings in _table("vue-guide.txt")]
        yield Labelled(f"vue-{language}", "vue", data / "vue-guide" / language, rows)
        yield _handbook(f"handbook-{language}", handbook, column, work)
        for first in range(0, len(handbook), 2):
            yield _handbook(f"two{first}-{language}", handbook[first : first + 2], column, work)


def _handbook(name: str, pages: list[list[str]], column: int, work: Path) -> Labelled:
    corpus = work / f"{name}.jsonl"
    texts = [(f"{CORPUS_URL}{page}", *texts[2 * column : 2 * column + 2]) for page, *texts in pages]
    corpus.write_text("\n".join(json.dumps({"url": u, "title": t, "text": x}) for u, t, x in texts))
    present = {page for page, *_ in pages}
    rows = [
        _row(wordings[column], [page for page in labels.split() if page in present])
        for labels, *wordings in _table("handbook.txt")
    ]
    return Labelled(name, "handbook", corpus, rows)


def _row(question: str, pages: list[str], answers: str = "") -> QuestionRow:
    listed = [each.strip() for each in answers.split(";") if each.strip()]
    return QuestionRow(question=question, answerable=bool(pages), pages=pages, answers=listed)


def _table(name: str) -> list[list[str]]:
    lines = (Path(__file__).parent / "questions" / name).read_text().splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if not line.startswith("#")]
