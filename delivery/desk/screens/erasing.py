"""Erasure in two steps: see what matches, then confirm."""

from typing import Any

from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import audit, roles
from delivery.desk.erasure_preview import preview, sources_at
from delivery.desk.screens.base import Screen, action
from delivery.erasure import erase_message
from delivery.ledger.states import Overtaken
from delivery.models import Message
from provenance.erasure import erase_author, erase_source, written_by
from provenance.models import Source
from provenance.runtime.errors import Refused
from provenance.text.characters import storable

SHOWN = 50  # of each kind


class EraseScreen(Screen):
    permission = roles.ERASE
    template = "desk/erase.html"

    def context(self) -> dict[str, Any]:
        message = self._message()
        context: dict[str, Any] = {"title": _("Erase"), "shown": f":{SHOWN}", "most": SHOWN}
        try:
            first = self._sources().select_related("current").first()
        except Refused as refusal:
            return context | {"problem": str(refusal)}
        capture = message.capture if message else first.current if first else None
        return context | {
            "preview": preview(self._erase) if (message and message.text) or first else None,
            "by_author": capture if capture and capture.author_id and not self._asked("author") else None,
        }

    @action(roles.ERASE, gettext_noop("Erased the text."))
    def do_erase(self) -> Model:
        if not self.field("understood"):
            raise Refused(_("Tick the box to confirm. Erasure cannot be undone."))
        message = self._message()
        subjects: list[Model] = [message] if message else list(self._sources())
        if not subjects:
            raise Refused(_("Nothing matches."))
        if self.field("seen") != preview(self._erase).digest:
            raise Overtaken(_("What this would erase has changed. Nothing was erased: read the list again."))
        self._erase()
        for subject in subjects[1:]:
            audit.record(self.request, subject, "Erased the text.")
        return subjects[0]

    def _erase(self) -> None:
        actor = self.user.get_username()
        if message := self._message():
            erase_message(message, actor=actor)
        elif author := self._asked("author"):
            erase_author(author, channel=self._asked("channel"), actor=actor)
        else:
            for source in self._sources():
                erase_source(source, actor=actor)

    def _asked(self, name: str) -> str:
        return storable(self.request.GET.get(name, "")).strip()

    def _message(self) -> Message | None:
        number = self._asked("message")
        return get_object_or_404(Message, pk=number[:20]) if number.isdecimal() else None

    def _sources(self) -> QuerySet[Source]:
        standing = Source.objects.filter(erased_at=None).order_by("id")
        if author := self._asked("author"):
            return standing & written_by(author, self._asked("channel"))
        if self._asked("source").isdecimal():
            return standing.filter(pk=self._asked("source")[:20])
        return standing & sources_at(self._asked("address"))
