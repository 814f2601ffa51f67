from importlib import import_module

from django.contrib.admin.apps import AdminConfig
from django.db.models.signals import post_migrate


class DeskAdminConfig(AdminConfig):
    default_site = "delivery.desk.site.DeskAdminSite"

    def ready(self) -> None:
        from delivery.desk.roles import sync_roles

        super().ready()
        import_module("delivery.desk.admin")
        post_migrate.connect(sync_roles, sender=self)
