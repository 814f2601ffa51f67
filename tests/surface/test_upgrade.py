"""What each release stored opens whole after `migrate` alone. `make_release.py` made the archives."""

import json
import os
import tarfile
import uuid
from contextlib import contextmanager, nullcontext
from urllib.parse import urljoin, urlsplit

import lxml.html
import psycopg
import pytest

from tests.surface.install import Install
from tests.surface.make_release import ANSWERED, COMMITS, FAQ, RELEASES, RULED_ON, STAFF, UNRULED

pytestmark = pytest.mark.slow

SERVER = os.environ.get("DATABASE_URL", "")
VENDOR = "postgresql" if SERVER.startswith("postgres") else "sqlite"


@contextmanager
def restored(dump):
    name = f"release_{uuid.uuid4().hex}"
    url = urlsplit(SERVER)._replace(path=f"/{name}").geturl()
    with psycopg.connect(SERVER, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            with psycopg.connect(url) as database:
                database.execute(dump.read_text())
            yield url
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module", params=COMMITS)
def upgraded(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(RELEASES / f"{request.param}-{VENDOR}.tar.xz") as archive:
        archive.extraction_filter = lambda member, path: member
        archive.extractall(folder)
    with restored(folder / "database.sql") if VENDOR == "postgresql" else nullcontext("") as url:
        # The broker leads nowhere, so no worker reads back the old `unknown` attempt or reindexes a page.
        broker = f"redis+socket://{folder}/nowhere"
        install = Install(folder, DATABASE_URL=url, CELERY_BROKER_URL=broker)
        install.run("migrate")
        yield install


@pytest.fixture(scope="module")
def site(upgraded):
    with upgraded.serving() as site:
        yield site


@pytest.fixture(scope="module")
def seen(upgraded):
    return json.loads((upgraded.folder / "seen.json").read_text())


def as_released(now, then):
    """`now` without the keys that objects have gained since, and without wording that may be improved."""
    if isinstance(now, dict) and isinstance(then, dict):
        wording = {"message": then["message"]} if then.keys() >= {"code", "message"} else {}
        return {key: as_released(now[key], then[key]) for key in then if key in now} | wording
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_the_ledger_and_the_audit_trail_are_whole(upgraded, seen):
    assert {each["state"] for each in seen["ledger"]} >= {"verified", "failed", "held", "unknown"}
    assert as_released(upgraded.json("ledger"), seen["ledger"]) == seen["ledger"]
    exported = upgraded.run("export", "receipts", "--format", "jsonl").splitlines()
    trail = [json.loads(line) for line in exported[: len(seen["trail"])]]
    assert as_released(trail, seen["trail"]) == seen["trail"]


def test_the_vault_verifies_and_no_note_is_rewritten(upgraded):
    notes = {path: path.read_bytes() for path in (upgraded.folder / "vault").glob("*/**/*.*")}
    upgraded.run("vault", "verify")
    upgraded.run("vault", "export")
    assert len(notes) > 20
    assert {path: path.read_bytes() for path in notes} == notes


def test_old_keys_and_tokens_open_the_same_receipts_and_conversations(site, seen):
    receipts = [site.api("GET", f"receipts/{each['id']}/", seen["key"]) for each in seen["receipts"]]
    assert as_released(receipts, seen["receipts"]) == seen["receipts"]
    for each in seen["conversations"]:
        assert as_released(site.transcript(each["visitor"]), each["transcript"]) == each["transcript"]


def test_every_staff_page_opens(site):
    staff, home = site.signed_in(**STAFF), f"{site.url}/admin/"
    waiting, found, shown = [home], {home}, ""
    while waiting:
        response = staff.get(waiting.pop())
        assert response.status_code == 200, response.url
        if "html" in response.headers["Content-Type"]:
            shown += response.text
            links = {
                urljoin(response.url, link) for link in lxml.html.fromstring(response.text).xpath("//a/@href")
            }
            pages = {link for link in links if link.startswith(home) and link.endswith("/")}
            waiting += pages - found
            found |= pages
    for stored in (
        "担当者が確認しました",
        "It is 30.",
        "Otterfile has no fax gateway.",
        "招待の有効期限は7日間です",
    ):
        assert stored in shown


def test_old_pages_faqs_and_rulings_still_answer(upgraded):
    expected = {**ANSWERED, **FAQ, RULED_ON: "30 days"}
    *answers, disputed = upgraded.ask(*expected, UNRULED)
    for decision, (question, answer) in zip(answers, expected.items(), strict=True):
        assert decision["action"] == "publish_ai_draft", (question, decision["receipt"]["blockers"])
        assert answer in decision["text"]
    assert [each["code"] for each in disputed["receipt"]["blockers"]] == ["evidence_conflict"]
