"""The child process that checks one draft when there is no broker. It shares no memory with the drafter."""

import json
import subprocess
import sys

import django
from django.conf import settings
from django.db import connection

from provenance.runtime.children import child_command, child_environment

START_SECONDS = 120  # enough to load the local models


def run(attempt_id: int) -> None:
    """Raises `subprocess.SubprocessError` if the child fails or hangs."""
    # The settings as they stand, which a command may have changed since it read the environment.
    current = {name: getattr(settings, name) for name in dir(settings) if name.startswith("COUNTERFOIL_")}
    inherited = {
        name: value for name, value in current.items() if isinstance(value, str | int | float | dict)
    }
    inherited["DATABASES"] = {"default": connection.settings_dict}
    subprocess.run(
        child_command(__name__, str(attempt_id)),
        input=json.dumps(inherited, default=str),
        env=child_environment(),
        capture_output=True,
        text=True,
        errors="replace",
        check=True,
        timeout=START_SECONDS + 2 * settings.COUNTERFOIL_LLM_TIMEOUT,
    )


def main() -> None:
    for name, value in json.load(sys.stdin).items():
        setattr(settings, name, value)
    django.setup()
    from delivery.public.check_job import check

    check(int(sys.argv[1]))


if __name__ == "__main__":
    main()
