"""The kinds of work that need a person. Each costs a fixed number of queries, however long it is."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Case, Count, Exists, F, Max, OuterRef, Prefetch, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, Left
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from delivery.accounts import state_of
from delivery.chat.hours import deadline
from delivery.chat.outbox import REMARKS
from delivery.chat.waiting import waiting, with_waits
from delivery.desk import failures, roles
from delivery.desk.changed_passages import changed_pages
from delivery.desk.reason_labels import STILL_OPEN, WROTE_AGAIN, reason_to_wait, why
from delivery.desk.receipt_panels import open_conflicts
from delivery.models import Attempt, Conversation, Handoff, Message
from delivery.models.attempts import TICKETS, State
from delivery.models.conversations import UNSETTLED
from provenance.models import Source
from receipts.models import ConflictRecord, Faq

PAGE = 50
PREVIEW = 200


@dataclass(frozen=True)
class InboxItem:
    kind: str
    url: str
    title: str
    why: str
    since: datetime
    where: str = ""
    owner: User | None = None
    is_overdue: bool = False
    more_open: int = 0
    tick: str = ""  # a conversation's checkbox value: its id, last question and owner as shown

    @property
    def place(self) -> tuple[float, str]:
        return self.since.timestamp(), self.url

    @property
    def label(self) -> str:
        return str(LABELS[self.kind])


@dataclass(frozen=True)
class Tray:
    """One kind of row in the inbox: its query, which annotates `since`, and how a row is shown."""

    kind: str
    permission: str
    rows: Callable[[], QuerySet[Any]]
    item: Callable[[str, Any], InboxItem]
    acts_with: str = ""  # "Next" leads here only for staff with this permission

    @property
    def has_owners(self) -> bool:
        return self.item is _conversation_item

    def items(self, *conditions: Q) -> list[InboxItem]:
        rows = self.rows().filter(*conditions).order_by("since")[:PAGE]
        return [self.item(self.kind, row) for row in rows]


LABELS = {
    "conversation": _("Waiting"),
    "draft": _("To approve"),
    "conflict": _("Conflict"),
    "unknown": _("May have been sent"),
    "failed": _("Failed"),
    "account": _("Failing account"),
    "recall": _("Recalled"),
    "source": _("Failing source"),
    "faq": _("Suspended FAQ"),
    "staff": _("With staff"),
}


def _with_row_details(conversations: QuerySet[Any]) -> QuerySet[Any]:
    said = Message.objects.filter(conversation=OuterRef("pk"), kind=Message.Kind.USER)
    # The oldest question that is open, or else the last. A "yes" or a press does not say what it is about.
    questions = said.filter(capture__erased_at=None).order_by(
        Case(When(status__in=UNSETTLED, offer=None, then="id")).asc(nulls_last=True),
        Case(When(REMARKS | Q(offer__isnull=False), then=1), default=0),
        "-id",
    )
    totals = said.order_by().values("conversation")
    handoffs = Handoff.objects.filter(closed_at=None).select_related("owner", "receipt")
    return (
        conversations.select_related("account")
        .prefetch_related(Prefetch("handoffs", handoffs.prefetch_related("receipt__suggested_from"), "open"))
        .annotate(
            question=Subquery(questions.values(start=Left("capture__text", PREVIEW))[:1]),
            last_question=Subquery(totals.values(last=Max("pk"))),
            open_count=Subquery(totals.values(count=Count("pk", filter=Q(status__in=UNSETTLED)))),
        )
    )


def _waiting(*, has_draft: bool) -> QuerySet[Any]:
    held = Attempt.objects.filter(state=State.HELD, conversation__isnull=False)
    drafted = Q(pk__in=held.exclude(kind=Attempt.Kind.SYSTEM).values("conversation"))
    return _with_row_details(waiting().filter(drafted if has_draft else ~drafted))


def _with_staff() -> QuerySet[Any]:
    silenced = with_waits().filter(pk__in=Handoff.objects.filter(closed_at=None).values("conversation"))
    tickets = Attempt.objects.filter(TICKETS, conversation=OuterRef("pk"), state=State.VERIFIED)
    here = silenced.exclude(Exists(tickets), state=Conversation.State.WAITING)
    return _with_row_details(here.filter(since=None).annotate(since=F("updated_at")))


def _conversation_item(kind: str, conversation: Any) -> InboxItem:
    handoff = next(iter(conversation.open), None)
    code = handoff.reason if handoff and kind == "draft" else reason_to_wait(handoff)
    if kind == "staff" and conversation.open_count:
        code = STILL_OPEN
    reason, owner = why(code), handoff.owner if handoff else None
    pages = handoff.receipt.suggested_from.all() if handoff and handoff.receipt else ()
    if (titles := [page.title for page in pages if page.title]) and code != WROTE_AGAIN:
        reason = " ".join(map(str, [reason, _("Suggested:"), ", ".join(titles)]))
    return InboxItem(
        kind,
        reverse("admin:delivery_conversation_change", args=[conversation.pk]),
        str(conversation.question or _("No question yet")),
        str(reason),
        conversation.since,
        " · ".join(filter(None, [str(conversation.account), conversation.asker_name])),
        owner,
        is_overdue=kind != "staff" and deadline(conversation.since) < timezone.now(),
        more_open=max((conversation.open_count or 0) - 1, 0),
        tick=f"{conversation.pk}:{conversation.last_question or 0}:{owner.pk if owner else ''}",
    )


def _attempts(attempts: QuerySet[Attempt]) -> QuerySet[Any]:
    return attempts.select_related("account").annotate(since=Coalesce("sent_at", "created_at"))


def _held_outside_handoffs() -> QuerySet[Any]:
    handed_back = Q(conversation__state=Conversation.State.AI) & ~Q(conversation__in=waiting().values("pk"))
    alone = Q(conversation=None) | Q(kind=Attempt.Kind.SYSTEM) | handed_back
    return _attempts(Attempt.objects.filter(alone, state=State.HELD))


def _attempt_item(kind: str, attempt: Any) -> InboxItem:
    return InboxItem(
        kind,
        reverse("admin:delivery_attempt_change", args=[attempt.pk]),
        attempt.text[:PREVIEW] or attempt.target_url or attempt.target,
        why(attempt.reason),
        attempt.since,
        str(attempt.account),
    )


def _recall_item(kind: str, recall: Any) -> InboxItem:
    url = reverse("admin:recalls", query={"source": recall.source_id})
    reason = _("A cited passage has changed. Decide once for all its answers.")
    return InboxItem(kind, url, recall.title or str(_("Erased")), str(reason), recall.since)


def _conflicts() -> QuerySet[Any]:
    return open_conflicts().select_related("receipt").annotate(since=F("receipt__created_at"))


def _conflict_item(kind: str, conflict: ConflictRecord) -> InboxItem:
    values = {"one": conflict.first_claim.get("value"), "other": conflict.second_claim.get("value")}
    return InboxItem(
        kind,
        reverse("admin:receipts_conflictrecord_change", args=[conflict.pk]),
        conflict.receipt.question[:PREVIEW] or str(conflict),
        _("One source says “%(one)s”, another “%(other)s”.") % values,
        conflict.receipt.created_at,
    )


def _failing_sources() -> QuerySet[Any]:
    failing = Source.objects.filter(failing_since__isnull=False, withdrawn_at=None, erased_at=None)
    return failing.annotate(since=F("failing_since"))


def _source_item(kind: str, source: Any) -> InboxItem:
    url = reverse("admin:provenance_source_change", args=[source.pk])
    return InboxItem(kind, url, str(source), source.last_error, source.since)


def _suspended_faqs() -> QuerySet[Any]:
    suspended = Faq.objects.filter(state=Faq.State.SUSPENDED, suspended_at__isnull=False)
    return suspended.exclude(suspended_because="").annotate(since=F("suspended_at"))


def _faq_item(kind: str, faq: Any) -> InboxItem:
    url = reverse("admin:receipts_faq_change", args=[faq.pk])
    return InboxItem(kind, url, str(faq), faq.get_suspended_because_display(), faq.since)


def _account_item(kind: str, account: Any) -> InboxItem:
    url, state = reverse("admin:delivery_account_change", args=[account.pk]), state_of(account)
    return InboxItem(kind, url, str(account), state.detail, state.at or account.since)


def _failure_tray(failed: failures.FailureKind) -> Tray:
    def item(kind: str, row: Any) -> InboxItem:
        url, failure = reverse("admin:failure", args=[failed.name, row.pk]), failed.describe(row)
        return InboxItem(kind, url, failure.title[:PREVIEW], failure.what, row.since)

    return Tray("failed", failed.permission, failed.unsettled, item, roles.CHECK_DELIVERY)


_CONVERSATIONS, _DELIVERIES = "delivery.view_conversation", "delivery.view_attempt"
TRAYS = [
    Tray(
        "conversation", _CONVERSATIONS, lambda: _waiting(has_draft=False), _conversation_item, roles.CONVERSE
    ),
    Tray("draft", _CONVERSATIONS, lambda: _waiting(has_draft=True), _conversation_item, roles.CONVERSE),
    Tray("draft", _DELIVERIES, _held_outside_handoffs, _attempt_item, roles.APPROVE),
    Tray("conflict", "receipts.view_conflictrecord", _conflicts, _conflict_item, roles.RULE),
    Tray(
        "unknown",
        _DELIVERIES,
        lambda: _attempts(Attempt.objects.filter(state=State.UNKNOWN, erased_at=None)),
        _attempt_item,
        roles.CHECK_DELIVERY,
    ),
    *map(_failure_tray, failures.KINDS.values()),
    Tray("account", "delivery.view_account", failures.failing_accounts, _account_item),
    Tray("recall", _DELIVERIES, changed_pages, _recall_item, roles.APPROVE),
    Tray("source", "provenance.view_source", _failing_sources, _source_item),
    Tray("faq", "receipts.view_faq", _suspended_faqs, _faq_item),
]
# Answered, but the AI stays silent in them until someone hands back.
WITH_STAFF = Tray("staff", _CONVERSATIONS, _with_staff, _conversation_item)
