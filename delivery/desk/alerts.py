"""Alerts to staff about askers who wait and public replies that are held, and emails of replies."""

import hmac
import json
import logging
import re
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Case, Exists, OuterRef, QuerySet, When
from django.db.models.functions import Coalesce
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from delivery.channels.mail.sending import submit_by_own_server
from delivery.channels.protocol import Outcome
from delivery.chat.forwarding import review_ends_at
from delivery.chat.handoff import handoff_opened
from delivery.chat.hours import deadline
from delivery.chat.waiting import open_handoff, waiting, with_waits
from delivery.desk.reason_labels import reason_to_wait, why
from delivery.desk.reply_email import reply_email
from delivery.ledger.states import attempt_moved
from delivery.models import Attempt, Conversation, Handoff, Notification
from delivery.models.attempts import State
from provenance import outbound
from provenance.runtime.jobs import SWEEP_BATCH, Queue, chore, claim, job
from receipts.door import Door

logger = logging.getLogger(__name__)

Event, Route = Notification.Event, Notification.Route
MAX_TRIES = 8  # about an hour, which outlasts a mail server's greylisting
FIRST_WAIT = timedelta(seconds=30)
LONGEST_NAME = 60
# An asker picks their own name. In a team's chat these would make a mention or a disguised link of it.
_MARKUP = re.compile(r"[<>@\[\]\s]+")


class NotSent(Exception):
    def __init__(self, message: str, *, retry: bool = True) -> None:
        super().__init__(message)
        self.retry = retry


def recent_failure() -> Notification | None:
    """The last notification of a route, if it was tried in the past day and failed."""
    tried = Notification.objects.filter(tried_at__gte=timezone.now() - timedelta(days=1)).order_by("tried_at")
    latest = (tried.filter(route=route).last() for route in Route)
    return next((each for each in latest if each and not each.sent_at), None)


@chore(Queue.SEND, every=timedelta(seconds=5))
def raise_alerts() -> None:
    if _routes():
        for conversation in _unannounced(waiting()).order_by("since")[:SWEEP_BATCH]:
            with transaction.atomic():
                _announce(conversation.lock())


@receiver(handoff_opened)
def alert_at_once(handoff: Handoff, **signal: Any) -> None:
    """Does not wait for `raise_alerts`, because a command such as `reconcile` runs no chores."""
    if _routes():
        _announce(handoff.conversation)


def _routes() -> list[str]:
    recipients = {
        Route.EMAIL: settings.COUNTERFOIL_ALERT_EMAILS,
        Route.WEBHOOK: settings.COUNTERFOIL_ALERT_WEBHOOK_URL,
    }
    return [route for route in Route if recipients[route]]


def _standing_alerts() -> QuerySet[Notification]:
    """An alert ends with its handoff, so a question that is still open afterwards raises a new one."""
    return Notification.objects.filter(handoff__closed_at=None)


def _unannounced(conversations: QuerySet[Any]) -> QuerySet[Any]:
    # A handoff that nobody has taken needs its own alert, even if an older question has had one.
    news_at = Coalesce(Case(When(handoff__taken_at=None, then="handoff__waiting_since")), "since")
    told = _standing_alerts().filter(conversation=OuterRef("pk"), raised_at__gte=OuterRef("news_at"))
    return conversations.annotate(news_at=news_at).filter(~Exists(told), since__isnull=False)


def _announce(conversation: Conversation) -> None:
    """The caller holds the conversation's lock, so two runs raise one alert."""
    wait = _unannounced(with_waits().filter(pk=conversation.pk)).first()
    if wait is None:
        return
    now, overdue_at = timezone.now(), deadline(wait.since)
    if overdue_at <= now:  # or both alerts would go out together
        overdue_at = deadline(now)
    conversation.alerts.filter(event=Event.OVERDUE, sent_at=None).update(due_at=None)
    # A channel's clock may be ahead of ours.
    raised_at = max(now, wait.news_at)
    about = {"conversation": conversation, "handoff": open_handoff(conversation), "raised_at": raised_at}
    for route in _routes():
        # A help desk learns of the wait from its ticket. If no ticket goes out, the overdue alert still does.
        if not conversation.goes_to_help_desk or review_ends_at(conversation):
            _plan(Event.OPENED, route, **about)
        Notification.objects.create(event=Event.OVERDUE, route=route, due_at=overdue_at, **about)


