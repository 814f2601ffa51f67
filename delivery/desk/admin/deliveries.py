from django.contrib import admin
from django.utils.html import format_html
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
    list_display = ["wording", "status", "kind", "account", "created_at"]
    list_filter = ["state", "kind", "account"]
    list_select_related = ["account"]
    ordering = ["-id"]
    search_fields = ["text", "target_url", "=target", "=remote_id"]

    @admin.display(description=_("text"))
    def wording(self, attempt: Attempt) -> str:
        return Truncator(attempt.text or attempt.target_url or attempt.target).chars(80)

    @admin.display(description=_("state"), ordering="state")
    def status(self, attempt: Attempt) -> str:
        cause = "" if attempt.state == State.VERIFIED else why(attempt.reason)
        return format_html(
            '{}<div class="muted">{}</div>', badge(attempt.state, State(attempt.state).label), cause
        )
