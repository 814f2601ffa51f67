"""What every screen does: check permission, log the action, and keep what was typed when it is refused."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views import View

from delivery.desk import audit
from delivery.ledger.states import Overtaken
from provenance.runtime.errors import Refused

Handler = TypeVar("Handler", bound=Callable[[Any], Model])


@dataclass(frozen=True)
class ScreenAction:
    permission: str
    logged: str  # in English; it is translated when it is shown
    calls_out: bool


def action(permission: str, logged: str, *, calls_out: bool = False) -> Callable[[Handler], Handler]:
    """Marks the method `do_NAME`, which a form with `do=NAME` runs. It returns what it acted on."""

    def mark(handler: Handler) -> Handler:
        vars(handler)["action"] = ScreenAction(permission, logged, calls_out)
        return handler

    return mark


class Typed:
    """A refused form's fields. Each box takes its own back, and the page shows whatever no box took."""

    PROSE = ("text", "why")

    def __init__(self, posted: QueryDict) -> None:
        self.posted = posted
        self.do = posted.get("do", "")
        self.taken: set[str] = set()

    def take(self, do: str, field: str) -> str | None:
        if do != self.do:
            return None
        self.taken.add(field)
        return self.posted.get(field)

    def left_over(self) -> list[str]:
        return [text for name in self.PROSE if name not in self.taken and (text := self.posted.get(name))]


class Screen(View):
    permission = ""
    template = ""
    live_template = ""  # the parts that an open page fetches again and again

    next_url = ""
    outcome: tuple[int, str] | None = None  # replaces the action's own name as the message
    is_logged = False  # by the action itself, which knew more

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def context(self) -> dict[str, Any]:
        raise NotImplementedError

    def live_context(self) -> dict[str, Any]:
        return self.context()

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if self.permission:
            self.require(self.permission)
        return super().dispatch(request, *args, **kwargs)

    def get(self, request: HttpRequest, **route: Any) -> HttpResponse:
        if self.live_template and "live" in request.GET:
            return render(request, self.live_template, self.live_context())
        return self.page()

    def post(self, request: HttpRequest, **route: Any) -> HttpResponse:
        handler = getattr(self, f"do_{request.POST.get('do', '')}", None)
        if handler is None:
            raise BadRequest("No such action.")
        self.require(handler.action.permission)
        try:
            with nullcontext() if handler.action.calls_out else transaction.atomic():
                subject = handler()
                if not self.is_logged:
                    audit.record(request, subject, handler.action.logged)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return self.page(status=409 if isinstance(refusal, Overtaken) else 400)
        messages.add_message(request, *(self.outcome or (messages.SUCCESS, gettext(handler.action.logged))))
        return redirect(self.next_url or request.path)

    def page(self, status: int = 200) -> HttpResponse:
        context = {**admin.site.each_context(self.request), "typed": Typed(self.request.POST)}
        return render(self.request, self.template, context | self.context(), status=status)

    def require(self, permission: str) -> None:
        if not self.user.has_perm(permission):
            raise PermissionDenied

    def field(self, name: str) -> str:
        return self.request.POST.get(name, "")

    def number(self, name: str) -> int:
        try:
            return int(self.field(name))
        except ValueError:
            raise BadRequest(f"{name} must be a number.") from None
