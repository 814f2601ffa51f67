from django.apps import AppConfig
from django.contrib.admin.apps import AdminConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class DeskConfig(AppConfig):
    name = "delivery.desk"
    verbose_name = _("Desk")


class DeskAdminConfig(AdminConfig):
    default_site = "delivery.desk.site.DeskAdminSite"

    def ready(self) -> None:
        from delivery.desk.roles import sync_roles

        super().ready()
        post_migrate.connect(sync_roles, sender=self)
