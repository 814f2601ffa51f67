"""Times ingest and whole questions against LlamaIndex, on passages of real documentation. See docs/speed.md.

python -m benchmarks.speed --peer-python PEERS/bin/python [--postgres postgres:///postgres]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import psycopg

from benchmarks.speed_corpus import write_corpus

ROOT = Path(__file__).parent.parent
WARM_UP, QUESTIONS = 30, 300


@dataclass
class Timing:
    ingest: float
    seconds: list[float]
    rerun: float = 0
    megabytes: float = 0
    answered: float = 0


@contextmanager
def new_database(server: str | None) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        if not server:
            yield {"COUNTERFOIL_DATA_DIR": folder}
            return
        name = f"counterfoil_speed_{uuid.uuid4().hex[:8]}"
        address, mark, options = server.partition("?")
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
            try:
                url = f"{address.rpartition('/')[0]}/{name}{mark}{options}"
                yield {"COUNTERFOIL_DATA_DIR": folder, "DATABASE_URL": url}
            finally:
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def timed(*command: object, environment: dict[str, str] | None = None) -> Timing:
    clean = {
        k: v for k, v in os.environ.items() if not k.startswith(("COUNTERFOIL_", "CELERY_", "DATABASE_"))
    }
    output = subprocess.check_output([*map(str, command)], cwd=ROOT, env=clean | (environment or {}))
    return Timing(**json.loads(output))


def print_table(timings: dict[tuple[str, int], Timing], small: int, large: int) -> None:
    peer = timings["LlamaIndex", large]
    print("| System | Passages | Question, median | 95th percentile | Answered | Ingest | Re-run | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for (system, size), each in timings.items():
        ours = system != "LlamaIndex"
        cells = [
            system,
            f"{size:,}",
            f"{median(each.seconds) * 1000:.1f} ms",
            f"{quantiles(each.seconds, n=20)[-1] * 1000:.1f} ms",
            f"{each.answered:.0%}" if ours else "",
            f"{each.ingest:.1f} s",
            f"{each.rerun:.1f} s" if ours else "",
            f"{each.megabytes:.0f} MB",
        ]
        print(f"| {' | '.join(cells)} |")
    print(
        f"\n| Ratio | Question / LlamaIndex | Question, {large:,} / {small:,} | Ingest / LlamaIndex ", end=""
    )
    print(f"| Ingest, {large:,} / {small:,} | Re-run / ingest |\n|---|--:|--:|--:|--:|--:|")
    for system in [name for name, size in timings if size == small]:
        few, many = timings[system, small], timings[system, large]
        ratios = [
            median(many.seconds) / median(peer.seconds),
            median(many.seconds) / median(few.seconds),
            many.ingest / peer.ingest,
            many.ingest / few.ingest,
            many.rerun / many.ingest,
        ]
        print(f"| {system} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True, help="a Python with benchmarks/requirements.txt")
    parser.add_argument(
        "--postgres", metavar="URL", help="a server on which scratch databases may be created"
    )
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--passages", type=int, default=100_000)
    options = parser.parse_args()
    small, large = options.passages // 10, options.passages
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_corpus(options.docs, folder, [small, large], WARM_UP + QUESTIONS)
        inputs = {
            size: (folder / f"{size}.jsonl", folder / "questions.json", WARM_UP) for size in (small, large)
        }
        peer = os.path.abspath(options.peer_python)
        timings = {("LlamaIndex", large): timed(peer, "-m", "benchmarks.speed_peer", *inputs[large])}
        for system, server in [
            ("SQLite", None),
            *[("PostgreSQL", options.postgres)] * bool(options.postgres),
        ]:
            for size in (small, large):
                print(f"{system}, {size:,} passages", file=sys.stderr)
                with new_database(server) as environment:
                    command = (sys.executable, "-m", "benchmarks.speed_own", *inputs[size])
                    timings[system, size] = timed(*command, environment=environment)
    print_table(timings, small, large)


if __name__ == "__main__":
    main()
