"""The questions that the relevance weights are fitted on.

The public sets are mostly Wikipedia. The model-labelled ones in questions/ add what Counterfoil is for:
support questions on product documentation, down to a corpus of two pages.
"""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from provenance.models import Source
from provenance.search.index import remove_passages
from receipts.evaluation.scratch import CORPUS_URL, load_corpus, scratch_database
from receipts.evaluation.sets import QuestionRow, QuestionSet, find_sets, page_of

LANGUAGES = ("en", "ja")


def corpora(data: Path, *, across_languages: bool = False) -> Iterator[tuple[str, list[QuestionRow]]]:
    """Yields each set's name and questions while its corpus is the only one in the database."""
    with scratch_database(), tempfile.TemporaryDirectory() as folder:
        for labelled in find_sets(data):
            if isinstance(labelled, QuestionSet):
                _replace_corpus(labelled.corpus)
                yield labelled.name, labelled.rows
        for column, language in enumerate(LANGUAGES):
            _replace_corpus(data / "vue-guide" / language)
            yield f"vue-{language}", _questions("vue-guide.txt", column)
            if across_languages and language == "en":
                yield "vue-across", _questions("vue-guide.txt", 1)
            pages = _table("handbook-pages.txt")
            questions = _questions("handbook.txt", column, pages=pages, folder=folder)
            yield f"handbook-{language}", questions
            if across_languages:
                yield "handbook-across", _questions("handbook.txt", 1 - column)
            for first in range(0, len(pages), 2):
                two = pages[first : first + 2]
                yield f"two-pages-{language}", _questions("handbook.txt", column, pages=two, folder=folder)


def _replace_corpus(path: Path) -> None:
    remove_passages(Source.objects.values_list("pk", flat=True))
    Source.objects.update(withdrawn_at="2000-01-01T00:00Z")
    load_corpus(path)


def _table(name: str) -> list[list[str]]:
    lines = (Path(__file__).parent / "questions" / name).read_text().splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if not line.startswith("#")]


def _questions(
    name: str, column: int, pages: list[list[str]] | None = None, folder: str = ""
) -> list[QuestionRow]:
    if pages:
        corpus = Path(folder, "corpus.jsonl")
        rows = [(f"{CORPUS_URL}{page}.md", *texts[2 * column : 2 * column + 2]) for page, *texts in pages]
        corpus.write_text("\n".join(json.dumps({"url": u, "title": t, "text": x}) for u, t, x in rows))
        _replace_corpus(corpus)
    live = list(Source.objects.filter(withdrawn_at=None).values_list("url", flat=True))
    questions = []
    for labels, *wordings in _table(name):
        urls = [page_of(url) for url in live if Path(url).stem in labels.split()]
        questions.append(QuestionRow(question=wordings[column], answerable=bool(urls), urls=urls))
    return questions
