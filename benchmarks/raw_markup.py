"""The share of passages that still hold raw markup outside their code, for each folder of documentation.

python -m benchmarks.raw_markup FOLDER… [--show N]
"""

import argparse
import os
import random
import re
import tempfile
import time
from pathlib import Path

import django

RAW = re.compile(
    r"\{\{|\{%|\{[*!#]|\{ ?[#.:]\w|\{[\w:-]+\}\x00|-8<-|^\s*(?::::|///|!!!|\?\?\?|===|<<<|\.\. )"
    r"|:[a-z:]+:\x00|\x00__?(?!\w)"
    r"|</[A-Za-z]\w*>|<[A-Za-z]\w* [\w-]+=|&(?:[a-z]+|#\d+);|\*\*\w|\]\[|\]\((?!https?:|mailto:)"
    r"|\|\w+\||\w::\S*\[|\[\[|\[![A-Z]|:(?:material|octicons)-|^\s*(?:import \w+ from|export const) |`",
    re.M,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", type=int, default=0, help="how many of the hits to print")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", COUNTERFOIL_DATA_DIR=data)
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        print("| Folder | Pages | Failed | Parts left out | Passages | With raw markup | CPU |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for number, folder in enumerate(options.folders):
            measure(folder, f"https://docs{number}.example.com/", options.show)


def measure(folder: Path, base_url: str, show: int) -> None:
    from provenance.ingest import ingest_path
    from provenance.models import Passage
    from provenance.text.sentences import FENCED_CODE, INLINE_CODE

    started = time.process_time()
    summary = ingest_path(folder, base_url=base_url)
    seconds = time.process_time() - started
    passages = Passage.objects.filter(source__url__startswith=base_url)
    hits = []
    for path, heading, text in passages.values_list("source__path", "heading", "text"):
        prose = INLINE_CODE.sub("\x00", FENCED_CODE.sub("", f"{heading}\n{text}"))
        if found := RAW.search(prose):
            hits.append(f"{path}: {prose[max(0, found.start() - 50) : found.end() + 70]!r}")
    count = passages.count()
    cells = [
        folder,
        summary.stored,
        summary.failed,
        len(summary.omissions),
        count,
        f"{len(hits) / max(count, 1):.2%}",
        f"{seconds:.0f} s",
    ]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    for listed in (hits, summary.failures, summary.omissions):
        for each in random.Random(0).sample(listed, min(show, len(listed))):
            print("   ", each)


if __name__ == "__main__":
    main()
