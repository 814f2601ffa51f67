"""A forgotten password, by Django's own tokens."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import views
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse_lazy
from django.utils.translation import gettext as _

from delivery.desk.origin import own_origin
from delivery.desk.signin import lockouts, signin_log
from provenance.runtime.limits import LimitReached, client_address, spend

PER_MAILBOX, PER_ADDRESS, PERIOD = 3, 30, timedelta(hours=1)


class AskForLink(views.PasswordResetView):
    template_name = "desk/signin/forgotten.html"
    email_template_name = "desk/signin/reset_email.txt"
    subject_template_name = "desk/signin/reset_subject.txt"
    success_url = reverse_lazy("admin:login")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        own = {"can_email": bool(settings.COUNTERFOIL_EMAIL_URL)}
        return super().get_context_data(**context) | admin.site.each_context(self.request) | own

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.COUNTERFOIL_EMAIL_URL:
            return self.form_invalid(form)
        try:
            spend(f"reset-from:{client_address(self.request)}", limit=PER_ADDRESS, per=PERIOD)
        except LimitReached as limit:
            form.add_error("email", str(limit))
            return self.form_invalid(form)
        # The same words whoever the address belongs to, and however often it was asked for.
        messages.success(
            self.request,
            _("If that address has a password here, a link is on its way. It works for an hour."),
        )
        self.extra_email_context = {"origin": own_origin(self.request)}
        with suppress(LimitReached):
            spend(f"reset-for:{form.cleaned_data['email'].casefold()}", limit=PER_MAILBOX, per=PERIOD)
            return super().form_valid(form)
        return redirect(self.success_url)


class SetNewPassword(views.PasswordResetConfirmView):
    template_name = "desk/signin/new_password.html"
    success_url = reverse_lazy("admin:login")

    def dispatch(self, request: HttpRequest, *args: Any, **route: Any) -> Any:
        # The token comes in the query, because paths are logged.
        if "token" in request.GET:
            request.session[views.INTERNAL_RESET_SESSION_TOKEN] = request.GET["token"]
            return redirect(request.path)
        return super().dispatch(request, *args, token=self.reset_url_token, **route)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | admin.site.each_context(self.request)

    def form_valid(self, form: Any) -> HttpResponse:
        lockouts.lift(form.user)
        signin_log.note(self.request, form.user, signin_log.PASSWORD_RESET)
        messages.success(self.request, _("Your password is set. Log in with it."))
        return super().form_valid(form)
