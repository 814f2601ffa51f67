from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class ReceiptsConfig(AppConfig):
    name = "receipts"
    verbose_name = _("Receipts and policy")

    def ready(self) -> None:
        # Importing these registers their jobs, chores and signal receivers.
        from receipts import faqs  # noqa: F401
        from receipts.policy.defaults import install_defaults
        from receipts.records import erasure, recall, translation  # noqa: F401

        post_migrate.connect(install_defaults, sender=self)
