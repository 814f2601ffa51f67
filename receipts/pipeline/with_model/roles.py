"""Trying a model in each of its roles, for `model check` and the desk. Only the checker's trial binds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from provenance.text.characters import language_of
from receipts import llm
from receipts.checks.vetoes import veto
from receipts.drafters import Brief, DraftDeclined, DraftFailed
from receipts.drafters.model import ModelDrafter
from receipts.inquiry import Inquiry
from receipts.pipeline.with_model.asking import Model
from receipts.pipeline.with_model.read import read
from receipts.pipeline.with_model.trial import hold_trial, sample_page
from receipts.policy.moderation import Moderator

QUESTION = "未開封の荷物は何日以内なら返品できますか？"


class Role(TextChoices):
    READER = "reader", _("Reads questions")
    DRAFTER = "drafter", _("Drafts answers")
    CHECKER = "checker", _("Checks drafts")
    SEPARATE_CHECKER = "separate_checker", _("Checks drafts on the separate server")


@dataclass(frozen=True)
class Outcome:
    role: Role
    model: str
    faults: list[str] = field(default_factory=list)
    unreachable: str = ""  # why it could not be asked, which is no fault of the model's

    @property
    def passed(self) -> bool:
        return not self.faults and not self.unreachable


def try_roles(server: llm.Server | None) -> list[Outcome]:
    """Stops asking a server that cannot be reached."""
    own_checker = llm.separate_checker(for_public_thread=True)
    tasks: list[tuple[Role, llm.Server | None, Callable[[Model], list[str]]]] = [
        (Role.READER, server, _as_reader),
        (Role.DRAFTER, server, _as_drafter),
        (Role.CHECKER, None if llm.separate_checker(for_public_thread=False) else server, _as_checker),
        (Role.SEPARATE_CHECKER, own_checker, _as_checker),
    ]
    outcomes, unreachable = [], set()
    for role, asked, task in tasks:
        if asked and asked not in unreachable:
            outcomes.append(_outcome(role, asked, task))
            unreachable |= {asked} if outcomes[-1].unreachable else set()
    return outcomes


def _outcome(role: Role, server: llm.Server, task: Callable[[Model], list[str]]) -> Outcome:
    try:
        faults = task(
            Model(server, Moderator(rules=[]), llm.Deadline.after(settings.COUNTERFOIL_ANSWER_TIMEOUT))
        )
    except llm.BadReply as failure:
        return Outcome(role, server.model, [str(failure)])
    except llm.ModelFailed as failure:
        return Outcome(role, server.model, unreachable=str(failure))
    return Outcome(role, server.model, faults)


def _as_reader(model: Model) -> list[str]:
    reading = read(model, Inquiry(QUESTION, ""), [sample_page().title, "Paying by card", "Your account"])
    if not reading.questions:
        return [gettext("It took a question for small talk.")]
    faults = [] if reading.language == "ja" else [gettext("It mistook the question's language.")]
    if not any(language_of(query.text) == "en" for query in reading.queries):
        faults.append(gettext("It wrote no query in the sources' language."))
    return faults


def _as_drafter(model: Model) -> list[str]:
    page = sample_page()
    try:
        draft = ModelDrafter(model.server).draft(Brief(QUESTION, (page,), language="ja"))
    except DraftDeclined as reason:
        return [str(reason)]
    except DraftFailed as failure:
        raise failure.__cause__ or failure from None
    faults = (
        [] if language_of(draft.text) == "ja" else [gettext("It did not answer in the asker's language.")]
    )
    if "21" not in draft.text or veto(draft.text.replace(page.id, ""), [page]):
        faults.append(gettext("Its answer was wrong: %s") % draft.text[:200])
    return faults


def _as_checker(model: Model) -> list[str]:
    return hold_trial(model).explanations
