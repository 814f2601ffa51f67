"""The processes and faults of `benchmarks.duplicates`."""

import itertools
import multiprocessing
import os
import random
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any, Protocol

import django

django.setup()

from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import OperationalError  # noqa: E402
from django.utils import timezone  # noqa: E402

from delivery.channels.protocol import Outcome, Outgoing  # noqa: E402
from delivery.channels.testing.faults import Fault  # noqa: E402
from delivery.ledger.reconciling import read_back  # noqa: E402
from delivery.ledger.sending import send_attempt  # noqa: E402
from delivery.models import Account, Attempt  # noqa: E402
from delivery.models.attempts import State  # noqa: E402

KILL_BEFORE, KILL_AFTER, REPEAT, NONE = "sigkill_before_call", "sigkill_after_call", "repeated_task", "none"
AT_THE_SERVICE = (
    Fault.STORED_THEN_504,
    Fault.STORED_THEN_RESET,
    Fault.STORED_LATE,
    Fault.NOT_STORED,
    Fault.RATE_LIMIT,
)
FAULTS = (*AT_THE_SERVICE, KILL_BEFORE, KILL_AFTER, REPEAT)
ROUND = 200  # replies at a time, so that a timeline stays about a page long
RETRIES = 3

processes = multiprocessing.get_context("forkserver")  # replaces a killed worker without a slow start


class Scenario(Protocol):
    """One channel. A target is any picklable, hashable name for a place to reply to."""

    name: str  # of the account, which `__init__` adds
    fake: Callable[[], Any]  # a `FakeServer` with `Faults`

    def __init__(self, service: Any) -> None: ...

    def new_target(self) -> Any: ...

    def target_of(self, request: Any) -> Any:
        """The target of a posting call that the fake received."""

    def copies(self, target: Any) -> int:
        """Our posts at the target, counted on the fake."""

    @staticmethod
    def attempts(target: Any) -> Any:
        """The target's rows in the ledger."""

    @staticmethod
    def address(target: Any) -> dict[str, Any]: ...

    @staticmethod
    def reply(target: Any) -> None:
        """Runs in a worker: replies through the ledger, and does whatever steps are due."""


@dataclass(frozen=True)
class Task:
    number: int
    scenario: type[Scenario]
    target: Any
    fault: str


class Board:
    """What the processes of one round share."""

    def __init__(self, size: int) -> None:
        self.fired, self.done = processes.Array("b", size), processes.Array("b", size)
        self.taken = processes.Value("i", 0)

    def fires(self, task: Task, *faults: str) -> bool:
        """Each task meets its fault once."""
        with self.fired.get_lock():
            if task.fault not in faults or self.fired[task.number]:
                return False
            self.fired[task.number] = True
            return True

    def take(self) -> int:
        with self.taken.get_lock():
            self.taken.value += 1
            return self.taken.value - 1


def run(kinds: Sequence[type[Scenario]], replies: int, workers: int, seed: int) -> dict[str, Counter[str]]:
    adapters = settings.COUNTERFOIL_CHANNELS.values()
    modules = [*(kind.__module__ for kind in kinds), *(path.rpartition(".")[0] for path in adapters)]
    processes.set_forkserver_preload([__name__, "tests.processes", *modules])
    call_command("migrate", verbosity=0)
    faults = list(itertools.islice(itertools.cycle(FAULTS), round(replies / 3)))
    faults += [NONE] * (replies - len(faults))
    random.Random(seed).shuffle(faults)
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    with ExitStack() as stack:
        services = {kind: stack.enter_context(kind.fake()) for kind in kinds}
        scenarios = {kind: kind(service) for kind, service in services.items()}
        for start in range(0, replies, ROUND):
            for sender in (_through_the_ledger, _retrying):
                plan = list(zip(itertools.cycle(kinds), faults[start : start + ROUND]))
                # With no fault, the retrying sender has nothing to duplicate.
                planned = enumerate(each for each in plan if sender is not _retrying or each[1] != NONE)
                tasks = [Task(n, kind, scenarios[kind].new_target(), fault) for n, (kind, fault) in planned]
                board = Board(len(tasks))
                for kind, service in services.items():
                    service.requests.clear()
                    service.next_fault = _fault_at_the_service(scenarios[kind], tasks, board)
                _play(sender, tasks, board, workers, list(services.values()))
                for task in tasks:
                    copies = scenarios[task.scenario].copies(task.target)
                    if sender is _retrying:
                        tally[task.fault]["retry duplicates"] += max(copies - 1, 0)
                    else:
                        tally[task.fault].update(_judge(task, copies, board))
            print(f"{min(start + ROUND, replies):,} of {replies:,}", file=sys.stderr)
    return tally


