"""Erasure in two steps: see what matches, then confirm."""

from typing import Any

from django.db import transaction
from django.db.models import Model
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import roles
from delivery.desk.erasure_preview import Preview, preview
from delivery.desk.models import SavedQuestion
from delivery.desk.screens.base import Screen, action
from delivery.erasure import requests
from delivery.ledger.states import Overtaken
from delivery.models import Account, Attempt, Conversation, Message, Note, Ticket
from provenance.erasure import erase_sources
from provenance.erasure_queue import erase, under_way
from provenance.errors import Refused
from provenance.models import Capture, Source
from provenance.text.characters import storable
from receipts.models import Faq, Lesson

SHOWN = 50  # of each kind
SECONDS_ON_SCREEN = 3  # how long the request waits before it leaves the erasure to a worker
_LISTS: dict[str, type[Model]] = {
    "conversations": Conversation,
    "sources": Source,
    "replies": Attempt,
    "notes": Note,
    "faqs": Faq,
    "test_questions": SavedQuestion,
    "lessons": Lesson,
    "tickets": Ticket,
    "faqs_to_read": Faq,
    "holders": Source,
    "edited_copies": Source,
    "naming_conversations": Conversation,
}


class EraseScreen(Screen):
    permission_required = roles.ERASE
    template = "desk/erase.html"

    def context(self) -> dict[str, Any]:
        context: dict[str, Any] = {"title": _("Erase"), "most": SHOWN, "under_way": under_way()}
        context["channels"] = Account.objects.order_by("channel").values_list("channel", flat=True).distinct()
        try:
            named = self._named()
        except Refused as refusal:
            return context | {"problem": str(refusal)}
        affected = preview(named, self._asked("author"))
        captures = Capture.objects.filter(source__in=named.get(erase_sources, [])[:1]).exclude(author_id="")
        shown = _first_rows(affected)
        first_mention = {each.conversation: each.context for each in reversed(affected.mentions)}
        return context | {
            "preview": affected,
            "shown": shown,
            "staying": [(chat, first_mention[chat.pk]) for chat in shown["naming_conversations"]],
            "faqs_showing": Faq.objects.filter(pk__in=affected.faqs_showing).order_by("pk"),
            "is_cut": any(len(getattr(affected, name)) > SHOWN for name in (*_LISTS, "mentions")),
            "by_author": None if self._asked("author") else captures.last(),
        }

    @action(roles.ERASE, gettext_noop("Erased the text."), atomic=False)
    def do_erase(self) -> None:
        if not self.field("understood"):
            raise Refused(_("Tick the box to confirm. Erasure cannot be undone."))
        named = self._named()
        if not (affected := preview(named)):
            raise Refused(_("Nothing matches."))
        if self.field("seen") != affected.digest:
            raise Overtaken(_("What this would erase has changed. Nothing was erased: read the list again."))
        with transaction.atomic():  # logged first, because the erasure goes on even if the request is cut off
            for subject in self._subjects(named):
                self.log(subject)
        if not erase(named, actor=self.user.get_username(), seconds=SECONDS_ON_SCREEN):
            self.tell(_("The erasure has begun, and goes on in the background."))
        if search := self._asked("then"):  # the address that led here is still to be erased
            self.next_url = f"{self.request.path}?{search}"

    def _asked(self, name: str) -> str:
        return storable(self.request.GET.get(name, "")).strip()

    def _named(self) -> requests.ErasureTargets:
        if self._asked("message").isdecimal():
            return requests.message(int(self._asked("message")[:20]))
        if self._asked("source").isdecimal():
            return requests.source(int(self._asked("source")[:20]))
        if author := self._asked("author"):
            return requests.person(author, self._asked("channel"))
        return requests.sources_at(self._asked("address"))

    def _subjects(self, named: requests.ErasureTargets) -> list[Model]:
        if self._asked("message").isdecimal():
            return [Message.objects.get(pk=self._asked("message")[:20])]
        return requests.records_in(named)


def _first_rows(affected: Preview) -> dict[str, Any]:
    return {
        name: model._default_manager.filter(pk__in=getattr(affected, name)[:SHOWN]).order_by("pk")
        for name, model in _LISTS.items()
    }
