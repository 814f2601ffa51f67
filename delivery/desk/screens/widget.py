from typing import Any

from django.conf import settings
from django.templatetags.static import static
from django.utils.html import escape
from django.utils.translation import gettext as _

from delivery.desk.origin import own_origin
from delivery.desk.screens.base import Screen
from delivery.models import Account


class WidgetScreen(Screen):
    permission = "delivery.view_account"
    template = "desk/widget.html"

    def context(self) -> dict[str, Any]:
        origin = own_origin(self.request)
        return {
            "title": _("Put the chat on your site"),
            "origin": origin,
            "tag": f'<script src="{escape(origin + static("counterfoil/widget.js"))}" defer></script>',
            "allowed_sites": settings.COUNTERFOIL_WIDGET_ORIGINS,
            "web": Account.web(),
        }
