"""Runs a command against a throwaway PostgreSQL server: python -m scripts.with_postgres make test-all

With --pgvector before the command, the server has that extension. That needs micromamba.
"""

import os
import subprocess
import sys

from tests.processes import postgres

if __name__ == "__main__":
    pgvector = sys.argv[1:2] == ["--pgvector"]
    command = sys.argv[2:] if pgvector else sys.argv[1:]
    with postgres(log=os.devnull, pgvector=pgvector) as server:
        sys.exit(subprocess.call(command, env=os.environ | {"DATABASE_URL": server.url}))
