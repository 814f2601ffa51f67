"""What erasure costs on a long history, and how long visitors wait for their answers meanwhile.

python -m benchmarks.erasure serve             # 50,000 conversations; SQLite
python -m benchmarks.erasure celery            # the same on gunicorn, Celery, PostgreSQL and Redis
python -m benchmarks.erasure serve --conversations 5000    # to compare the cost on a short history
"""

import argparse
import io
import itertools
import multiprocessing
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta

import django

from benchmarks.installs import KINDS, QUESTIONS, running
from benchmarks.visitors import Unavailable, Visitor

PAGE = "https://docs.example.com/retired"
TEXT = "On the retired plan, a group can hold up to 7 members."
ON_THE_PAGE, EXPIRED = 0.4, 0.2  # shares of the conversations
VISITORS, TARGET_SECONDS = 3, 2
BATCH = 2_000


def fill(total):
    """Each conversation has an address, a question, a receipt, a draft, and an answer with its history."""
    from django.db import transaction
    from django.db.models import OuterRef, Subquery
    from django.utils import timezone

    from benchmarks.pages import import_page
    from delivery.models import Account, Attempt, Conversation, Message, Transition
    from provenance.models import Capture, Source
    from receipts.models import DraftRecord, EvidenceRecord, Receipt
    from receipts.policy.purposes import policy_for

    account, now = Account.web(), timezone.now()
    policy = asdict(policy_for("product_spec"))
    popular = import_page(url=PAGE, title="Retired", text=TEXT)
    # Not a copy, which would be erased with it.
    other = import_page(
        url=f"{PAGE}-too", title="Trial", text="On the trial, a group can hold up to 3 members."
    )

    def rows_of(number):
        page = popular if number < total * ON_THE_PAGE else other
        name, answer = f"old-{number}", f"{page.current.text} [E1]"
        at = now - timedelta(days=60 if number >= total * (1 - EXPIRED) else 1)
        chat = Conversation(account=account, contact_email=f"{name}@example.com", updated_at=at)
        origin = {"channel": "web", "account": "web", "native_id": name}
        source = Source(key=f"web:web:{name}", role="conversation", **origin)
        question = f"How many members can group {number} hold on the retired plan?"
        capture = Capture(source=source, number=1, text=question, author_id=chat.pk, observed_at=at)
        receipt = Receipt(via="chat", question=question, purpose="product_spec", policy=policy, created_at=at)
        cited = {"ref": "E1", "kind": "official", "cited": True, "url": page.url, "retrieved_at": at}
        sent = {
            "account": account,
            "state": "verified",
            "target": name,
            "remote_id": number,
            "created_at": at,
        }
        attempt = Attempt(conversation=chat, receipt=receipt, original=capture, text=answer, **sent)
        asked = {"kind": "user", "status": "answered", "native_id": name, "ai_consent": True}
        return [
            *(chat, source, capture, receipt, attempt),
            Receipt.context.through(receipt=receipt, capture=capture),
            EvidenceRecord(receipt=receipt, capture_id=page.current_id, excerpt=page.current.text, **cited),
            DraftRecord(receipt=receipt, text=answer, answer=answer, quoted=True),
            Message(conversation=chat, capture=capture, receipt=receipt, answer=attempt, **asked),
            Message(conversation=chat, kind="ai", attempt=attempt),
            *(Transition(attempt=attempt, to_state=state) for state in ("reserved", "unknown", "verified")),
        ]

    for start in range(0, total, BATCH):
        with transaction.atomic():
            for rows in zip(*map(rows_of, range(start, min(start + BATCH, total))), strict=True):
                type(rows[0]).objects.bulk_create(rows)
    only = Capture.objects.filter(source=OuterRef("pk")).values("pk")
    Source.objects.filter(current=None).update(current=Subquery(only))