def _fault_at_the_service(scenario: Scenario, tasks: list[Task], board: Board) -> Callable[[Any], Any]:
    by_target = {task.target: task for task in tasks if task.scenario is type(scenario)}

    def next_fault(request: Any) -> str | None:
        task = by_target[scenario.target_of(request)]
        return task.fault if board.fires(task, *AT_THE_SERVICE) else None

    return next_fault


def _play(sender: Any, tasks: list[Task], board: Board, workers: int, services: list[Any]) -> None:
    if sender is _retrying:
        while undone := [task for task in tasks if not board.done[task.number]]:
            _compete(sender, undone, board, workers)  # a queue hands a dead worker's task to another
    else:
        # Two processes get each task at once. Then every wait and lease ends, and all are asked for again
        # while the late posts are still invisible, which is when a resend would look safest.
        _compete(sender, [task for task in tasks for _ in range(2)], board, workers)
        _reconcile(tasks)
        Attempt.objects.exclude(due_at=None).update(due_at=timezone.now())
        again = [task for task in tasks if task.fault != NONE or not _is_verified(task)]
        _compete(sender, [task for task in again for _ in range(2)], board, workers)
    for service in services:
        service.store_late_posts()
    if sender is not _retrying:
        _reconcile(tasks)


def _is_verified(task: Task) -> bool:
    return task.scenario.attempts(task.target).filter(state=State.VERIFIED).exists()


def _reconcile(tasks: list[Task]) -> None:
    for task in tasks:
        for attempt in task.scenario.attempts(task.target).filter(state=State.UNKNOWN):
            read_back(attempt)


def _judge(task: Task, copies: int, board: Board) -> dict[str, int]:
    states = list(task.scenario.attempts(task.target).values_list("state", flat=True))
    verified = states.count(State.VERIFIED)
    return {
        "replies": 1,
        "faults fired": board.fired[task.number],
        "stored": copies,
        "verified": verified,
        "unknown": states.count(State.UNKNOWN),
        "duplicates": max(copies - 1, 0),
        "verified without a post": max(verified - copies, 0),
        "stored but not verified": int(copies > 0 and not verified),
        "left unsent": int(not verified and State.UNKNOWN not in states),
    }


def _compete(sender: Any, tasks: list[Task], board: Board, workers: int) -> None:
    def start() -> Any:
        worker = processes.Process(target=_work, args=(sender, tasks, board))
        worker.start()
        return worker

    board.taken.value = 0
    running = [start() for _ in range(min(workers, len(tasks)))]
    while running:
        ended = wait([worker.sentinel for worker in running])
        for worker in [worker for worker in running if worker.sentinel in ended]:
            worker.join()
            running.remove(worker)
            if worker.exitcode == -signal.SIGKILL:
                running.append(start())
            elif worker.exitcode:
                raise SystemExit(f"A worker crashed with status {worker.exitcode}.")


def _work(sender: Any, tasks: list[Task], board: Board) -> None:
    def deadly(send: Any) -> Any:
        def wrapper(*arguments: Any) -> Any:
            if board.fires(task, KILL_BEFORE):
                os.kill(os.getpid(), signal.SIGKILL)
            sent = send(*arguments)
            if board.fires(task, KILL_AFTER):
                os.kill(os.getpid(), signal.SIGKILL)
            return sent

        return wrapper

    for adapter in {account.adapter_class for account in Account.objects.all()}:
        adapter.send = deadly(adapter.send)
    while (position := board.take()) < len(tasks):
        task = tasks[position]
        try:
            sender(task, board)
        except OperationalError as error:  # a starved machine can outlast SQLite's wait for its lock
            print(f"A task was dropped, to be done again later: {error}", file=sys.stderr)
        else:
            board.done[task.number] = True


def _through_the_ledger(task: Task, board: Board) -> None:
    task.scenario.reply(task.target)
    if board.fires(task, REPEAT):
        # As a broker repeats it: after the lease, whether or not the first worker has finished.
        for attempt in task.scenario.attempts(task.target):
            Attempt.objects.filter(pk=attempt.pk).update(due_at=timezone.now())
            send_attempt(attempt.pk)
        task.scenario.reply(task.target)


def _retrying(task: Task, board: Board) -> None:
    channel = Account.objects.get(name=task.scenario.name).open_channel()
    for _ in range(2 if board.fires(task, REPEAT) else 1):
        for _ in range(1 + RETRIES):
            message = Outgoing(
                os.urandom(16).hex(), "staff", "Up to 200.", task.scenario.address(task.target)
            )
            if channel.send(channel.compose(message)).outcome == Outcome.ACCEPTED:
                break
