"""A conversation's likely sections. A script fetches them, so that the page never waits for a search."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from delivery.desk import roles
from delivery.desk.likely_sections import questions_to_help_with, sections_for
from delivery.desk.receipt_panels import under_review
from delivery.desk.screens.base import Screen
from delivery.models import Conversation, Message
from provenance.errors import Refused
from receipts.models import EvidenceRecord, Receipt, Ruling


class LikelySectionsScreen(Screen):
    permission_required = roles.CONVERSE

    def get(self, request: HttpRequest, **route: Any) -> HttpResponse:
        conversation = get_object_or_404(Conversation.objects.select_related("account"), pk=route["pk"])
        asked = questions_to_help_with(conversation)
        ruling = Ruling.objects.order_by("id").values_list("pk", flat=True).last()
        _draft, _question, receipt = under_review(conversation)
        version = "-".join(map(str, [ruling, receipt and receipt.pk, *(each.pk for each in asked)]))
        if request.GET.get("shown") == version:
            return HttpResponse(status=204)
        above = {(each.capture_id, each.heading) for each in receipt.evidence.all()} if receipt else set()
        likely = []
        for question in asked:
            found = _offered(conversation, question)
            others = [
                each for each in found if not (each.capture_id and (each.capture_id, each.heading) in above)
            ]
            if others or not found:
                likely.append((question, others))
        context = {"conversation": conversation, "version": version, "likely": likely, "asked": asked}
        return render(request, "desk/parts/likely_sections.html", context)


def _offered(conversation: Conversation, question: Message) -> list[EvidenceRecord]:
    sections = []
    with suppress(Refused):  # its purpose is no longer offered
        sections = sections_for(conversation, question)
    return [EvidenceRecord.of(Receipt(), replace(each, id="")) for each in sections]
