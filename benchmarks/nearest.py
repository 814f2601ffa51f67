"""How long the search among stored vectors takes, and how many of the true nearest it finds.

    python -m benchmarks.nearest [PASSAGES]
    python -m scripts.with_postgres --pgvector python -m benchmarks.nearest [PASSAGES]

The vectors are made up: 384 numbers, scattered around 1,000 topics.
"""

import os
import statistics
import sys
import tempfile
import time

import django
import numpy as np

WIDTH, TOPICS, A_SOURCE, QUESTIONS, LIMIT = 384, 1000, 20, 50, 40


def made_up_vectors(count: int, seed: int) -> np.ndarray:
    """Like real ones, they vary in far fewer directions than they have numbers."""
    shared, own = np.random.default_rng(0), np.random.default_rng(seed)
    topics, directions = shared.normal(size=(TOPICS, 48)), shared.normal(size=(48, WIDTH))
    rows = (topics[own.integers(TOPICS, size=count)] + own.normal(size=(count, 48))) @ directions
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def measure(count: int) -> None:
    from django.core.management import call_command
    from django.db import transaction

    from provenance.captures import observe
    from provenance.kinds import Kind
    from provenance.models import Passage, Source
    from provenance.scope import Selection
    from provenance.search import encoders, vector_index, vectors

    call_command("migrate", verbosity=0)
    model, stored = encoders.fetch_encoder(), made_up_vectors(count, seed=1)
    kinds_in_turn = [Kind.INTERNAL] + [Kind.COMMUNITY] * 10 + [Kind.OFFICIAL] * 89
    ids, kinds = [], []
    with transaction.atomic():
        for number, start in enumerate(range(0, count, A_SOURCE)):
            kind = kinds_in_turn[number % 100]
            source = Source.objects.create(key=str(number), kind=kind)
            rows = stored[start : start + A_SOURCE]
            capture = observe(source, "text")
            passages = Passage.objects.bulk_create(
                [Passage(source=source, capture=capture, position=n) for n in range(len(rows))]
            )
            vectors.store(model.name, {passage.pk: row for passage, row in zip(passages, rows, strict=True)})
            ids += [passage.pk for passage in passages]
            kinds += [kind] * len(rows)
    vector_index.build(model.name)

    for kind in (Kind.OFFICIAL, Kind.COMMUNITY, Kind.INTERNAL):
        allowed = np.array(kinds) == kind
        rows, their_ids = stored[allowed], np.array(ids)[allowed]
        times, recalls = [], []
        for question in made_up_vectors(QUESTIONS, seed=2):
            started = time.perf_counter()
            found = vectors.nearest(model, question, Selection(frozenset([kind])), LIMIT)
            times.append(time.perf_counter() - started)
            best = np.argpartition(-np.vecdot(rows, question), LIMIT)[:LIMIT]
            recalls.append(np.isin(their_ids[best], list(found)).mean())
        print(
            f"{allowed.mean():4.0%} of {count:,} allowed: median {statistics.median(times) * 1000:.1f} ms, "
            f"{statistics.mean(recalls):.1%} of the nearest {LIMIT}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(COUNTERFOIL_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        measure(int(sys.argv[1]) if sys.argv[1:] else 100_000)
