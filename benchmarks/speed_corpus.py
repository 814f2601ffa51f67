"""Passages and questions cut from the manuals in Debian's linux-doc, python3.11-doc and postgresql-doc-15."""

import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import lxml.html

MANUALS = ("linux-doc", "python3.11-doc", "postgresql-doc-15")
_SHORTEST, _LONGEST = 120, 1000
_HEADINGS = ("h1", "h2", "h3", "h4")


def write_corpus(docs: Path, folder: Path, sizes: list[int], questions: int) -> None:
    """Writes `SIZE.jsonl` for each size, a passage a row, and questions that all of them can answer."""
    chance = random.Random(0)
    pages = [page for manual in MANUALS for page in sorted((docs / manual / "html").rglob("*.html"))]
    chance.shuffle(pages)
    rows = list(islice((row for page in pages for row in _passages(page, docs)), max(sizes)))
    if len(rows) < max(sizes):
        raise SystemExit(f"Only {len(rows)} passages under {docs}. Install {', '.join(MANUALS)}.")
    for size in sizes:
        (folder / f"{size}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows[:size]))
    asked = []
    for number, row in enumerate(chance.sample(rows[: min(sizes)], questions)):
        words = row["text"].split()
        start = chance.randrange(max(1, len(words) - 10))
        topic = row["title"] if number % 2 else " ".join(words[start : start + 10])
        asked.append(f"What about {topic}?")
    (folder / "questions.json").write_text(json.dumps(asked))


def _passages(page: Path, docs: Path) -> Iterator[dict[str, str]]:
    title, text, number = page.stem, "", 0
    for element in lxml.html.parse(page, lxml.html.HTMLParser(encoding="utf-8")).iter("p", *_HEADINGS):
        words = " ".join(element.text_content().replace("¶", "").split())
        if element.tag in _HEADINGS:
            title, text = words[:200] or title, ""
        elif len(text := f"{text} {words}".strip()) >= _SHORTEST:
            if len(text) <= _LONGEST:
                number += 1
                url = f"https://docs.example.com/{page.relative_to(docs).as_posix()}/{number}"
                yield {"url": url, "title": title, "text": text}
            text = ""
