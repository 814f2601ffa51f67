from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import roles
from delivery.desk.failures import KINDS, FailureKind
from delivery.desk.models import Settlement
from delivery.desk.screens.base import Screen, action
from delivery.ledger.states import Overtaken


class FailureScreen(Screen):
    template = "desk/failure.html"

    @property
    def kind(self) -> FailureKind:
        if self.kwargs["kind"] not in KINDS:
            raise Http404
        return KINDS[self.kwargs["kind"]]

    @cached_property
    def subject(self) -> Any:
        self.require(self.kind.permission)
        return get_object_or_404(self.kind.failed(), pk=self.kwargs["pk"])

    @property
    def key(self) -> dict[str, Any]:
        return {"kind": self.kind.name, "row_id": self.subject.pk, "failed_at": self.subject.since}

    def context(self) -> dict[str, Any]:
        return {
            "title": _("Failed"),
            "failure": self.kind.describe(self.subject),
            "since": self.subject.since,
            "seen": self.subject.since.isoformat(),
            "settlement": Settlement.objects.filter(**self.key).first(),
        }

    @action(roles.CHECK_DELIVERY, gettext_noop("Settled the failure."))
    def do_settle(self) -> None:
        if self.field("seen") != self.subject.since.isoformat():
            raise Overtaken(_("It has failed again since you opened the page."))
        if not Settlement.objects.get_or_create(**self.key, defaults={"by": self.user})[1]:
            raise Overtaken(_("Someone else has already done that."))
        self.next_url = reverse("admin:next", query={"after": self.request.path})
