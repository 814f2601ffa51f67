"""The ledger's place in the vault, apart from what was observed."""

import json

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, QuerySet

from delivery.models import Attempt
from provenance.vault.export import SHELVES, Shelf
from provenance.vault.notes import note_path

FIELDS = ("id", "target", "slot", "kind", "state", "reason", "text", "remote_id", "remote_url", "receipt_id")
TIMES = ("created_at", "sent_at", "erased_at")
STEP_FIELDS = ("at", "from_state", "to_state", "actor", "reason")


def _attempts() -> QuerySet[Attempt]:
    attempts = Attempt.objects.select_related("account", "original__source").prefetch_related("history")
    return attempts.annotate(revision=F("version"))


def _attempt_file(attempt: Attempt) -> tuple[str, str]:
    original = attempt.original
    record = {
        "account": attempt.account.name,
        "channel": attempt.account.channel,
        **{name: getattr(attempt, name) for name in (*FIELDS, *TIMES)},
        "corrects": attempt.corrects_id,
        "replies_to": note_path(original.source, original.number) if original else None,
        "history": [{name: getattr(step, name) for name in STEP_FIELDS} for step in attempt.history.all()],
    }
    content = json.dumps(record, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    return f"delivery/attempt-{attempt.pk:03}.json", f"{content}\n"


SHELVES.append(Shelf("attempt", _attempts, _attempt_file))