@receiver(attempt_moved)
def plan_draft_alert(attempt: Attempt, **signal: Any) -> None:
    """A public reply has no conversation to wait in. Each time it is held, it can become overdue once."""
    if not attempt.account.traits.public:
        return
    attempt.notifications.update(due_at=None)
    if attempt.state == State.HELD:
        now = timezone.now()
        for route in _routes():
            attempt.notifications.create(
                event=Event.DRAFT_OVERDUE, route=route, raised_at=now, due_at=deadline(now)
            )


@receiver(attempt_moved)
def plan_reply_email(attempt: Attempt, **signal: Any) -> None:
    if attempt.state != State.VERIFIED or not (attempt.written_by_id or attempt.approved_by_id):
        return
    if attempt.account.traits.mailbox:  # the reply itself was the email
        return
    if Attempt.objects.filter(pk=attempt.pk, conversation__contact_email__contains="@").exists():
        _plan(Event.REPLY, Route.EMAIL, attempt=attempt)


def _plan(event: str, route: str, **subject: Any) -> None:
    notify.enqueue(Notification.objects.create(event=event, route=route, due_at=timezone.now(), **subject).pk)


def pending() -> QuerySet[Notification]:
    return Notification.objects.filter(sent_at=None)


@job(Queue.SEND, rows=pending)
def notify(notification_id: int) -> None:
    if not claim(pending(), notification_id):
        return
    row = Notification.objects.filter(pk=notification_id)
    notification = row.get()
    content = _content(notification)
    if content is None:
        row.update(due_at=None)
        return
    now, tries = timezone.now(), notification.tries + 1
    try:
        if isinstance(content, EmailMessage):
            _email(notification, content)
        elif notification.route == Route.EMAIL:
            _email(notification, _alert_email(notification, content))
        else:
            _post(content)
    except NotSent as failure:
        logger.warning("Notification %s (%s) was not sent: %s", notification_id, notification, failure)
        again = now + FIRST_WAIT * 2 ** (tries - 1) if failure.retry and tries < MAX_TRIES else None
        row.update(tries=tries, tried_at=now, due_at=again, last_error=str(failure))
    else:
        row.update(tries=tries, tried_at=now, due_at=None, last_error="", sent_at=now)


def _content(notification: Notification) -> EmailMessage | dict[str, Any] | None:
    if notification.attempt is None:
        return _alert(notification)
    if notification.is_alert:
        return _draft_alert(notification, notification.attempt)
    return reply_email(notification.attempt)


def _draft_alert(notification: Notification, draft: Attempt) -> dict[str, Any] | None:
    """None once someone has decided. It names no author and quotes nothing."""
    if draft.state != State.HELD or draft.erased_at or notification.raised_at is None:
        return None
    url = settings.COUNTERFOIL_PUBLIC_URL + reverse("admin:delivery_attempt_change", args=[draft.pk])
    return {
        "id": f"{notification.event}:{draft.pk}:{notification.pk}",
        "event": notification.event,
        "delivery": draft.pk,
        **dict.fromkeys(("conversation", "asker", "owner")),  # so that a receiver finds every field
        "account": draft.account.name,
        "reason": draft.reason,
        **dict.fromkeys(("opened_at", "waiting_since"), notification.raised_at.isoformat()),
        "url": url,
        "text": f"{notification.get_event_display()}: {_('Delivery')} {draft.pk}. {why(draft.reason)} {url}",
    }


