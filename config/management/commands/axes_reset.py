from typing import Any

from axes.management.commands import axes_reset

from delivery.desk.audit import LIFTED_ANY_LOCKOUT
from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand, axes_reset.Command):
    """That of django-axes, with an audit entry."""

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        self.log(LIFTED_ANY_LOCKOUT)
