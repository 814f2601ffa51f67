from getpass import getuser
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User

from delivery.desk.audit import NEW_PASSWORD
from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand, changepassword.Command):
    """Django's own, with an audit entry."""

    def handle(self, *args: Any, **options: Any) -> str | None:
        outcome = super().handle(*args, **options)
        self.log(NEW_PASSWORD, User.objects.get(username=options["username"] or getuser()))
        return outcome
