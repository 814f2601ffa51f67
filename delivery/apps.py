from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

# Every module with a job, a chore, a pre-send check, a signal receiver or a shelf in the vault.
# Importing it registers them.
LISTENERS = [
    "delivery.chat.answer_job",
    "delivery.chat.forward_job",
    "delivery.chat.forwarding",
    "delivery.chat.inbound.events",
    "delivery.chat.inbound.helpdesks",
    "delivery.chat.inbound.history_polling",
    "delivery.chat.inbound.mailboxes",
    "delivery.chat.inbound.pre_send_read",
    "delivery.chat.reply_outcomes",
    "delivery.desk.alerts",
    "delivery.desk.audit",
    "delivery.desk.recall_decisions",
    "delivery.desk.signin.signin_log",
    "delivery.desk.staff_drafts",
    "delivery.desk.tickets.learning",
    "delivery.desk.trials.question_set",
    "delivery.desk.trials.replays",
    "delivery.erasure.erasers",
    "delivery.erasure.mentions",
    "delivery.erasure.tickets",
    "delivery.helpdesk_notes",
    "delivery.ledger.corrections",
    "delivery.ledger.reconciling",
    "delivery.ledger.sending",
    "delivery.ledger.vault_notes",
    "delivery.public.check_job",
    "delivery.public.draft_job",
    "delivery.public.mention_polling",
    "delivery.public.pre_send_checks",
]


class DeliveryConfig(AppConfig):
    name = "delivery"
    verbose_name = _("Conversations and delivery")

    def ready(self) -> None:
        for module in LISTENERS:
            import_module(module)
