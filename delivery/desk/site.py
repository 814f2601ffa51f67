from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern, URLResolver, path
from django.utils.translation import gettext_lazy as _
from django.views.i18n import set_language

from delivery.desk.audit import Audited
from delivery.desk.insight.views import urls as insight_urls
from delivery.desk.navigation import sections
from delivery.desk.screens.erasing import EraseScreen
from delivery.desk.screens.inbox import InboxScreen, NextScreen
from delivery.desk.screens.public_reply import PublicReplyScreen
from delivery.desk.screens.recalls import RecallsScreen


class DeskAdminSite(admin.AdminSite):
    site_header = "Counterfoil"
    site_title = _("Counterfoil desk")
    index_title = _("Inbox")

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        own = admin_class or admin.ModelAdmin
        bases = (Audited,) if own is admin.ModelAdmin else (Audited, own)
        audited = type(own.__name__, bases, {"__module__": own.__module__})
        super().register(model_or_iterable, audited, **options)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        return {**context, "sections": sections(request, context["available_apps"])}

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return InboxScreen.as_view()(request)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        screens = {
            "next": NextScreen,
            "recalls": RecallsScreen,
            "erase": EraseScreen,
            "reply": PublicReplyScreen,
        }
        return [
            path("language/", set_language, name="set_language"),
            *(
                path(f"{name}/", self.admin_view(screen.as_view()), name=name)
                for name, screen in screens.items()
            ),
            *insight_urls(self),
            *super().get_urls(),
        ]
