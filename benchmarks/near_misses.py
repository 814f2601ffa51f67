"""How often a page on an action is sent for its reverse or for another thing, and what caution costs.

    python -m benchmarks.near_misses FILE

A line of FILE is a page, as "lang", "title" and "text", with a question under each of the names below.
"""

import argparse
import json
import os
from collections import Counter
from pathlib import Path

import django

ANSWERED = ("same", "reworded", "renamed")  # in the page's words, with another verb, with another noun
NEAR_MISSES = ("reverse", "other")


def measure(rows: list[dict[str, str]]) -> Counter[str]:
    from benchmarks.pages import import_page
    from provenance.search.embeddings import embed_missing
    from provenance.trust import set_rule
    from receipts.inquiry import Inquiry
    from receipts.pipeline import gather

    set_rule("docs.example.com", "official")
    for number, row in enumerate(rows):
        import_page(url=f"https://docs.example.com/{number}", title=row["title"], text=row["text"])
    embed_missing()
    counts: Counter[str] = Counter()
    for row in rows:
        for kind in (*ANSWERED, *NEAR_MISSES):
            basis = gather(Inquiry(row[kind], "product_spec"))
            sent = [each.title for each in basis.evidence[:1]]
            offered = [each.section.title for each in basis.suggestions]
            is_right = kind in ANSWERED and sent == [row["title"]]
            counts[f"{kind}: sent a wrong page"] += bool(sent) and not is_right
            if kind in ANSWERED:
                counts[f"{kind}: sent its page"] += is_right
                counts[f"{kind}: sent or offered its page"] += row["title"] in sent + offered
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from receipts.evaluation.scratch import scratch_database

    rows = [json.loads(line) for line in options.file.read_text("utf-8").splitlines()]
    for language in dict.fromkeys(row["lang"] for row in rows):
        own = [row for row in rows if row["lang"] == language]
        with scratch_database():
            for name, count in measure(own).items():
                print(f"{language}  {count:>3} of {len(own)}  {name}")


if __name__ == "__main__":
    main()