def _alert(notification: Notification) -> dict[str, Any] | None:
    """None once that wait is over. It is written only now, so it never names someone who was erased."""
    if not _standing_alerts().filter(pk=notification.pk).exists():
        return None
    wait = with_waits().filter(pk=notification.conversation_id, since__lte=notification.raised_at).first()
    if wait is None:
        return None
    handoff, asker = open_handoff(wait), _asker(wait)
    reason = reason_to_wait(handoff)
    url = settings.COUNTERFOIL_PUBLIC_URL + reverse("admin:delivery_conversation_change", args=[wait.pk])
    return {
        "id": f"{notification.event}:{wait.pk}:{notification.pk}",
        "event": notification.event,
        "conversation": str(wait.pk),
        "account": wait.account.name,
        "asker": asker,
        "reason": reason,
        "opened_at": (handoff.opened_at if handoff else wait.since).isoformat(),
        "waiting_since": wait.since.isoformat(),
        "owner": handoff.owner.get_username() if handoff and handoff.owner else None,
        "url": url,
        "text": f"{notification.get_event_display()}: {asker}. {why(reason)} {url}",
    }


def _asker(conversation: Conversation) -> str:
    """Never their id, which may be an address. The short code can be searched for in the inbox."""
    name = _MARKUP.sub(" ", Door().text(conversation.asker_name)).strip() or _("Visitor")
    return f"{Truncator(name).chars(LONGEST_NAME)} {str(conversation.pk)[:8]}"


def _post(alert: dict[str, Any]) -> None:
    body = json.dumps(alert).encode()
    headers = {"Content-Type": "application/json"}
    if secret := settings.COUNTERFOIL_ALERT_WEBHOOK_SECRET:
        stamp = int(timezone.now().timestamp())
        digest = hmac.new(secret.encode(), f"{stamp}.".encode() + body, "sha256").hexdigest()
        headers["X-Counterfoil-Signature"] = f"t={stamp},v1={digest}"
    url, timeout = settings.COUNTERFOIL_ALERT_WEBHOOK_URL, settings.COUNTERFOIL_SEND_TIMEOUT
    try:
        reply = outbound.call("POST", url, timeout=timeout, data=body, headers=headers)
    except outbound.NoReply as error:
        raise NotSent(str(error)) from None
    if reply.status >= 300:
        raise NotSent(f"HTTP {reply.status}")


def _email(notification: Notification, message: EmailMessage) -> None:
    message.extra_headers["Auto-Submitted"] = "auto-generated"
    # A reply stops being due before it is sent, so that a crash cannot email the asker twice.
    if not notification.is_alert:
        Notification.objects.filter(pk=notification.pk).update(due_at=None)
    sent = submit_by_own_server(message.message())
    if sent.outcome != Outcome.ACCEPTED:
        # Staff would rather be told twice than not at all.
        is_worth_a_copy = sent.outcome == Outcome.UNKNOWN and notification.is_alert
        raise NotSent(sent.detail, retry=sent.outcome == Outcome.NOT_NOW or is_worth_a_copy)
    if sent.service_reply:  # Another try would repeat it to those who have it.
        raise NotSent(sent.service_reply, retry=False)


def _alert_email(notification: Notification, alert: dict[str, Any]) -> EmailMessage:
    who = alert["asker"] or f"{_('Delivery')} {alert['delivery']}"
    subject = f"[Counterfoil] {notification.get_event_display()}: {who} ({alert['account']})"
    lines = _about_the_wait(alert) if alert["asker"] else [why(alert["reason"])]
    return EmailMessage(subject, "\n".join([*lines, "", alert["url"]]), to=settings.COUNTERFOIL_ALERT_EMAILS)


def _about_the_wait(alert: dict[str, Any]) -> list[str]:
    since = timezone.localtime(datetime.fromisoformat(alert["waiting_since"]))
    return [
        _("%(asker)s has been waiting since %(time)s.")
        % {"asker": alert["asker"], "time": f"{since:%F %R %Z}"},
        why(alert["reason"]),
        f"{_('Owner')}: {alert['owner']}" if alert["owner"] else _("No owner"),
    ]
