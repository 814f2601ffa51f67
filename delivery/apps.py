from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

# Importing these registers their jobs, chores, pre-send checks and signal receivers.
LISTENERS = [
    "delivery.chat.answer_job",
    "delivery.ledger.corrections",
    "delivery.erasure",
    "delivery.desk.alerts",
    "delivery.chat.inbound.events",
    "delivery.chat.inbound.pre_send_read",
    "delivery.ledger.sending",
    "delivery.public.mention_polling",
    "delivery.public.pre_send_checks",
    "delivery.ledger.vault_notes",
]


class DeliveryConfig(AppConfig):
    name = "delivery"
    verbose_name = _("Conversations and delivery")

    def ready(self) -> None:
        for module in LISTENERS:
            import_module(module)
