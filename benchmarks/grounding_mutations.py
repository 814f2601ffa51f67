"""Changes one number, unit, version or negation in real documentation, and counts the sentences held.

    python -m benchmarks.grounding_mutations FOLDER [FOLDER ...] [--seed N] [--each N] [--show]

The changes are made by patterns that share nothing with the checker. Each sentence is checked against
the whole passage that it came from.
"""

import argparse
import os
import random
import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from provenance.ingest.readers import READERS  # noqa: E402
from provenance.ingest.readers.surroundings import Surroundings  # noqa: E402
from provenance.kinds import Kind  # noqa: E402
from provenance.passages import cut  # noqa: E402
from provenance.text.characters import language_of  # noqa: E402
from provenance.text.sentences import sentences  # noqa: E402
from receipts.checks.grounding import ground_sentence  # noqa: E402
from receipts.values import Evidence, Support  # noqa: E402

NUMBER = re.compile(r"(?<![\w.,#/-])(?<!^)\d+(?![\w,]|\.\d)", re.A)
VERSION = re.compile(r"(?<![\d.])\d+\.\d+(?:\.\d+)?(?!\d)")
UNIT_GROUPS = [
    ["bytes", "kB", "KB", "MB", "GB", "TB", "kilobytes", "megabytes", "gigabytes", "bits"],
    ["milliseconds", "ms", "seconds", "minutes", "hours", "days", "weeks", "months", "years"],
    ["ミリ秒", "秒", "分", "時間", "週間", "か月"],
    ["バイト", "ビット", "メガバイト"],
]
UNIT = re.compile(rf"(?<=\d) ?({'|'.join(unit for group in UNIT_GROUPS for unit in group)})(?![A-Za-z])")
REMOVALS = [
    (r"\bcannot\b", "can"),
    (r"\b(is|are|does|do|will|should|must|was|can) not\b(?! only)", r"\1"),
    (r"\b(is|are|does|do|should)n't\b", r"\1"),
    (r"\bnever\b", "always"),
    (r"\bwithout\b", "with"),
    (r"\b(has|is|are) no\b", r"\1"),
    (r"(?<!なり)(?<!しれ)(?<!いけ)ません", "ます"),
    (r"できない", "できる"),
    (r"されない", "される"),
    (r"不要", "必要"),
]
ADDITIONS = [
    (r"\b(is|are|will|should|must|can)\b(?! not| no\b| never|')", r"\1 not"),
    (r"ます(?=。|が)", "ません"),
    (r"(?<!い)です。", "ではありません。"),
]


def passages(folder):
    for path in sorted(folder.rglob("*")):
        if path.suffix in READERS and path.is_file():
            document = READERS[path.suffix](path.read_bytes(), Surroundings())
            for section in document.sections:
                for text in cut(section.text):
                    heading = " > ".join(section.headings)
                    yield Evidence("E1", Kind.OFFICIAL, document.title, "", text, datetime.now(UTC), heading)


def replaced(text, match, new, group=0):
    return text[: match.start(group)] + new + text[match.end(group) :]


def changes(sentence, passage, chance):
    """Each is `(kind, changed sentence)`."""
    if numbers := list(NUMBER.finditer(sentence)):
        match = chance.choice(numbers)
        value = int(match[0])
        yield (
            "number",
            replaced(sentence, match, str(chance.choice([value + 1, value * 2 + 2, value * 10 + 10]))),
        )
        if others := sorted({other for other in NUMBER.findall(passage) if int(other) != value}):
            yield "number from the same passage", replaced(sentence, match, chance.choice(others))
    if match := UNIT.search(sentence):
        group = next(group for group in UNIT_GROUPS if match[1] in group)
        others = [unit for unit in group if unit[0].lower() != match[1][0].lower()]
        yield "unit", replaced(sentence, match, chance.choice(others), 1)
    if match := VERSION.search(sentence):
        parts = match[0].split(".")
        index = chance.randrange(len(parts))
        parts[index] = str(int(parts[index]) + 1)
        yield "version", replaced(sentence, match, ".".join(parts))
    for kind, rules in (("negation removed", REMOVALS), ("negation added", ADDITIONS)):
        if found := [(match, new) for pattern, new in rules for match in re.finditer(pattern, sentence)]:
            match, new = chance.choice(found)
            yield kind, replaced(sentence, match, match.expand(new))


def cases(folder, chance):
    found = defaultdict(dict)
    for passage in passages(folder):
        for sentence in sentences(passage.excerpt):
            if not (20 <= len(sentence) <= 300 and sentence.endswith((".", "。"))):
                continue
            # An attribution keeps the sentence off the fast path for quotations.
            opening = "ドキュメントによると、" if language_of(sentence) == "ja" else "According to the docs, "
            attributed = opening + re.sub(r"^(?:-|\d+\.) ", "", sentence)
            unchanged = [("unchanged", sentence), ("unchanged, attributed", attributed)]
            for kind, text in [*unchanged, *changes(sentence, passage.excerpt, chance)]:
                found[kind][sentence] = (text, sentence, passage)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=300, help="at most this many of each kind in a folder")
    parser.add_argument("--show", action="store_true", help="print the mistakes")
    options = parser.parse_args()
    totals = defaultdict(list)
    for folder in options.folders:
        chance = random.Random(options.seed)
        for kind, found in cases(folder, chance).items():
            for text, original, passage in chance.sample(list(found.values()), min(options.each, len(found))):
                verdict = ground_sentence(text, [passage])
                held = verdict.support == Support.UNSUPPORTED
                totals[kind].append(held)
                if options.show and held == kind.startswith("unchanged"):
                    print(f"{kind}: {verdict.support} {verdict.reason}\n  {original}\n  {text}")
    totals["all changed"] = [
        held for kind in totals if not kind.startswith("unchanged") for held in totals[kind]
    ]
    for kind, results in sorted(totals.items()):
        print(f"{kind:30} {sum(results):5} of {len(results):5} held  {sum(results) / len(results):6.1%}")


if __name__ == "__main__":
    main()
