"""Telling staff of a handoff, once and once more when it is overdue, and emailing a reply to its asker."""

import hmac
import json
import logging
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import QuerySet
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from delivery.chat.handoff import handoff_opened
from delivery.chat.hours import next_opening
from delivery.desk.reason_labels import why
from delivery.ledger.outgoing import outgoing
from delivery.ledger.states import attempt_moved
from delivery.models import Attempt, Handoff, Notification
from delivery.models.attempts import State
from provenance import outbound
from provenance.runtime.jobs import Queue, claim, job

logger = logging.getLogger(__name__)

Event, Route = Notification.Event, Notification.Route
MAX_TRIES = 6
FIRST_WAIT = timedelta(seconds=30)


class NotSent(Exception):
    def __init__(self, message: str, *, retry: bool = True) -> None:
        super().__init__(message)
        self.retry = retry


def deadline(since: datetime) -> datetime:
    """A wait that begins outside business hours is counted from the next opening."""
    return (next_opening(since) or since) + timedelta(minutes=settings.COUNTERFOIL_OVERDUE_MINUTES)


def recent_failure() -> Notification | None:
    """A route whose latest try, within a day, failed."""
    tried = Notification.objects.filter(tried_at__gte=timezone.now() - timedelta(days=1)).order_by("tried_at")
    latest = (tried.filter(route=route).last() for route in Route)
    return next((each for each in latest if each and not each.sent_at), None)


@receiver(handoff_opened)
def plan_alerts(handoff: Handoff, **signal: Any) -> None:
    wanted = {
        Route.EMAIL: settings.COUNTERFOIL_ALERT_EMAILS,
        Route.WEBHOOK: settings.COUNTERFOIL_ALERT_WEBHOOK_URL,
    }
    for route in (route for route, recipients in wanted.items() if recipients):
        _plan(Event.OPENED, route, handoff=handoff)
        Notification.objects.create(
            event=Event.OVERDUE, route=route, handoff=handoff, due_at=deadline(timezone.now())
        )


@receiver(attempt_moved)
def plan_reply_email(attempt: Attempt, **signal: Any) -> None:
    if attempt.state != State.VERIFIED or not (attempt.written_by_id or attempt.approved_by_id):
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
    if not _still_wanted(notification):
        row.update(due_at=None)
        return
    now, tries = timezone.now(), notification.tries + 1
    try:
        (_post if notification.route == Route.WEBHOOK else _email)(notification)
    except NotSent as failure:
        logger.warning("Notification %s (%s) was not sent: %s", notification_id, notification, failure)
        again = now + FIRST_WAIT * 2 ** (tries - 1) if failure.retry and tries < MAX_TRIES else None
        row.update(tries=tries, tried_at=now, due_at=again, last_error=str(failure))
    else:
        row.update(tries=tries, tried_at=now, due_at=None, last_error="", sent_at=now)


def _still_wanted(notification: Notification) -> bool:
    if attempt := notification.attempt:
        return bool(attempt.conversation and attempt.conversation.contact_email and not attempt.erased_at)
    handoff = notification.handoff
    is_unanswered = handoff is not None and not handoff.closed_at and not handoff.first_reply_at
    return notification.event == Event.OPENED or is_unanswered


def _alert(notification: Notification) -> dict[str, Any]:
    """It links to the conversation and quotes nothing of it."""
    handoff = notification.handoff
    assert handoff
    url = settings.COUNTERFOIL_PUBLIC_URL + reverse(
        "admin:delivery_conversation_change", args=[handoff.conversation_id]
    )
    return {
        "id": f"{notification.event}:{handoff.conversation_id}:{handoff.pk}",
        "event": notification.event,
        "conversation": str(handoff.conversation_id),
        "account": handoff.conversation.account.name,
        "reason": handoff.reason,
        "opened_at": handoff.opened_at.isoformat(),
        "owner": handoff.owner.get_username() if handoff.owner else None,
        "url": url,
        "text": f"{notification.get_event_display()}: {why(handoff.reason)} {url}",
    }


def _post(notification: Notification) -> None:
    body = json.dumps(_alert(notification)).encode()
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


def _email(notification: Notification) -> None:
    if not settings.COUNTERFOIL_EMAIL_URL:
        raise NotSent("COUNTERFOIL_EMAIL_URL is not set", retry=False)
    message = _reply_email(notification.attempt) if notification.attempt else _alert_email(notification)
    message.extra_headers["Auto-Submitted"] = "auto-generated"
    outbound.require_no_transaction()
    connected = False
    try:
        with get_connection() as connection:
            connected = True
            # From here it may have gone, so not even a crash sends it again.
            Notification.objects.filter(pk=notification.pk).update(due_at=None)
            connection.send_messages([message])
    except (OSError, ValueError) as error:  # its message can hold an address, so only its kind is kept
        raise NotSent(type(error).__name__, retry=not connected) from None


def _alert_email(notification: Notification) -> EmailMessage:
    alert = _alert(notification)
    subject = f"[Counterfoil] {notification.get_event_display()} ({alert['account']})"
    return EmailMessage(
        subject, f"{why(alert['reason'])}\n\n{alert['url']}\n", to=settings.COUNTERFOIL_ALERT_EMAILS
    )


def _reply_email(attempt: Attempt) -> EmailMessage:
    assert attempt.conversation
    reply = outgoing(attempt)
    sources = "\n".join(f"[{each.id}] {each.kind_label}: {each.title} {each.url}" for each in reply.sources)
    with translation.override(attempt.language):
        subject = _("A reply to your question")
        footer = _("You left this address in our support chat. To answer, please go back to the chat.")
    body = "\n\n".join(filter(None, [f"{reply.label}:", reply.text, *reply.limitations, sources, footer]))
    return EmailMessage(subject, body, to=[attempt.conversation.contact_email])
