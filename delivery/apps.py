from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

# Importing these registers their jobs, chores, pre-send checks and signal receivers.
LISTENERS = [
    "delivery.chat.answering",
    "delivery.corrections",
    "delivery.erasure",
    "delivery.desk.alerts",
    "delivery.inbound.events",
    "delivery.inbound.last_look",
    "delivery.ledger.sending",
    "delivery.public.polling",
    "delivery.public.preflight",
    "delivery.vault",
]


class DeliveryConfig(AppConfig):
    name = "delivery"
    verbose_name = _("Conversations and delivery")

    def ready(self) -> None:
        for module in LISTENERS:
            import_module(module)
