"""200 open chats ask 10 questions a second between them, and poll as the chat page does.

python -m benchmarks.load serve     # one process on SQLite
python -m benchmarks.load celery    # gunicorn, Celery, PostgreSQL and Redis
"""

import argparse
import json
import random
import re
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.installs import KINDS, QUESTIONS, running
from benchmarks.visitors import Unavailable, Visitor
from tests.processes import ROOT

CHATS = 200
QUESTIONS_A_SECOND = 10
ROUNDS = 3  # questions in each chat
TARGET_SECONDS = 1.5
PATIENCE = 60
SLOW_DRAFT_SECONDS = 1.5  # after which the page also looks for the receipt

_PAGE_SCRIPT = (ROOT / "delivery/static/counterfoil/chat.js").read_text()
POLL_SECONDS = {
    name: int(re.search(rf"POLL_MS = .*\b{name}: (\d+)", _PAGE_SCRIPT)[1]) / 1000
    for name in ("drafting", "person", "idle")
}


@dataclass
class Results:
    waits: list[float] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def ask_and_wait(visitor: Visitor, question: str, key: str) -> str:
    if "system" in visitor.replies:
        visitor.open_conversation()  # handed off last time, so the AI would stay silent
    visitor.ask(question, key)
    before, asked_at = len(visitor.replies), time.monotonic()
    visitor.poll()
    while len(visitor.replies) == before:
        waited = time.monotonic() - asked_at
        if waited > PATIENCE:
            raise Unavailable("no reply")
        time.sleep(min(max(POLL_SECONDS["drafting"], waited / 2), POLL_SECONDS["person"]))
        visitor.poll(for_receipt=time.monotonic() - asked_at >= SLOW_DRAFT_SECONDS)
    return visitor.replies[-1]


def stay_open(visitor: Visitor, until: float) -> None:
    pause = POLL_SECONDS["idle" if visitor.status["state"] == "ai" else "person"]
    while time.monotonic() + pause < until:
        time.sleep(pause)
        visitor.poll()
    time.sleep(max(0, until - time.monotonic()))


def chat(visitor: Visitor, plan: list[tuple[float, str]], results: Results) -> None:
    for when, question in plan:
        try:
            stay_open(visitor, until=when)
            results.replies.append(ask_and_wait(visitor, question, key=str(when)))
            # From when it was due to be asked, so that a server which holds visitors up gains nothing by it.
            results.waits.append(time.monotonic() - when)
        except Unavailable as error:
            results.errors.append(str(error))


def run(kind: str, docs: Path | None, questions: Path | None) -> bool:
    pool = json.loads(questions.read_text()) if questions else QUESTIONS
    chance, results, period = random.Random(0), Results(), CHATS / QUESTIONS_A_SECOND
    with running(kind, docs) as install:
        visitors = [Visitor(install.port) for _ in range(CHATS)]
        for visitor in visitors:
            visitor.open_conversation()
            visitor.poll()
        with ThreadPoolExecutor(8) as warm_up:
            list(warm_up.map(lambda visitor: ask_and_wait(visitor, pool[0], "warm-up"), visitors[:16]))
        start = time.monotonic() + 1
        with ThreadPoolExecutor(CHATS) as threads:
            chats = []
            for visitor in visitors:
                first = start + chance.uniform(0, period)  # at random, so questions come in bursts
                plan = [(first + period * turn, chance.choice(pool)) for turn in range(ROUNDS)]
                chats.append(threads.submit(chat, visitor, plan, results))
            for each in chats:
                each.result()

    asked = CHATS * ROUNDS
    in_time = sum(wait <= TARGET_SECONDS for wait in results.waits) / asked
    median, slow = statistics.median(results.waits), statistics.quantiles(results.waits, n=20)[-1]
    print(f"asked {asked}: answers {results.replies.count('ai')}, handoffs {results.replies.count('system')}")
    print(f"errors: {len(results.errors)} {dict(Counter(results.errors))}")
    print(f"median {median:.2f} s, 95th percentile {slow:.2f} s, within {TARGET_SECONDS} s {in_time:.1%}")
    return not results.errors and in_time >= 0.95


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--docs", type=Path, help="what to ingest; default: 100 made-up pages")
    parser.add_argument("--questions", type=Path, help="a JSON list of questions about those docs")
    sys.exit(not run(**vars(parser.parse_args())))