def chat(port, stop, waits):
    """Visitors ask, one question each, without a pause. Each wait is from the start to the reply."""

    def keep_asking(first):
        for question in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(QUESTIONS[first:])):
            began, visitor = time.monotonic(), Visitor(port)
            try:
                visitor.open_conversation()
                visitor.ask(question, key="1")
                while not visitor.replies:
                    time.sleep(0.1)
                    visitor.poll()
                waits.put((began, time.monotonic() - began))
            except Unavailable:
                waits.put((began, float("inf")))
            visitor.connection.close()

    with ThreadPoolExecutor(VISITORS) as threads:
        list(threads.map(keep_asking, range(VISITORS)))
    waits.put(None)


def tasks(total):
    from django.conf import settings
    from django.core.management import call_command

    from delivery.erasure.erasers import expire_conversations
    from provenance.retention import expire_captures
    from receipts.records.erasure import expire_receipts

    def erase(*arguments):
        call_command("erase", *arguments, stdout=io.StringIO())

    def expire():
        settings.COUNTERFOIL_RETAIN_MESSAGE_DAYS = settings.COUNTERFOIL_RETAIN_RECEIPT_DAYS = 30
        expire_captures(), expire_receipts(), expire_conversations()

    answers = round(total * ON_THE_PAGE)
    return {
        "nothing": lambda: time.sleep(15),
        "erase 20 visitors, by address": lambda: [
            erase(f"--author=old-{total // 2 + number}@example.com") for number in range(20)
        ],
        f"preview a page with {answers:,} answers": lambda: erase("--source", PAGE, "--dry-run"),
        "erase that page": lambda: erase("--source", PAGE),
        f"expire {round(total * EXPIRED):,} conversations": expire,
        "expire again, with nothing due": expire,
    }


def measure(install, total):
    from django.db import connection, connections

    from delivery.models import Attempt

    fill(total)
    if connection.vendor == "postgresql":  # as its autovacuum would
        connection.cursor().execute("ANALYZE")
    connections.close_all()
    stop, waits, spans = multiprocessing.Event(), multiprocessing.Queue(), {}
    multiprocessing.Process(target=chat, args=(install.port, stop, waits), daemon=True).start()
    time.sleep(10)  # for the workers to warm up
    for name, task in tasks(total).items():
        queries, began, began_cpu = itertools.count(), time.monotonic(), time.process_time()
        with connection.execute_wrapper(lambda run, *rest, queries=queries: (next(queries), run(*rest))[1]):
            task()
        spans[name] = (began, time.monotonic(), time.process_time() - began_cpu, next(queries))
    stop.set()
    answers = list(iter(waits.get, None))
    assert Attempt.objects.exclude(erased_at=None).count() == round(total * (ON_THE_PAGE + EXPIRED)) + 20

    load = f"load {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores"
    print(f"{connection.vendor}, {total:,} conversations, {load}")
    print(f"{'':<38}{'seconds':>8}{'CPU':>7}{'queries':>9}{'replies':>9}{'median':>8}{'longest':>9}")
    for name, (began, ended, cpu, queries) in spans.items():
        during = [wait for start, wait in answers if start < ended and start + wait > began] or [0]
        print(
            f"{name:<38}{ended - began:>8.1f}{cpu:>7.1f}{queries:>9}"
            f"{len(during):>9}{statistics.median(during):>8.2f}{max(during):>9.2f}"
        )
    return all(wait <= TARGET_SECONDS for start, wait in answers if start > spans["nothing"][1])


@contextmanager
def installed(kind):
    """A running install, with this process on its database."""
    with running(kind, COUNTERFOIL_EMBEDDINGS="off", COUNTERFOIL_LOG_LEVEL="WARNING") as install:
        os.environ.clear()
        os.environ.update(install.web.options["env"], DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        yield install


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--conversations", type=int, default=50_000)
    options = parser.parse_args()
    with installed(options.kind) as started:
        sys.exit(not measure(started, options.conversations))
