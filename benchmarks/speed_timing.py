"""What both sides of speed.py measure in the same way. It needs only the standard library."""

import json
import re
import time
from collections.abc import Callable
from pathlib import Path


def time_questions(ask: Callable[[str], object], questions: str, warm_up: int) -> list[float]:
    """Each question is asked once, so no cache can know it."""
    seconds = []
    for question in json.loads(Path(questions).read_text()):
        started = time.perf_counter()
        ask(question)
        seconds.append(time.perf_counter() - started)
    return seconds[warm_up:]


def peak_megabytes() -> float:
    # Not getrusage(), whose peak includes that of the parent process.
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
