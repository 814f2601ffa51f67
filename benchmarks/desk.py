"""How long the desk's pages take with 100,000 receipts: `python -m benchmarks.desk [RECEIPTS]`.

It fills a throwaway database: SQLite, or a test database on the server that DATABASE_URL names.
"""

import os
import statistics
import sys
import time
from dataclasses import asdict

import django

BATCH = 5_000
RUNS = 5


def fill(total):
    """Each has a conversation, a question and an attempt. One in 500 waits, conflicts or is recalled."""
    from django.utils import timezone

    from delivery.models import Account, Attempt, Conversation, Handoff, Message
    from provenance.models import Capture, Source
    from receipts.models import ConflictRecord, EvidenceRecord, Purpose, Recall, Receipt

    def insert(model, rows):
        return model.objects.bulk_create(model(**row) for row in rows)

    account, now = Account.web(), timezone.now()
    policy = asdict(Purpose.objects.get(code="product_spec").policy)
    for start in range(0, total, BATCH):
        numbers = range(start, min(start + BATCH, total))
        questions = [f"How many members can group {number} hold?" for number in numbers]
        receipts = insert(
            Receipt, ({"question": q, "purpose": "product_spec", "policy": policy} for q in questions)
        )
        sources = insert(Source, ({"key": f"message:{number}", "role": "conversation"} for number in numbers))
        captures = insert(
            Capture, ({"source": s, "number": 1, "text": q} for s, q in zip(sources, questions, strict=True))
        )
        chats = insert(Conversation, ({"account": account} for _ in numbers))
        rows = list(zip(numbers, chats, captures, receipts, strict=True))
        insert(
            Message, ({"conversation": c, "kind": "user", "capture": k, "receipt": r} for _, c, k, r in rows)
        )
        sent = {"account": account, "state": "verified", "remote_id": "1", "text": "200 members. [E1]"}
        insert(Attempt, ({"target": n, "conversation": c, "receipt": r, **sent} for n, c, _, r in rows))
        cited = {"ref": "E1", "kind": "official", "excerpt": "200 members.", "retrieved_at": now}
        evidence = insert(EvidenceRecord, ({"receipt": receipt, **cited} for receipt in receipts))

        insert(
            Handoff,
            ({"conversation": c, "reason": "no_evidence", "waiting_since": now} for c in chats[::500]),
        )
        claims = {"first_claim": {"value": "200"}, "second_claim": {"value": "50"}}
        insert(
            ConflictRecord,
            (
                {"receipt": e.receipt, "key": e.pk, "first": e, "second": e, **claims}
                for e in evidence[1::500]
            ),
        )
        insert(Recall, ({"evidence": each, "new_text": "50 members."} for each in evidence[2::500]))
        Receipt.objects.filter(pk__in=[each.pk for each in receipts[2::500]]).update(recalled_at=now)
    return chats[0], receipts[0]


def measure(total):
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    conversation, receipt = fill(total)
    if connection.vendor == "postgresql":  # as its autovacuum would
        connection.cursor().execute("ANALYZE")
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("benchmark"))
    pages = {
        "inbox": "",
        "review": f"delivery/conversation/{conversation.pk}/change/",
        "trace": f"receipts/receipt/{receipt.pk}/change/",
        "receipts": "receipts/receipt/",
        "receipts, searched": "receipts/receipt/?q=4242",
        "conversations": "delivery/conversation/",
        "conversations, searched": "delivery/conversation/?q=4242",
        "deliveries": "delivery/attempt/",
        "recalled answers": "recalls/",
    }
    print(f"{connection.vendor}, {total:,} receipts, median of {RUNS}")
    for name, path in pages.items():
        elapsed, busy = [], []
        for _ in range(RUNS):
            began, began_cpu = time.perf_counter(), time.process_time()
            with CaptureQueriesContext(connection) as queries:
                assert client.get(f"/admin/{path}").status_code == 200
            elapsed.append(time.perf_counter() - began)
            busy.append(time.process_time() - began_cpu)
        times = [1000 * statistics.median(each) for each in (elapsed, busy)]
        print(
            f"{name:<26}{len(queries):>4} queries{times[0]:>8.0f} ms{times[1]:>8.0f} ms of this process's CPU"
        )


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.test.utils import setup_databases, teardown_databases

    databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=set())
    try:
        measure(int(sys.argv[1]) if sys.argv[1:] else 100_000)
    finally:
        teardown_databases(databases, verbosity=0)


if __name__ == "__main__":
    main()
