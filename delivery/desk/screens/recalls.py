"""Passages that have changed since answers cited them. Each is settled once, for all its answers."""

from itertools import chain
from typing import Any

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import recall_decisions, roles
from delivery.desk.changed_passages import changed_passages
from delivery.desk.screens.base import Screen, action
from delivery.ledger.states import Overtaken
from delivery.models import Attempt
from provenance.models import Source

PAGE, MOST_EXAMPLES = 10, 5


class RecallsScreen(Screen):
    permission_required = "delivery.view_attempt"
    template = "desk/recalls.html"

    def context(self) -> dict[str, Any]:
        source_id = self.request.GET.get("source", "")
        passages = [each for each in changed_passages() if source_id in ("", str(each.source_id))]
        page = Paginator(passages, PAGE).get_page(self.request.GET.get("page"))
        latest = [each.answer_ids[:MOST_EXAMPLES] for each in page]
        answers = Attempt.objects.select_related("account", "receipt").in_bulk(list(chain(*latest)))
        return {
            "title": _("Recalled answers"),
            "source_id": source_id,
            "page": page,
            "passages": [(each, [answers[pk] for pk in ids]) for each, ids in zip(page, latest, strict=True)],
            "in_progress": recall_decisions.answers_in_progress(),
        }

    # Neither is atomic, because finding the passage reads every answer that cited it, which can be slow.

    @action(roles.APPROVE, gettext_noop("Corrected the answers that cited a passage."), atomic=False)
    def do_correct(self) -> Source:
        posted = self.request.POST
        texts = dict(zip(posted.getlist("language"), posted.getlist("text"), strict=False))
        if not texts:
            raise BadRequest("There is no correction.")
        self.tell(_("The correction is on its way to the askers."))
        return self._decide(texts)

    @action(
        roles.APPROVE, gettext_noop("Decided that the answers that cited a passage still hold."), atomic=False
    )
    def do_dismiss(self) -> Source:
        return self._decide(None)

    def _decide(self, texts: dict[str, str] | None) -> Source:
        found = [each for each in changed_passages() if each.source_id == self.number("source")]
        passage = next((each for each in found if self.field("excerpt") in each.hashes), None)
        if passage is None:
            raise Overtaken(_("Someone else has already dealt with this recall."))
        if passage.mark != self.field("seen"):
            raise Overtaken(_("The source has changed again. Read what it says now."))
        recall_decisions.decide(passage, by=self.user, texts=texts)
        if len(found) > 1:
            self.next_url = self.request.get_full_path()
        return Source.objects.get(pk=passage.source_id)
