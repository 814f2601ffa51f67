"""What a process knows of as soon as Django is set up, before any view or command is imported."""

import json
import re
import subprocess
import sys
from importlib import import_module

import pytest

from tests.processes import ROOT, environment

LISTING = """
import json
from config.celery import app

print(json.dumps([task.queue for name, task in app.tasks.items() if name.startswith("counterfoil.")]))
"""


@pytest.mark.slow
def test_every_task_is_on_one_of_the_four_queues_that_operators_run_workers_for(tmp_path):
    settings = environment(tmp_path, CELERY_BROKER_URL=f"redis+socket://{tmp_path}/nowhere")
    queues = json.loads(subprocess.check_output([sys.executable, "-c", LISTING], env=settings, cwd=ROOT))
    assert set(queues) == {"fetch", "draft", "check", "send"}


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
