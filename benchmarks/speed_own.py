"""Counterfoil's side of speed.py, in a process and an empty database of its own. JSON out."""

import json
import os
import sys
import time
from pathlib import Path

import django

from benchmarks.speed_timing import peak_megabytes, time_questions


def main(corpus: str, questions: str, warm_up: str) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from django.core.management import call_command
    from django.db import connection

    from provenance.ingest import ingest_path
    from provenance.ingest.parsing import spare_processes
    from provenance.kinds import Kind
    from provenance.search.embeddings import embed_missing, notice
    from receipts.decisions import PUBLISH
    from receipts.exchange.requests import parse_request
    from receipts.pipeline import decide

    call_command("migrate", verbosity=0)
    result: dict[str, object] = {}
    for name in ("ingest", "rerun"):
        started = time.perf_counter()
        ingest_path(Path(corpus), kind=Kind.OFFICIAL, processes=spare_processes())  # as the command does
        embed_missing()
        result[name] = time.perf_counter() - started
    if notice():
        raise SystemExit(notice())
    result["megabytes"] = peak_megabytes()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # what autovacuum does within minutes of an import
    sent = []

    def ask(question: str) -> None:
        sent.append(
            decide(parse_request({"question": question, "purpose": "product_spec"}).inquiry()).action
            == PUBLISH
        )

    result["seconds"] = time_questions(ask, questions, int(warm_up))
    print(json.dumps(result | {"answered": sum(sent) / len(sent)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
