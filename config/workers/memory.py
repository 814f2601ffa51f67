import gc

YOUNG_OBJECTS = 20_000  # Python's 700 would mean a collection for every few queries that the ORM builds


def settle_memory() -> None:
    """Once a long-lived process has loaded its code, so that no collection walks through that again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
