"""What every screen does: check permission, log the action, and keep what was typed when it is refused."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE
from django.contrib.auth.mixins import PermissionRequiredMixin
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views import View

from delivery.desk import audit
from delivery.ledger.states import Overtaken
from provenance.errors import Refused

Handler = TypeVar("Handler", bound=Callable[[Any], Model | None])


@dataclass(frozen=True)
class ScreenAction:
    permission: str
    logged: str  # in English; it is translated when it is shown
    atomic: bool


def action(permission: str, logged: str, *, atomic: bool = True) -> Callable[[Handler], Handler]:
    """Marks the method `do_NAME`, which a form with `do=NAME` runs.

    The audit log names the record that the method returns, or else the screen's `subject`.
    An action that calls a service, or makes its own transactions, is not `atomic`.
    """

    def mark(handler: Handler) -> Handler:
        vars(handler)["action"] = ScreenAction(permission, logged, atomic)
        return handler

    return mark


class RefusedForm:
    """What was typed into a refused form. Each box gets its text back, and the page shows the rest apart."""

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


class Screen(PermissionRequiredMixin, View):
    permission_required: Any = ()
    template = ""
    live_template = ""  # the parts that an open page polls for
    subject: Any = None  # the record that the page is about, if there is one

    next_url = ""  # where a successful action leads, if not back to this page
    outcome: tuple[int, str] | None = None  # the message after an action, if not the action's own name
    is_logged = False

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def context(self) -> dict[str, Any]:
        raise NotImplementedError

    def live_context(self) -> dict[str, Any]:
        raise NotImplementedError

    def get(self, request: HttpRequest, **route: Any) -> HttpResponse:
        if self.live_template and "live" in request.GET:
            return render(request, self.live_template, self.live_context())
        return self.page()

    def post(self, request: HttpRequest, **route: Any) -> HttpResponse:
        try:
            return self.act()
        except Refused as refusal:
            messages.error(request, str(refusal))
            return self.page(status=409 if isinstance(refusal, Overtaken) else 400)

    def act(self) -> HttpResponse:
        handler = getattr(self, f"do_{self.field('do')}", None)
        if handler is None:
            raise BadRequest("No such action.")
        self.action: ScreenAction = handler.action
        self.require(self.action.permission)
        with transaction.atomic() if self.action.atomic else nullcontext():
            record = handler() or self.subject
            if not self.is_logged:
                self.log(record)
        messages.add_message(self.request, *(self.outcome or (messages.SUCCESS, gettext(self.action.logged))))
        return redirect(self.next_url or self.request.path)

    def log(self, record: Model, entry: Any = None, flag: int = CHANGE) -> None:
        """Writes an audit entry, by default the action's name. An action that calls this gets no other."""
        audit.record(self.request, record, self.action.logged if entry is None else entry, flag)
        self.is_logged = True

    def tell(self, outcome: str) -> None:
        self.outcome = (messages.SUCCESS, outcome)

    def warn(self, outcome: str) -> None:
        self.outcome = (messages.WARNING, outcome)

    def page(self, status: int = 200) -> HttpResponse:
        context = {**admin.site.each_context(self.request), "typed": RefusedForm(self.request.POST)}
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
