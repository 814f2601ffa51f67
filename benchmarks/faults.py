"""Does every accepted question end in exactly one answer or handoff, whatever breaks meanwhile?

python -m benchmarks.faults serve    # SQLite; the server is killed, and the model stalls
python -m benchmarks.faults celery   # also kills workers, flushes and restarts Redis, and crashes PostgreSQL
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import redis

from benchmarks.installs import KINDS, QUESTIONS, Install, running
from benchmarks.visitors import Unavailable, Visitor
from tests.fakes.llm import FakeModel

AT_ONCE = 60  # visitors who are waiting for a reply
MODEL_SECONDS = 0.05  # so that a kill finds drafts in progress
MODEL_TIMEOUT = 3
DRAFTS_AT_ONCE = 8
LEASE = 10
PATIENCE = 180  # seconds, after which a question counts as lost


class SlowModel(FakeModel):
    stalled_until = 0.0

    def respond(self, request):
        self.requests.clear()  # nobody reads them, and there are thousands
        time.sleep(max(MODEL_SECONDS, self.stalled_until - time.monotonic()))
        return super().respond(request)

    def stall(self) -> None:
        self.stalled_until = time.monotonic() + 2 * MODEL_TIMEOUT


def faults_of(install: Install, model: SlowModel) -> dict[str, Callable[[], object]]:
    faults = {"kill the web server": install.web.restart, "stall the model": model.stall}
    if install.redis and install.database:
        faults |= {
            "kill the draft worker": install.workers["draft"].restart,
            "flush Redis": redis.Redis.from_url(install.redis.url).flushall,
            "kill the send worker": install.workers["send"].restart,
            "kill Redis": partial(outage, install.redis),
            "kill beat": install.workers["beat"].restart,
            "crash PostgreSQL": partial(outage, install.database),
        }
    return faults


def outage(server) -> None:
    server.stop()
    time.sleep(2)
    server.start()


def visit(port: int, number: int, failed_calls: list[str]) -> tuple[Visitor, float]:
    """Asks one question and waits. A call that fails is made again, a question with the same key."""
    visitor, deadline = Visitor(port), time.monotonic() + PATIENCE

    def insist(call: Callable[[], None]) -> None:
        while time.monotonic() < deadline:
            try:
                return call()
            except Unavailable as failure:
                failed_calls.append(str(failure))
                time.sleep(1)
        raise TimeoutError(f"the server took no call for {PATIENCE} s: {failed_calls[-1]}")

    insist(visitor.open_conversation)
    insist(partial(visitor.ask, QUESTIONS[number % len(QUESTIONS)], key=f"question-{number}"))
    accepted = time.monotonic()
    while not visitor.replies and time.monotonic() < deadline - 30:
        time.sleep(1)
        insist(visitor.poll)
    visitor.connection.close()
    return visitor, time.monotonic() - accepted


def run(kind: str, questions: int, rounds: int) -> bool:
    failed_calls: list[str] = []
    with SlowModel() as model:
        settings = {
            "COUNTERFOIL_LLM_URL": f"{model.url}/v1",
            "COUNTERFOIL_LLM_MODEL": "fake",
            "COUNTERFOIL_LLM_DAILY_TOKENS": 10_000 * questions,
            "COUNTERFOIL_EMBEDDINGS": "off",  # how a page is found has no part in any fault
            "COUNTERFOIL_LLM_TIMEOUT": MODEL_TIMEOUT,
            "COUNTERFOIL_LEASE": LEASE,
        }
        with (
            running(kind, drafts_at_once=DRAFTS_AT_ONCE, **settings) as install,
            ThreadPoolExecutor(AT_ONCE) as pool,
        ):
            visits = [pool.submit(visit, install.port, number, failed_calls) for number in range(questions)]
            faults = faults_of(install, model)
            plan = list(faults) * (rounds if kind == "celery" else 3 * rounds)
            for step, name in enumerate(plan, 1):
                # Spread evenly over the questions, so that every fault strikes under load.
                visits[max(0, questions - AT_ONCE) * step // (len(plan) + 1)].result()
                print(f"{step}/{len(plan)}: {name}", file=sys.stderr)
                faults[name]()
            visitors, waits = zip(*(each.result() for each in visits), strict=True)

            time.sleep(LEASE + 5)  # a second reply would come once a lease has ended
            for visitor in visitors:
                visitor.forget()
                visitor.poll()
                visitor.connection.close()

    transcripts = Counter(tuple(visitor.kinds.values()) for visitor in visitors)
    answers, handoffs = transcripts.pop(("user", "ai"), 0), transcripts.pop(("user", "system"), 0)
    print(f"faults: {dict(Counter(plan))}")
    print(f"calls that failed and were made again: {dict(Counter(failed_calls))}")
    print(
        f"accepted {len(visitors)}: one answer {answers}, one handoff {handoffs}, other {dict(transcripts)}"
    )
    print(f"longest wait for a reply: {max(waits):.0f} s")
    return not transcripts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3, help="how often each fault strikes")
    sys.exit(not run(**vars(parser.parse_args())))
