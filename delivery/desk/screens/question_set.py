"""The test set: run it, and see what got better or worse."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.contrib.admin.models import ADDITION
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import roles
from delivery.desk.models import Grade, SavedQuestion, SetResult, SetRun
from delivery.desk.screens.base import Screen, action
from delivery.desk.trials.grading import compare
from delivery.desk.trials.pasted import add_pasted
from delivery.desk.trials.question_set import cited_by, start_run, unfinished
from delivery.ledger.states import Overtaken
from receipts.models import Purpose
from receipts.policy.purposes import purpose_named


class QuestionSetScreen(Screen):
    permission_required = "desk.view_savedquestion"
    template = "desk/trials/question_set.html"
    live_template = "desk/trials/progress.html"

    def live_context(self) -> dict[str, Any]:
        run = unfinished().first()
        if run is None:
            return {}
        return {
            "is_running": True,
            "done": run.results.filter(is_done=True).count(),
            "total": run.results.count(),
        }

    def context(self) -> dict[str, Any]:
        progress = self.live_context()  # first, so that a run that ends just now reloads the page
        finished = list(SetRun.objects.filter(is_finished=True).select_related("started_by").order_by("-id"))
        run, older = next(iter(finished), None), finished[1:]
        chosen = [each for each in older if str(each.pk) == self.request.GET.get("against")]
        earlier = next(iter(chosen or older), None)
        rows = compare(run, earlier)
        grades = Counter(row.now.grade for row in rows if row.now)
        return progress | {
            "title": _("Test set"),
            "run": run,
            "earlier": earlier,
            "older": older,
            "rows": rows,
            "grades": [
                (grade.label, grades[grade])
                for grade in reversed(Grade)
                if grades[grade] or grade != Grade.UNJUDGED
            ],
            "purposes": Purpose.objects.filter(is_active=True),
            "better": sum(row.movement > 0 for row in rows),
            "changed": sum(row.has_changed for row in rows),
            "worse": sum(row.movement < 0 for row in rows),
        }

    @action(roles.RUN_TESTS, gettext_noop("Started the test set."))
    def do_run(self) -> SetRun:
        return start_run(by=self.user)

    @action("desk.add_savedquestion", gettext_noop("Pasted into the test set."))
    def do_paste(self) -> None:
        added = add_pasted(self.field("text"), purpose_named(self.field("purpose")))
        for question in added.questions:
            self.log(question, flag=ADDITION)
        self.is_logged = True  # even if every question was there already
        counts = {"added": len(added.questions), "repeats": added.repeats}
        self.tell(_("Questions added: %(added)s. Already there: %(repeats)s.") % counts)
        if added.unknown_pages:
            warning = _("These are not among the sources, so they were not set as right pages: %(pages)s")
            messages.warning(self.request, warning % {"pages": ", ".join(dict.fromkeys(added.unknown_pages))})

    @action(roles.RUN_TESTS, gettext_noop("From the next run, an answer is right if it cites the same."))
    def do_expect(self) -> SavedQuestion:
        shown = SetResult.objects.filter(run=self.number("run"), question=self.number("question")).first()
        if not (shown and shown.receipt) or shown.question.expects_something:
            raise Overtaken(_("Someone else has already done that."))
        question, (pages, faq) = shown.question, cited_by(shown.receipt)
        question.pages.set(pages)
        question.faq = faq
        question.save(update_fields=["faq"])
        self.next_url = f"{self.request.get_full_path()}#question-{question.pk}"
        return question
