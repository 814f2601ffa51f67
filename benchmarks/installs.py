"""Whole installs for the load and fault benchmarks, in a temporary folder and on free loopback ports."""

import itertools
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from tests.processes import ROOT, Process, Redis, celery, environment, free_port, postgres

KINDS = ["serve", "celery"]
CONCURRENCY = {"fetch": 1, "draft": 2, "check": 1, "send": 2}
GUNICORN = ["-w2", "--threads=4", "--keep-alive=75"]

COLOURS = ["amber", "cobalt", "crimson", "indigo", "ivory", "jade", "ochre", "scarlet", "silver", "violet"]
BIRDS = ["crane", "falcon", "finch", "heron", "kestrel", "osprey", "plover", "raven", "swift", "wren"]
PLANS = [f"{colour} {bird}".title() for colour, bird in itertools.product(COLOURS, BIRDS)]
# Nine in ten have an answer in the made-up pages.
QUESTIONS = [
    f"How many members can a group hold on the {plan} plan?"
    if number % 10
    else "Which pizza is best in Naples?"
    for number, plan in enumerate(PLANS)
]


@dataclass
class Install:
    port: int
    web: Process
    workers: dict[str, Process] = field(default_factory=dict)
    redis: Redis | None = None
    database: Process | None = None


@contextmanager
def running(
    kind: str, docs: Path | None = None, *, root: Path = ROOT, drafts_at_once: int = 0, **settings: object
) -> Iterator[Install]:
    """`serve` is that command on SQLite. `celery` is gunicorn, PostgreSQL, Redis, the workers and beat.

    `root` is the checkout to run. `drafts_at_once` sizes the draft workers for a slow model.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="counterfoil-benchmark-")))
        port, redis, database = free_port(), None, None
        # The benchmark stands where a proxy would, so that each of its visitors has an address of their own.
        settings |= {"COUNTERFOIL_TRUSTED_PROXIES": 1, "PYTHONPATH": root}
        if drafts_at_once:
            settings["COUNTERFOIL_DRAFT_THREADS"] = math.ceil(drafts_at_once / 2)
        manage = [sys.executable, str(root / "manage.py")]
        web = [*manage, "serve", "--port", str(port)]
        if kind == "celery":
            database = stack.enter_context(postgres(folder / "postgres.log"))
            redis = stack.enter_context(Redis(folder))
            settings |= {"DATABASE_URL": database.url, "CELERY_BROKER_URL": redis.url}
            web = [sys.executable, "-m", "gunicorn", "config.wsgi", "-b", f"127.0.0.1:{port}", *GUNICORN]
        env = environment(folder / "data", **settings)
        _ingest(docs or _made_up_pages(folder), manage, env)

        def start(name: str, command: list[str], port: int | None = None) -> Process:
            return stack.enter_context(Process(command, folder / f"{name}.log", port=port, env=env, cwd=root))

        workers = {}
        if kind == "celery":
            for queue, count in CONCURRENCY.items():
                is_waiting = queue == "draft" and drafts_at_once
                pool = ["-P", "threads", "-c", str(drafts_at_once)] if is_waiting else ["-c", str(count)]
                workers[queue] = start(queue, celery("worker", "-Q", queue, "-n", queue, *pool))
            workers["beat"] = start("beat", celery("beat"))
        yield Install(port, start("web", web, port), workers, redis, database)


def _ingest(docs: Path, manage: list[str], env: dict[str, str]) -> None:
    def run(*arguments: str) -> None:
        subprocess.run([*manage, *arguments], env=env, check=True, stdout=sys.stderr)

    hosts = set()
    if docs.suffix == ".jsonl":
        with docs.open() as rows:
            hosts = {urlsplit(json.loads(row)["url"]).netloc for row in rows}
    for host in hosts:
        run("trust", host, "--kind", "official")
    run("ingest", str(docs.resolve()), *([] if hosts else ["--kind", "official"]))


def _made_up_pages(folder: Path) -> Path:
    path = folder / "pages.jsonl"
    with path.open("w") as rows:
        for number, plan in enumerate(PLANS):
            text = (
                f"On the {plan} plan, a group can hold up to {10 + number} members. Invoices arrive monthly."
            )
            print(
                json.dumps({"url": f"https://docs.example.com/{number}", "title": plan, "text": text}),
                file=rows,
            )
    return path
