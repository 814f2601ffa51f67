from django.contrib import admin
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from delivery.desk.admin.base import ScreenAdmin, badge
from delivery.desk.reason_labels import why
from delivery.desk.screens.delivery import DeliveryScreen
from delivery.models import Attempt
from delivery.models.attempts import State


@admin.register(Attempt)
class AttemptAdmin(ScreenAdmin):
    screen = DeliveryScreen
    list_display = ["wording", "status", "cause", "kind", "account", "created_at", "last_checked_at"]
    list_filter = ["state", "kind", "account"]
    list_select_related = ["account"]
    ordering = ["-id"]
    search_fields = ["text", "target_url", "=target", "=remote_id"]

    @admin.display(description=_("text"))
    def wording(self, attempt: Attempt) -> str:
        return Truncator(attempt.text or attempt.target_url or attempt.target).chars(80)

    @admin.display(description=_("state"), ordering="state")
    def status(self, attempt: Attempt) -> str:
        return badge(attempt.state, State(attempt.state).label)

    @admin.display(description=_("reason"))
    def cause(self, attempt: Attempt) -> str:
        return "" if attempt.state == State.VERIFIED else why(attempt.reason)
