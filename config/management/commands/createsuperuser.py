from django.contrib.auth.management.commands import createsuperuser

from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand, createsuperuser.Command):
    """Django's own, which here may be the first command on an empty data folder."""

    requires_migrations_checks = False
