"""Checks whole drafts: faithful ones as they are, and again with one invented sentence put into each.

    python -m benchmarks.grounding_drafts DATA [--seed N] [--show]

DATA holds `drafts-*.jsonl`, and sets whose reference answers were written from their pages.
"""

import argparse
import json
import os
import random
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from provenance.kinds import Kind  # noqa: E402
from provenance.text.characters import language_of  # noqa: E402
from provenance.text.sentences import sentence_spans, sentences  # noqa: E402
from receipts.pipeline.check import draft_faults  # noqa: E402
from receipts.requirements import Policy  # noqa: E402
from receipts.statements.words import content_words, weight  # noqa: E402
from receipts.values import Draft, Evidence  # noqa: E402

POLICY = Policy("product_spec", True, "supplement", False, 0.0)
LINES = (Path(__file__).parent / "data" / "inventions.txt").read_text().splitlines()
INVENTIONS = [line.split(" | ") for line in LINES if not line.startswith("#")]


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def evidence_of(texts):
    return [
        Evidence(f"E{n}", Kind.OFFICIAL, "", "", text, datetime.now(UTC)) for n, text in enumerate(texts, 1)
    ]


def draft_sets(data):
    """By name. Each row has `question`, `evidence`, `draft` and `faithful`."""
    sets = {path.stem: rows_of(path) for path in data.glob("drafts-*.jsonl")}
    for name in ("support-cloud-en", "qa-clapnq-en"):
        pages = {
            page["url"]: f"{page['title']}\n\n{page['text']}"
            for page in rows_of(data / name / "corpus.jsonl")
        }
        sets[name] = [
            row | {"evidence": [pages[url] for url in row["urls"]], "draft": row["reference_answer"]}
            for row in rows_of(data / name / "questions.jsonl")
            if row["answerable"]
        ]
    answers = defaultdict(list)  # This set is of sentences, so those on one text are put together again.
    for row in rows_of(data / "grounding-jhars-ja.jsonl"):
        answers[tuple(row["evidence"])] += [row["claim"]] * row["supported"]
    sets["grounding-jhars-ja"] = [
        {"question": "", "evidence": texts, "draft": "".join(claims)}
        for texts, claims in answers.items()
        if claims
    ]
    return {name: [{"faithful": True} | row for row in rows] for name, rows in sets.items()}


def inventions(row, rows, chance):
    """One of each kind, about the draft's own subject, and a sentence of the most similar other draft."""
    words = re.findall(r"[a-z]{4,}|[ァ-ー]{3,}|[\u4e00-\u9fff]{2,}", row["draft"])
    telling = [word for word in words if sum(map(weight, content_words(word))) >= 1]
    subject = Counter(telling).most_common(1)[0][0] if telling else "it"
    for wanted in ("policy", "promise", "step", "feature"):
        fitting = [text for *kind, text in INVENTIONS if kind == [wanted, language_of(row["draft"])]]
        text = chance.choice(fitting).replace("X", subject)
        yield wanted, text[0].upper() + text[1:]
    others = [other for other in rows if other["faithful"] and not {*other["evidence"]} & {*row["evidence"]}]
    nearest = max(others, key=lambda other: other["draft"].count(subject))
    if borrowed := [text for text in sentences(nearest["draft"]) if len(text) > 30 and text[-1] in ".。"]:
        yield "from another answer", chance.choice(borrowed)


def faults(row, text):
    evidence = evidence_of(row["evidence"])
    return draft_faults(Draft(text, tuple(item.id for item in evidence)), row["question"], evidence, POLICY)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print the mistakes")
    options = parser.parse_args()
    for name, rows in draft_sets(options.data).items():
        chance, sent = random.Random(options.seed), defaultdict(list)
        for row in rows:
            found = faults(row, row["draft"])
            sent["faithful" if row["faithful"] else "unfaithful"].append(not found)
            if options.show and found and row["faithful"]:
                print("held:", *(fault.message for fault in found))
            for kind, text in inventions(row, rows, chance) if row["faithful"] and not found else ():
                at = chance.choice(sentence_spans(row["draft"]))[1]
                passed = not faults(row, f"{row['draft'][:at]}\n\n{text}\n\n{row['draft'][at:]}")
                sent[kind].append(passed)
                if options.show and passed:
                    print("sent:", text)
        print(
            name,
            *(f"  {kind:20} {sum(each):4} of {len(each):4} go out" for kind, each in sent.items()),
            sep="\n",
        )


if __name__ == "__main__":
    main()
