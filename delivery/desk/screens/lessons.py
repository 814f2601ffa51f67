"""What staff have taught search, what askers' presses propose, and the press that teaches."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import roles
from delivery.desk.screens.base import Screen, action
from delivery.desk.teachable import under_title
from delivery.ledger.states import Overtaken
from provenance.kinds import Kind
from provenance.models import Passage, Source
from receipts.models import Lesson, Receipt
from receipts.teaching.lessons import Answer, accept, proposals, teach
from receipts.teaching.sameness import key_of
from receipts.teaching.sections import passage_of

MOST_PRESSES, MOST_GROUPS, MOST_WORDINGS, A_PAGE = 2_000, 30, 20, 50


@dataclass(frozen=True)
class Taught:
    """One answer, and its lessons by wording, the most frequent first."""

    wordings: list[list[Lesson]]

    @property
    def first(self) -> Lesson:
        return self.wordings[0][0]

    @property
    def count(self) -> int:
        return sum(map(len, self.wordings))

    @property
    def heading(self) -> str:
        return under_title(self.first.heading, self.first.source.title)

    @property
    def text(self) -> str:
        """Empty once the section is gone."""
        if self.first.source.kind == Kind.FAQ:
            return self.first.source.faq.answer
        passage = passage_of(self.first)
        return passage.text if passage else ""


class TeachesAnswers(Screen):
    """For screens on which staff can name the section or FAQ that answers a question."""

    @action(roles.TEACH, gettext_noop("Taught search what answers a question."))
    def do_teach(self) -> Source:
        answers: QuerySet[Any] = (
            Source.objects.filter(faq__isnull=False) if self.field("faq") else Passage.objects.all()
        )
        answer: Answer | None = answers.filter(
            pk=self.number("faq" if self.field("faq") else "passage")
        ).first()
        try:
            receipt = Receipt.objects.filter(pk=self.field("receipt")).first()
        except ValidationError:
            receipt = None
        if answer is None or receipt is None:
            raise Overtaken(_("That has changed since you opened this page. Choose again."))
        self.next_url = self.request.get_full_path()
        return teach(receipt, answer, by=self.user).source


class LessonsScreen(Screen):
    permission_required = "receipts.view_lesson"
    template = "desk/lessons.html"

    def context(self) -> dict[str, Any]:
        accepted = _with_details(Lesson.objects.exclude(accepted_by=None))
        page = Paginator(accepted, A_PAGE).get_page(self.request.GET.get("page"))
        return {
            "title": _("Taught answers"),
            "proposed": _proposed(),
            "page": page,
            "taught": [Taught([[lesson]]) for lesson in page],
        }

    @action(roles.TEACH, gettext_noop("Accepted askers' proposals."))
    def do_accept(self) -> Source:
        chosen = self._chosen(proposals())
        accept([each.pk for each in chosen], by=self.user)
        return chosen[0].source

    @action(roles.TEACH, gettext_noop("Dismissed askers' proposals."))
    def do_dismiss(self) -> Source:
        return self._delete(proposals())

    @action(roles.TEACH, gettext_noop("Undid what was taught."))
    def do_undo(self) -> Source:
        return self._delete(Lesson.objects.exclude(accepted_by=None))

    def _delete(self, lessons: QuerySet[Lesson]) -> Source:
        chosen = self._chosen(lessons)
        lessons.filter(pk__in=[each.pk for each in chosen]).delete()
        return chosen[0].source

    def _chosen(self, lessons: QuerySet[Lesson]) -> list[Lesson]:
        ids = [each for each in " ".join(self.request.POST.getlist("lessons")).split() if each.isdecimal()]
        if not (
            chosen := list(_with_details(lessons.filter(pk__in=[each[:18] for each in ids[:MOST_PRESSES]])))
        ):
            raise Overtaken(_("Nothing is ticked, or someone has dealt with it already."))
        return chosen


def _with_details(lessons: QuerySet[Lesson]) -> QuerySet[Lesson]:
    return lessons.select_related("receipt", "source__faq", "accepted_by").order_by("-pk")


def _proposed() -> list[Taught]:
    """The most pressed first."""
    answers: dict[tuple[int, str], dict[str, list[Lesson]]] = defaultdict(lambda: defaultdict(list))
    for lesson in _with_details(proposals().filter(source__withdrawn_at=None))[:MOST_PRESSES]:
        answers[lesson.source_id, lesson.heading][key_of(lesson.question)].append(lesson)
    groups = [
        Taught(sorted(each.values(), key=len, reverse=True)[:MOST_WORDINGS]) for each in answers.values()
    ]
    return sorted(groups, key=lambda group: -group.count)[:MOST_GROUPS]
