"""Questions that were in flight when an install of 1.0.0 was upgraded."""

import json

import pytest

from tests.surface.install import Install

SCRIPT = """
import json
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

executor, release = MigrationExecutor(connection), [("delivery", "0001_initial")]
executor.migrate(release)
old = executor.loader.project_state(release).apps.get_model
account = old("delivery", "Account").objects.create(name="web", channel="web")


def chat(**fields):
    return old("delivery", "Conversation").objects.create(account=account, **fields)


def ask(conversation, name, **fields):
    conversation.messages.create(kind="user", native_id=name, **{"ai_consent": True, **fields})


drafting = chat(due_at=timezone.now())
ask(drafting, "earlier")
ask(drafting, "being drafted", is_open=True)
drafting.attempts.create(account=account, target="a", state="preparing")
ask(chat(), "undecided", ai_consent=None)
ask(chat(), "recalled", recalled_at=timezone.now())

waiting = chat(state="waiting")
receipt = old("receipts", "Receipt").objects.create(purpose="billing", policy={})
ask(waiting, "replied to")
waiting.messages.create(kind="staff")
ask(waiting, "held", receipt=receipt)
ask(waiting, "written since")
waiting.attempts.create(account=account, target="b", state="held", receipt=receipt)
waiting.handoffs.create(reason="review_required", waiting_since=timezone.now())

call_command("migrate", verbosity=0)
from delivery.models import Attempt, Message

questions = Message.objects.filter(kind="user").values_list("native_id", "status", "answer__state")
print(json.dumps([list(questions), Attempt.objects.get(target="a").state]))
"""


@pytest.mark.slow
def test_each_question_that_had_no_answer_is_open(tmp_path):
    questions, draft = json.loads(
        Install(tmp_path).run("shell", "--no-imports", "-c", f"exec({SCRIPT!r}, {{}})")
    )

    assert questions == [
        ["earlier", "answered", None],
        ["being drafted", "open", None],
        ["undecided", "open", None],
        ["recalled", "withdrawn", None],
        ["replied to", "answered", None],
        ["held", "stopped", "held"],
        ["written since", "open", None],
    ]
    assert draft == "cancelled"
