"""Runs a command against a throwaway PostgreSQL server: python -m scripts.with_postgres make test"""

import os
import subprocess
import sys

from tests.processes import postgres

if __name__ == "__main__":
    with postgres(log=os.devnull) as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url}))
