"""Chats that ask and poll as the chat page does, against a whole install with embeddings on.

python -m benchmarks.load serve                     # 200 chats, 10 questions a second; SQLite
python -m benchmarks.load celery                    # the same on gunicorn, Celery, PostgreSQL and Redis
python -m benchmarks.load serve --model-seconds 3   # a model that takes this long over every call
python -m benchmarks.load serve --flat-out --beside ../other-checkout   # questions answered a second
"""

import argparse
import itertools
import json
import math
import random
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.installs import KINDS, QUESTIONS, running
from benchmarks.visitors import Unavailable, Visitor
from tests.fakes.llm import FakeModel
from tests.processes import ROOT

CHATS = 200
QUESTIONS_A_SECOND = 10
ROUNDS = 3  # questions in each chat
TARGET_SECONDS, TARGET_WITH_A_MODEL = 1.5, 8
FLAT_OUT_CHATS = 64  # each asks again as soon as it has its reply
FLAT_OUT_SECONDS, RUN_UP_SECONDS = 10, 3
TURNS = 5  # checkouts take turns, because a shared machine's speed changes from minute to minute
TARGET_RATIO = 0.7  # of the other checkout's rate
PATIENCE = 60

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


class SlowModel(FakeModel):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds = seconds

    def respond(self, request: Any) -> Any:
        time.sleep(self.seconds)
        return super().respond(request)


def ask_and_wait(visitor: Visitor, question: str, key: str) -> str:
    if "system" in visitor.replies or len(visitor.replies) > ROUNDS:
        visitor.open_conversation()  # after a handoff the AI would stay silent
    visitor.ask(question, key)
    before, asked_at = len(visitor.replies), time.monotonic()
    while len(visitor.replies) == before:
        waited = time.monotonic() - asked_at
        if waited > PATIENCE:
            raise Unavailable("no reply")
        time.sleep(min(max(POLL_SECONDS["drafting"], waited / 4), POLL_SECONDS["person"]))
        visitor.poll()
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


def warmed_up(port: int, chats: int, question: str) -> list[Visitor]:
    visitors = [Visitor(port) for _ in range(chats)]
    for visitor in visitors:
        visitor.open_conversation()
    with ThreadPoolExecutor(16) as threads:
        list(threads.map(lambda visitor: ask_and_wait(visitor, question, "warm-up"), visitors[:16]))
    return visitors


def steady(port: int, pool: Sequence[str], target: float, rounds: int) -> bool:
    chance, results, period = random.Random(0), Results(), CHATS / QUESTIONS_A_SECOND
    visitors = warmed_up(port, CHATS, pool[1])
    start = time.monotonic() + 1
    with ThreadPoolExecutor(CHATS) as threads:
        chats = []
        for visitor in visitors:
            first = start + chance.uniform(0, period)  # at random, so questions come in bursts
            plan = [(first + period * turn, chance.choice(pool)) for turn in range(rounds)]
            chats.append(threads.submit(chat, visitor, plan, results))
        for each in chats:
            each.result()

    in_time = sum(wait <= target for wait in results.waits) / (CHATS * rounds)
    median, slow = statistics.median(results.waits), statistics.quantiles(results.waits, n=20)[-1]
    describe(results)
    print(f"median {median:.2f} s, 95th percentile {slow:.2f} s, within {target} s {in_time:.1%}")
    return not results.errors and in_time >= 0.95


def flat_out(visitors: Sequence[Visitor], pool: Sequence[str], turn: int) -> float:
    """Replies that reached their visitors, a second."""
    results, start = Results(), time.monotonic() + RUN_UP_SECONDS
    end = start + FLAT_OUT_SECONDS

    def keep_asking(seed: int) -> None:
        chance = random.Random(f"{turn}:{seed}")
        for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
            try:
                reply = ask_and_wait(visitors[seed], chance.choice(pool), key=f"{turn}:{number}")
            except Unavailable as error:
                results.errors.append(str(error))
                continue
            if start <= time.monotonic() < end:
                results.replies.append(reply)

    with ThreadPoolExecutor(FLAT_OUT_CHATS) as threads:
        list(threads.map(keep_asking, range(FLAT_OUT_CHATS)))
    describe(results)
    print(f"{len(results.replies) / FLAT_OUT_SECONDS:.1f} questions a second")
    return len(results.replies) / FLAT_OUT_SECONDS


def describe(results: Results) -> None:
    replies = Counter(results.replies)
    print(
        f"answers {replies['ai']}, handoffs {replies['system']}, errors {dict(Counter(results.errors)) or 0}"
    )


def compare(ports: dict[Path, int], pool: Sequence[str]) -> bool:
    crowds = {root: warmed_up(port, FLAT_OUT_CHATS, pool[1]) for root, port in ports.items()}
    rates: dict[Path, list[float]] = {root: [] for root in ports}
    for turn, root in itertools.product(range(TURNS), ports):
        print(f"\n{root}")
        rates[root].append(flat_out(crowds[root], pool, turn))
    ours, *others = map(statistics.mean, rates.values())
    print(
        f"\n{ours:.1f} questions a second",
        *(f"{ours / each:.2f} times {each:.1f}" for each in others),
        sep=", ",
    )
    return all(ours >= TARGET_RATIO * each for each in others)


def run(options: argparse.Namespace) -> bool:
    pool = json.loads(options.questions.read_text()) if options.questions else QUESTIONS
    with ExitStack() as stack:
        settings: dict[str, Any] = {}
        if options.model_seconds:
            model = stack.enter_context(SlowModel(options.model_seconds))
            settings = {
                "COUNTERFOIL_LLM_URL": f"{model.url}/v1",
                "COUNTERFOIL_LLM_MODEL": "fake",
                # The docs' rule: questions a second, times the seconds that an answer may take.
                "drafts_at_once": math.ceil(QUESTIONS_A_SECOND * TARGET_WITH_A_MODEL),
            }
        ports = {
            root: stack.enter_context(
                running(options.kind, options.docs, root=root.resolve(), **settings)
            ).port
            for root in filter(None, [ROOT, options.beside])
        }
        if options.flat_out or options.beside:
            return compare(ports, pool)
        target = TARGET_WITH_A_MODEL if options.model_seconds else TARGET_SECONDS
        return steady(ports[ROOT], pool, target, options.rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--flat-out", action="store_true", help="as many questions as it can answer")
    parser.add_argument("--model-seconds", type=float, default=0, help="default: the quoting drafter")
    parser.add_argument("--beside", type=Path, help="another checkout, which takes turns with this one")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="questions in each chat, 20 s apart")
    parser.add_argument("--docs", type=Path, help="what to ingest; default: 100 made-up pages")
    parser.add_argument("--questions", type=Path, help="a JSON list of questions about those docs")
    sys.exit(not run(parser.parse_args()))
