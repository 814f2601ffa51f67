"""Small tools that tests in every package use."""

import hashlib
import io
import os
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection

ROOT = Path(__file__).parent.parent


def unavailable(reason):
    """Skips on a developer's machine. CI installs everything, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def run(*arguments):
    """Runs a command as an operator would, and returns its standard output."""
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def erase_source(source):
    run("erase", "--source", source.key)


def trust(pattern, kind):
    run("trust", pattern, "--kind", kind)


def api_key(*options):
    return run("apikey", "add", "tests", *options).strip()


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def database_url():
    """The test database, for child processes."""
    database = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{database['NAME']}"
    address, _, options = os.environ["DATABASE_URL"].partition("?")
    return f"{address.rpartition('/')[0]}/{database['NAME']}" + (f"?{options}" if options else "")


def waits_for_a_lock():
    """Whether any connection to PostgreSQL does."""
    with connection.cursor() as cursor:
        return cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone()
