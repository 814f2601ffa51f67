import fcntl
import os

import pytest
from django.db import connection, transaction

from delivery.models import Account
from provenance.runtime.durability import may_be_lost

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.settings_dict["ENGINE"] != "config.sqlite3", reason="it is about SQLite"),
]


@pytest.fixture
def flushed(monkeypatch):
    """The files that were flushed. Each time, another writer must be able to take the turn."""
    names = []

    def flush(file):
        with open(f"{connection.settings_dict['NAME']}-turn", "ab") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
        names.append(file.name)

    monkeypatch.setattr(os, "fsync", flush)
    return names


def sqlite_flushes_by_itself():
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA synchronous").fetchone() == (2,)


def test_a_commit_is_on_disk_before_anything_that_waits_for_it_runs(flushed):
    seen = []
    with transaction.atomic():
        Account.web()
        transaction.on_commit(lambda: seen.extend(flushed))
    assert seen == [f"{connection.settings_dict['NAME']}-wal"]
    assert sqlite_flushes_by_itself()


def test_only_what_may_be_lost_goes_unflushed_even_after_an_error(flushed):
    with may_be_lost(), transaction.atomic():
        Account.web()
    with pytest.raises(ZeroDivisionError), may_be_lost(), transaction.atomic():
        raise ZeroDivisionError
    assert (flushed, sqlite_flushes_by_itself()) == ([], True)

    with transaction.atomic():
        Account.objects.update(is_stopped=True)
    assert len(flushed) == 1
