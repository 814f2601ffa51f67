"""What a process knows of as soon as Django is set up, before any view or command is imported."""

import json
import re
import subprocess
import sys
from importlib import import_module

import pytest

from tests.processes import ROOT, environment

pytestmark = pytest.mark.slow

LISTING = """
import json
from config.celery import app
from delivery.ledger.preflight import CHECKS

tasks = {name: task.queue for name, task in app.tasks.items() if name.startswith("counterfoil.")}
print(json.dumps({"tasks": tasks, "checks": [check.__name__ for check in CHECKS]}))
"""

# A message that waits in the broker during an upgrade names its task, and operators run workers by queue.
RELEASED_TASKS = {
    "fetch": "sweep_fetch run_import refresh_source poll_mentions erase_deleted_posts embed_new_passages "
    "keep_vaults_current suspend_overdue_faqs expire_captures expire_receipts expire_conversations",
    "draft": "sweep_draft answer_conversation draft_public_reply translate",
    "check": "sweep_check check_public_reply apply_event read_thread list_threads start_polling "
    "forget_old_events clear_old_limits",
    "send": "sweep_send send_attempt reconcile_attempt notify",
}


@pytest.fixture(scope="module")
def registered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registration")
    settings = environment(folder, CELERY_BROKER_URL=f"redis+socket://{folder}/nowhere")
    return json.loads(subprocess.check_output([sys.executable, "-c", LISTING], env=settings, cwd=ROOT))


def test_every_released_task_keeps_its_name_and_queue(registered):
    released = {
        f"counterfoil.{name}": queue for queue in RELEASED_TASKS for name in RELEASED_TASKS[queue].split()
    }
    assert {name: registered["tasks"].get(name) for name in released} == released


def test_the_checks_before_a_send_are_in_place(registered):
    assert registered["checks"] == ["limit_automatic_mail", "read_the_thread", "check_the_public_thread"]


@pytest.mark.parametrize("app", ["delivery", "provenance", "receipts"])
def test_nothing_is_registered_only_because_another_module_happens_to_import_it(app):
    registers = re.compile(r"(?m)^@(job|chore|receiver|before_sending)\b")
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in (ROOT / app).rglob("*.py")
        if registers.search(path.read_text())
    }
    assert modules
    assert modules - set(import_module(f"{app}.apps").LISTENERS) == set()
