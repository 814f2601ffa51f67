"""Connecting a language model, and seeing how it did in its trial."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import audit, roles
from delivery.desk.language_model_form import LanguageModelForm
from delivery.desk.screens.base import Screen, action
from delivery.ledger.states import Overtaken
from provenance.errors import Refused
from receipts import llm
from receipts.models import ModelConnection
from receipts.pipeline.models_in_use import failed_trials
from receipts.pipeline.with_model.roles import Outcome, try_roles
from receipts.pipeline.with_model.trial import stored_trial


class LanguageModelScreen(Screen):
    permission_required = "receipts.view_modelconnection"
    template = "desk/language_model.html"

    outcomes: list[Outcome] | None = None

    @cached_property
    def form(self) -> LanguageModelForm:
        typed = self.request.POST if self.field("do") == "test" else None
        return LanguageModelForm(ModelConnection.objects.first(), typed)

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

    def act(self) -> HttpResponse:
        """Shows a test's outcomes without a redirect, because only the checker's is stored."""
        if self.field("do") != "test":
            return super().act()
        self.require(roles.CONNECT_MODEL)
        if settings.COUNTERFOIL_LLM_URL:
            self.outcomes = try_roles(llm.drafting_server())
            return self.page()
        if not self.form.is_valid():
            raise Refused(_("Not saved. Correct what is marked below."))
        self.outcomes = try_roles(self.form.server)
        # A slip in the address or the key must not cut off a model that works.
        if self.outcomes[0].unreachable:
            raise Refused(_("Not saved. The server could not be asked."))
        connection = self.form.save()
        audit.record(self.request, connection, gettext_noop("Connected a language model."))
        self.form = LanguageModelForm(connection)
        return self.page()

    @action(roles.CONNECT_MODEL, gettext_noop("Disconnected the language model."))
    def do_disconnect(self) -> ModelConnection:
        if not ModelConnection.objects.all().delete()[0]:
            raise Overtaken(_("Someone else has already done that."))
        return ModelConnection()
