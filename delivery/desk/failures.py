"""What failed and will not be tried again. Each stays in the inbox until a person settles it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce, Now
from django.urls import reverse
from django.utils.translation import gettext as _

from delivery.accounts import state_of
from delivery.desk.models import Settlement
from delivery.ledger.reasons import Reason
from delivery.models import Account, Attempt, InboundEvent, Notification
from delivery.models.attempts import RELEASED, State
from provenance.models import Import


@dataclass(frozen=True)
class Failure:
    title: str
    what: str
    detail: str  # in the words of the service
    url: str


@dataclass(frozen=True)
class FailureKind:
    name: str
    permission: str
    failed: Callable[[], QuerySet[Any]]  # its rows carry `since`
    describe: Callable[[Any], Failure]

    def unsettled(self) -> QuerySet[Any]:
        settled = Settlement.objects.filter(
            kind=self.name, row_id=OuterRef("pk"), failed_at=OuterRef("since")
        )
        return self.failed().filter(~Exists(settled))


def _refused_replies() -> QuerySet[Any]:
    same = {name: OuterRef(name) for name in ("account", "target", "slot")}
    replaced = Attempt.objects.filter(pk__gt=OuterRef("pk"), **same).exclude(state__in=RELEASED)
    refused = Attempt.objects.filter(~Exists(replaced), state=State.FAILED, erased_at=None)
    return (
        refused.exclude(reason=Reason.CONFIRMED_NOT_POSTED)
        .select_related("account")
        .annotate(since=F("created_at"))
    )


def _refused_reply(attempt: Attempt) -> Failure:
    what = _("%(account)s refused this reply, so nobody has read it.") % {"account": attempt.account}
    if attempt.is_ticket:
        what = _("The mail server refused this ticket, so the help desk does not have it.")
    url = reverse("admin:delivery_attempt_change", args=[attempt.pk])
    return Failure(attempt.text or attempt.target_url, what, attempt.detail, url)


def _failed_imports() -> QuerySet[Any]:
    failed = Import.objects.filter(state=Import.State.FAILED).defer("upload")
    return failed.annotate(since=Coalesce("finished_at", "started_at"))


def _failed_import(run: Import) -> Failure:
    causes = [why for _where, why in run.summary.get("failures", [])[:1]]
    url = reverse("admin:provenance_import_change", args=[run.pk])
    return Failure(run.target, _("The import failed."), "".join(causes), url)


def _unsent_copies() -> QuerySet[Any]:
    """Emails of replies only. A failed alert needs no row, because its handoff is in the inbox already."""
    given_up = Notification.objects.filter(event=Notification.Event.REPLY, sent_at=None, due_at=None)
    unsent = given_up.filter(attempt__erased_at=None, tried_at__isnull=False)
    return unsent.select_related("attempt").annotate(since=F("tried_at"))


def _unsent_copy(email: Any) -> Failure:
    what = _("The asker left an address for this reply, and the email could not be sent.")
    url = reverse("admin:delivery_conversation_change", args=[email.attempt.conversation_id])
    return Failure(email.attempt.text, what, email.last_error, url)


def _lost_events() -> QuerySet[Any]:
    lost = InboundEvent.objects.filter(state=InboundEvent.State.UNCONFIRMED)
    return lost.select_related("account").annotate(since=F("received_at"))


def _lost_event(event: InboundEvent) -> Failure:
    what = _("A webhook told of a message that the service did not confirm. Someone may be waiting there.")
    url = reverse("admin:delivery_account_change", args=[event.account_id])
    return Failure(str(event.account), what, event.detail, url)


KINDS = {
    kind.name: kind
    for kind in [
        FailureKind("reply", "delivery.view_attempt", _refused_replies, _refused_reply),
        FailureKind("import", "provenance.view_import", _failed_imports, _failed_import),
        FailureKind("email", "delivery.view_conversation", _unsent_copies, _unsent_copy),
        FailureKind("event", "delivery.view_account", _lost_events, _lost_event),
    ]
}


def failing_accounts() -> QuerySet[Any]:
    """Nobody settles these. An account leaves the inbox once a call works, or once it is stopped."""
    accounts = Account.objects.filter(channel__in=set(settings.COUNTERFOIL_CHANNELS) - {"web"})
    failing = [account.pk for account in accounts if state_of(account).kind == "failing"]
    return Account.objects.filter(pk__in=failing).annotate(since=Coalesce("contact_at", Now()))
