"""Why an answer stops. The codes are stable; the messages are translated when they are shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Code(TextChoices):
    CONSENT_DECLINED = "consent_declined", _("AI processing was declined, so no AI has read the question.")
    NO_EVIDENCE = "no_evidence", _("No source was found that answers this question.")
    NEEDS_CLARIFICATION = "needs_clarification", _("The question can be read in more than one way.")
    NO_QUESTION = "no_question", _("The message asks no question.")
    PERSON_REQUESTED = "person_requested", _("The asker wants to talk to a person.")
    NOT_HELPFUL = "not_helpful", _("The last answer did not help.")
    COMPLAINT = "complaint", _("We are sorry that this has been so frustrating.")
    UNCLEAR_MESSAGE = "unclear_message", _("It is not clear what the message needs.")
    OFFICIAL_SOURCE_REQUIRED = (
        "official_source_required",
        _("This kind of question needs an official source, and none backs an answer."),
    )
    OFFICIAL_SOURCE_NOT_FIRST = (
        "official_source_not_first",
        _("The draft does not lead with its official source."),
    )
    SOURCE_NOT_ALLOWED = "source_not_allowed", _("A source cannot be used for this kind of question.")
    EVIDENCE_CONFLICT = "evidence_conflict", _("The sources disagree with each other.")
    STALE_EVIDENCE = "stale_evidence", _("A source has not been checked recently enough.")
    EVIDENCE_CHANGED = "evidence_changed", _("A cited source has changed or was withdrawn.")
    REVIEW_REQUIRED = "review_required", _("A person approves this kind of answer before it is sent.")
    DRAFT_FAILED = "draft_failed", _("An answer could not be drafted.")
    NO_CITATION = "no_citation", _("The draft cites no source.")
    UNKNOWN_EVIDENCE = "unknown_evidence", _("The draft cites a source that is not on the receipt.")
    UNKNOWN_LINK = "unknown_link", _("The draft links to a page that is not among its sources.")
    UNSUPPORTED_CLAIM = (
        "unsupported_claim",
        _("Something in the draft could not be confirmed in its sources."),
    )
    CHECKER_OBJECTED = "checker_objected", _("The check found that the draft could mislead.")
    CHECKER_FAILED = "checker_failed", _("The draft could not be checked.")
    MODERATION_HOLD = "moderation_hold", _("The answer needs a person's check before it is sent.")


@dataclass(frozen=True)
class Blocker:
    code: str
    detail: str = ""  # may quote the draft, so it is for staff and the operator's programs, not for askers
    staff_note: str = ""  # for staff alone: a moderation reason, or a model's raw error

    @classmethod
    def about(cls, code: Code, names: Iterable[str]) -> "Blocker":
        return cls(code, ", ".join(dict.fromkeys(names)))

    @property
    def summary(self) -> str:
        return str(Code(self.code).label)

    @property
    def message(self) -> str:
        return f"{self.summary} ({self.detail})" if self.detail else self.summary


def one_per_code(blockers: Iterable[Blocker]) -> list[Blocker]:
    """Keeps the latest blocker of each code, in the order in which the codes first appeared."""
    return list({blocker.code: blocker for blocker in blockers}.values())
