"""The inbox's trays as one list: searched, sorted and paged."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from delivery.desk.inbox import LABELS, PAGE, TRAYS, WITH_STAFF, InboxItem, Tray
from delivery.models import Account, Attempt, Conversation, InboundEvent, Message, Notification
from provenance.models import Import, Source
from provenance.text.characters import storable
from receipts.models import ConflictRecord, Faq, Recall

MOST_WORDS, LONGEST_SEARCH = 8, 200
_SEARCHED: dict[type[Model], list[str]] = {
    Conversation: [
        "id",
        "asker_name",
        "asker_id",
        "contact_email",
        "account__name",
        "handoff__owner__username",
    ],
    Attempt: ["text", "target_url", "account__name", "receipt__question"],
    ConflictRecord: ["receipt__question"],
    Recall: ["evidence__title", "evidence__url", "evidence__excerpt"],
    Import: ["target"],
    Notification: ["attempt__text"],
    InboundEvent: ["account__name"],
    Account: ["name"],
    Source: ["title", "url"],
    Faq: ["question"],
}


@dataclass(frozen=True)
class Listing:
    user: User
    show: str = ""  # a kind, "mine" or "unowned". Empty for all that needs someone
    search: str = ""
    newest_first: bool = False

    def page(self, number: str | None = None, size: int | None = None) -> Page[Any]:
        """A page of `InboxItem`s. Every row's time is read for sorting, but only these rows are loaded."""
        order = [(since, tray, pk) for tray, rows in self._shown.items() for since, pk in rows]
        order.sort(key=lambda row: row[0], reverse=self.newest_first)
        order.sort(key=lambda row: row[1] is WITH_STAFF)  # after whoever waits
        page = Paginator(order, size or PAGE).get_page(number)
        loaded = {
            (tray, row.pk): tray.item(tray.kind, row)
            for tray in {tray for _since, tray, _pk in page}
            for row in tray.rows().filter(pk__in=[pk for _since, own, pk in page if own is tray])
        }
        # A row may have been settled between the two reads.
        items = [loaded[tray, pk] for _since, tray, pk in page if (tray, pk) in loaded]
        return Page(items, page.number, page.paginator)

    def counts(self) -> dict[str, int]:
        totals = dict.fromkeys(LABELS, 0)
        for tray in _visible(self.user):
            is_read = tray in self._shown and self.show in ("", tray.kind)
            totals[tray.kind] += len(self._shown[tray]) if is_read else self._found(tray).count()
        return totals

    @cached_property
    def _shown(self) -> dict[Tray, list[tuple[Any, Any]]]:
        return {tray: list(rows.order_by("pk").values_list("since", "pk")) for tray, rows in self._chosen()}

    def _chosen(self) -> Iterator[tuple[Tray, QuerySet[Any]]]:
        for tray in _visible(self.user):
            if self.show == tray.kind or not (self.show or tray is WITH_STAFF):
                yield tray, self._found(tray)
            elif self.show == "mine" and tray.has_owners:
                yield tray, self._found(tray).filter(handoff__owner=self.user)
            elif self.show == "unowned" and tray.has_owners and tray is not WITH_STAFF:
                yield tray, self._found(tray).filter(handoff__owner=None)

    def _found(self, tray: Tray) -> QuerySet[Any]:
        rows, words = tray.rows(), storable(self.search[:LONGEST_SEARCH]).split()[:MOST_WORDS]
        return rows.filter(*(_containing(word, rows.model) for word in words))


def to_work_on(user: User, *conditions: Q) -> list[InboxItem]:
    """The oldest of what `user` can settle on a screen of the desk, less what colleagues own."""
    free = Q(handoff__owner=None) | Q(handoff__owner=user)
    trays = [tray for tray in _visible(user) if tray.acts_with and user.has_perm(tray.acts_with)]
    return [item for tray in trays for item in tray.items(free if tray.has_owners else Q(), *conditions)]


def _visible(user: User) -> list[Tray]:
    return [tray for tray in [*TRAYS, WITH_STAFF] if user.has_perm(tray.permission)]


def _containing(word: str, model: type[Model]) -> Q:
    found = Q(pk__in=[])
    for field in _SEARCHED[model]:
        found |= Q((f"{field}__{'istartswith' if field == 'id' else 'icontains'}", word))
    if model is Conversation:
        found |= Q(Exists(Message.objects.filter(conversation=OuterRef("pk"), capture__text__icontains=word)))
    return found
