"""Connecting a language model, and seeing how it did in its trial."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import audit, roles
from delivery.desk.model_form import ModelForm
from delivery.desk.screens.base import Screen, action
from delivery.ledger.states import Overtaken
from receipts import llm
from receipts.models import ModelConnection
from receipts.pipeline.models_in_use import failed_trials
from receipts.pipeline.with_model.roles import Outcome, try_roles
from receipts.pipeline.with_model.trial import stored_trial


class LanguageModelScreen(Screen):
    permission = "receipts.view_modelconnection"
    template = "desk/language_model.html"

    outcomes: list[Outcome] | None = None

    @cached_property
    def form(self) -> ModelForm:
        typed = self.request.POST if self.field("do") == "test" else None
        return ModelForm(ModelConnection.objects.first(), typed)

    def context(self) -> dict[str, Any]:
        server = llm.drafting_server()
        return {
            "title": _("Language model"),
            "server": server,
            "trial": server and stored_trial(llm.separate_checker(for_public_thread=False) or server),
            "failed_trials": [] if self.outcomes else failed_trials(),
            "is_from_environment": bool(settings.COUNTERFOIL_LLM_URL),
            "form": self.form,
            "outcomes": self.outcomes,
        }

    def post(self, request: HttpRequest, **route: Any) -> HttpResponse:
        """The page answers a test itself, because only the checker's result is stored."""
        if self.field("do") != "test":
            return super().post(request, **route)
        self.require(roles.CONNECT_MODEL)
        if settings.COUNTERFOIL_LLM_URL:
            self.outcomes = try_roles(llm.drafting_server())
            return self.page()
        if not self.form.is_valid():
            messages.error(request, _("Not saved. Correct what is marked below."))
            return self.page(status=400)
        self.outcomes = try_roles(self.form.server)
        # A slip in the address or the key must not cut off a model that works.
        if self.outcomes[0].unreachable:
            messages.error(request, _("Not saved. The server could not be asked."))
            return self.page(status=400)
        connection = self.form.save()
        audit.record(request, connection, gettext_noop("Connected a language model."))
        self.form = ModelForm(connection)
        return self.page()

    @action(roles.CONNECT_MODEL, gettext_noop("Disconnected the language model."))
    def do_disconnect(self) -> ModelConnection:
        if not ModelConnection.objects.all().delete()[0]:
            raise Overtaken(_("Someone else has already done that."))
        return ModelConnection()
