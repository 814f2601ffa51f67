from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class ReceiptsConfig(AppConfig):
    name = "receipts"
    verbose_name = _("Receipts and policy")

    def ready(self) -> None:
        import receipts.translation  # noqa: F401 (registers its job)
        from receipts import erasure, recall  # noqa: F401  (they register receivers and chores)
        from receipts.defaults import install_defaults

        post_migrate.connect(install_defaults, sender=self)
