import gc
import sys

YOUNG_OBJECTS = 20_000  # Python's 700 would mean a collection for every few queries that the ORM builds
# A thread gives up the interpreter at each query. At Python's 5 ms, it would hold its locks far longer.
SWITCH_SECONDS = 0.0005


def tune_interpreter() -> None:
    """Call it once a long-lived process has loaded its code, so that no collection walks that again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    sys.setswitchinterval(SWITCH_SECONDS)
