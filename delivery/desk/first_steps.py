"""The setup checklist on a new install's inbox. The records show which steps are done."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from delivery.models import Attempt, Conversation
from provenance.kinds import Kind
from provenance.models import Source
from receipts.llm import drafting_server
from receipts.models import Receipt
from receipts.pipeline.models_in_use import failed_trials


@dataclass(frozen=True)
class FirstStep:
    title: str
    hint: str
    url: str
    is_done: bool


def first_steps(user: User) -> list[FirstStep]:
    """Empty once there are sources and someone has written in, and for staff who cannot add sources."""
    if not user.has_perm("provenance.add_import"):
        return []
    documents = Source.objects.filter(role=Source.Role.DOCUMENT, withdrawn_at=None, erased_at=None)
    has_sources = documents.exclude(kind=Kind.COMMUNITY).exists()
    is_live = Conversation.objects.exists() or Attempt.objects.exists()
    if has_sources and is_live:
        return []
    if has_sources or not documents.exists():
        hint, page = _("A site, a sitemap or files. Answers come only from these."), "provenance_import_add"
    else:
        hint = _("None of them is official, and most purposes need one. Add a trust rule for your own site.")
        page = "provenance_trustrule_add"
    return [
        FirstStep(_("Add your sources"), hint, reverse(f"admin:{page}"), has_sources),
        FirstStep(
            _("Connect a language model"),
            _("It answers far more questions, in any language. Without one, answers are quotations."),
            reverse("admin:language_model"),
            drafting_server() is not None and not failed_trials(),
        ),
        FirstStep(
            _("Try some questions"),
            _("See what customers would get, and why. Nothing is sent."),
            reverse("admin:try_question"),
            Receipt.objects.filter(via=Receipt.Via.TRIAL).exists(),
        ),
        FirstStep(
            _("Put the chat on your site"),
            _("Copy one tag, or connect a channel."),
            reverse("admin:widget"),
            is_live,
        ),
    ]
