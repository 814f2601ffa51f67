"""Counts false conflicts: a manual does not disagree with itself, so every conflict in one is taken as false.

    python -m benchmarks.grounding_conflicts CORPUS[=QUESTIONS] [...] [--each N] [--show]

CORPUS is a folder of pages or a corpus.jsonl. Each question, and each of a sample of the headings, gets the
twelve sections that share most words with it, which is more and nearer than a receipt usually holds.
"""

import argparse
import math
import random
import statistics
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from benchmarks.grounding_drafts import evidence_of, rows_of
from provenance.ingest.readers import READERS
from provenance.ingest.readers.surroundings import Surroundings
from provenance.text.terms import terms
from receipts.checks.conflicts import find_conflicts
from receipts.statements.clauses import read, whole_sentence_spans, words_of
from receipts.statements.negation import spelled_out

LONGEST, ON_A_RECEIPT = 2400, 12


def sections(path):
    """Each is `(page, title, heading, text)`."""
    if path.is_file():
        return [(row["url"], row["title"], "", row["text"]) for row in rows_of(path)]
    pages = [page for page in sorted(path.rglob("*")) if page.suffix in (".md", ".html")]
    return [
        (f"https://docs.example.com/{page.name}", document.title, " > ".join(section.headings), section.text)
        for page in pages
        for document in [READERS[page.suffix](page.read_bytes(), Surroundings())]
        for section in document.sections
    ]


def receipts_for(questions, found):
    pieces = [
        replace(evidence_of([text[start : start + LONGEST]])[0], url=url, title=title, heading=heading)
        for url, title, heading, text in found
        for start in range(0, len(text), LONGEST)
    ]
    postings = defaultdict(dict)
    for place, piece in enumerate(pieces):
        for term, count in Counter(terms(f"{piece.title} {piece.heading} {piece.excerpt}")).items():
            postings[term][place] = count / (count + 1.2)
    for question in questions:
        scores = Counter()
        for term in dict.fromkeys(terms(question)):
            for place, share in postings[term].items():
                scores[place] += share * math.log(len(pieces) / len(postings[term]))
        yield (
            question,
            [replace(pieces[place], id=str(place)) for place, _ in scores.most_common(ON_A_RECEIPT)],
        )


def measure(name, receipts, show):
    stopped, seconds = 0, []
    for question, evidence in receipts:
        for cached in (read, whole_sentence_spans, words_of, spelled_out):
            cached.cache_clear()
        started = time.process_time()
        conflicts = find_conflicts(question, evidence)
        seconds.append(time.process_time() - started)
        stopped += bool(conflicts)
        for conflict in conflicts[:1] if show else ():
            print(f"  {question[:100]!r}\n    {conflict.first_claim}\n    {conflict.second_claim}")
    median, mean = (1000 * average(seconds) for average in (statistics.median, statistics.mean))
    print(
        f"{name:32} {stopped:3} of {len(seconds):4} stopped; CPU median {median:.1f} ms, mean {mean:.1f} ms"
    )


def prepared(corpus, each):
    path, _, asked = corpus.partition("=")
    found = sections(Path(path))
    headings = sorted(
        {(heading or title).rpartition(" > ")[2].lstrip("0123456789. ") for _, title, heading, _ in found}
    )
    questions = [row["question"] for row in rows_of(Path(asked))] if asked else []
    return list(receipts_for(questions + random.Random(1).sample(headings, min(each, len(headings))), found))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--each", type=int, default=150, help="headings asked of each corpus")
    parser.add_argument("--show", action="store_true", help="print the conflicts")
    options = parser.parse_args()
    for corpus in options.corpora:
        measure(corpus.partition("=")[0][-32:], prepared(corpus, options.each), options.show)


if __name__ == "__main__":
    main()
