"""Attempts as the commands print them."""

from typing import Any

from delivery.ledger.reasons import explain
from delivery.models import Attempt

COMMAND_LINE = "command line"  # the actor of whatever a command does


def as_json(attempt: Attempt) -> dict[str, Any]:
    return {
        "id": attempt.pk,
        "account": attempt.account.name,
        "target": attempt.target,
        "state": str(attempt.state),
        "reason": str(attempt.reason),
        "remote_id": attempt.remote_id,
        "detail": attempt.detail,
    }


def as_line(attempt: Attempt) -> str:
    notes = " ".join(filter(None, [explain(attempt.reason), attempt.remote_url or attempt.detail]))
    line = f"#{attempt.pk:<5} {attempt.state:<9} {attempt.account.name}  {attempt.target}  {notes}".rstrip()
    # A service's words must not steer the terminal.
    return "".join(character if character.isprintable() else " " for character in line)
