import gc

import pytest
from django.test import TestCase
from hypothesis import settings as hypothesis_settings

from scripts.translations import compile_catalogues

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _test_transactions_are_dry_runs():
    """A test's own transaction is always rolled back, so it may call the fakes, as `outbound.dry_run` may."""
    enter = TestCase._enter_atomics.__func__

    def enter_as_dry_runs(cls):
        blocks = enter(cls)
        for block in blocks.values():
            block.is_dry_run = True
        return blocks

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TestCase, "_enter_atomics", classmethod(enter_as_dry_runs))
        yield


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # once, not again in each parallel worker
        compile_catalogues()


def pytest_collection_finish():
    """Otherwise the collector walks through every imported module again and again."""
    gc.freeze()
    gc.set_threshold(50_000)
