from functools import wraps
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.i18n import set_language

from delivery.desk.audited_admin import Audited
from delivery.desk.navigation import NavigationLink, sections
from delivery.desk.screens.base import Screen
from delivery.desk.screens.erasing import EraseScreen
from delivery.desk.screens.failure import FailureScreen
from delivery.desk.screens.faq_import import FaqImportScreen
from delivery.desk.screens.guide import GuideScreen
from delivery.desk.screens.inbox import InboxScreen, NextScreen
from delivery.desk.screens.insight import InsightScreen
from delivery.desk.screens.language_model import LanguageModelScreen
from delivery.desk.screens.lessons import LessonsScreen
from delivery.desk.screens.likely_sections import LikelySectionsScreen
from delivery.desk.screens.playground import PlaygroundScreen
from delivery.desk.screens.public_reply import PublicReplyScreen
from delivery.desk.screens.question_set import QuestionSetScreen
from delivery.desk.screens.recalls import RecallsScreen
from delivery.desk.screens.replay import ReplayScreen
from delivery.desk.screens.tickets import TicketImportScreen, TicketImportsScreen
from delivery.desk.screens.widget import WidgetScreen
from delivery.desk.signin import openid
from delivery.desk.signin.password_reset import AskForLink, SetNewPassword


class Page(NamedTuple):
    route: str
    screen: type[Screen]
    name: str
    section: str = ""  # of the side bar, if it is listed there
    label: Any = ""


PAGES = [
    Page("recalls/", RecallsScreen, "recalls", "work", _("Recalled answers")),
    Page("reply/", PublicReplyScreen, "reply", "work", _("New public reply")),
    Page("insight/", InsightScreen, "insight", "work", _("Insight")),
    Page("taught/", LessonsScreen, "lessons", "knowledge", _("Taught answers")),
    Page("try/", PlaygroundScreen, "try_question", "knowledge", _("Playground")),
    Page("test-set/", QuestionSetScreen, "test_set", "knowledge", _("Test set")),
    Page("tickets/", TicketImportsScreen, "tickets", "knowledge", _("Past tickets")),
    Page("erase/", EraseScreen, "erase", "knowledge", _("Erase")),
    Page("model/", LanguageModelScreen, "language_model", "setup", _("Language model")),
    Page("widget/", WidgetScreen, "widget", "setup", _("Widget")),
    Page("next/", NextScreen, "next"),
    Page("manual/<path:page>", GuideScreen, "guide"),
    Page("tickets/<int:pk>/", TicketImportScreen, "ticket_import"),
    Page("receipts/faq/import/", FaqImportScreen, "import_faqs"),
    Page("failed/<slug:kind>/<int:pk>/", FailureScreen, "failure"),
    Page("likely/<uuid:pk>/", LikelySectionsScreen, "likely_sections"),
    Page("replay/<int:pk>/", ReplayScreen, "replay"),
]


class DeskAdminSite(admin.AdminSite):
    site_header = "Counterfoil"
    site_title = _("Counterfoil desk")

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        own = admin_class or admin.ModelAdmin
        audited = type(own.__name__, (Audited, own), {"__module__": own.__module__})
        super().register(model_or_iterable, audited, **options)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        screens = [
            (page.section, NavigationLink(page.label, reverse(f"admin:{page.name}")))
            for page in PAGES
            if page.section and request.user.has_perm(page.screen.permission_required)
        ]
        return {
            **context,
            "sections": sections(request, context["available_apps"], screens),
            "has_single_sign_on": bool(settings.COUNTERFOIL_OIDC_ISSUER),
            "has_public_url": bool(settings.COUNTERFOIL_PUBLIC_URL),
        }

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """A refusal is a page of the desk too, with its side bar."""

        @wraps(view)
        def explained(request: HttpRequest, *args: Any, **route: Any) -> Any:
            try:
                return view(request, *args, **route)
            except PermissionDenied:
                why = _("Your role does not allow this. An administrator can give you another.")
                return self._refusal(request, 403, _("Not allowed"), why)
            except Http404:
                return self._refusal(request, 404, _("Not found"), _("There is no such page or record."))

        return super().admin_view(explained, cacheable)

    def _refusal(self, request: HttpRequest, status: int, title: Any, explanation: Any) -> HttpResponse:
        context = {**self.each_context(request), "title": title, "explanation": explanation}
        return render(request, "desk/refused.html", context, status=status)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if hasattr(request.user, "external_identity"):
            why = _("You use single sign-on, so your password is changed at your provider.")
            return self._refusal(request, 403, _("Not allowed"), why)
        return super().password_change(request, extra_context)

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return InboxScreen.as_view()(request)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [
            path("language/", set_language, name="set_language"),
            path("password/forgotten/", AskForLink.as_view(), name="forgotten_password"),
            path("password/new/<uidb64>/", SetNewPassword.as_view(), name="new_password"),
            path("openid/", openid.start, name="openid_start"),
            path("openid/callback/", openid.callback, name="openid_callback"),
            *(path(each.route, self.admin_view(each.screen.as_view()), name=each.name) for each in PAGES),
            *super().get_urls(),
        ]
