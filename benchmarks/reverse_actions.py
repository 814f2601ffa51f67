"""How often a page on an action is sent for its reverse, and what that caution costs other questions.

    python -m benchmarks.reverse_actions FILE

A line of FILE is a page and three questions: {"lang", "title", "text", "same", "reworded", "reverse"}.
"""

import argparse
import json
import os
from collections import Counter
from pathlib import Path

import django

KINDS = ("same", "reworded", "reverse")


def measure(rows: list[dict[str, str]]) -> Counter[str]:
    from provenance.ingest import store_text
    from provenance.search.embeddings import embed_missing
    from provenance.trust import set_rule
    from receipts.inquiry import Inquiry
    from receipts.pipeline import gather

    set_rule("docs.example.com", "official")
    for number, row in enumerate(rows):
        store_text(url=f"https://docs.example.com/{number}", title=row["title"], text=row["text"])
    embed_missing()
    counts: Counter[str] = Counter()
    for row in rows:
        for kind in KINDS:
            basis = gather(Inquiry(row[kind], "product_spec"))
            sent = [each.title for each in basis.evidence[:1]]
            offered = [each.section.title for each in basis.suggestions]
            is_right = kind != "reverse" and sent == [row["title"]]
            counts[f"{kind}: sent a wrong page"] += bool(sent) and not is_right
            if kind != "reverse":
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
