from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.contrib.auth.models import User

from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand, createsuperuser.Command):
    """Django's own, which here may be the first command on an empty data folder."""

    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        earlier = list(User.objects.values_list("pk", flat=True))
        super().handle(*args, **options)
        for user in User.objects.filter(is_superuser=True).exclude(pk__in=earlier):
            self.log_change(None, user, ["username", "email", "is_superuser"])
