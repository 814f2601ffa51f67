"""Starting one of our own modules as a child process that imports the same code as its parent."""

import os
import sys


def child_command(module: str, *arguments: str) -> list[str]:
    # -P, or a folder named `config` in the working directory would pass for ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def child_environment() -> dict[str, str]:
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
