import gc

from hypothesis import settings as hypothesis_settings

from scripts.translations import compile_catalogues

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis_settings.load_profile("seeded")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # once, not again in each parallel worker
        compile_catalogues()


def pytest_collection_finish():
    """Otherwise the collector walks through every imported module again and again."""
    gc.freeze()
    gc.set_threshold(50_000)
