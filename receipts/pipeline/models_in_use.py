"""Whether a question has a language model, and for which stages."""

import logging
from dataclasses import dataclass

from django.conf import settings
from django.utils.module_loading import import_string

from receipts import llm
from receipts.drafters import Drafter
from receipts.drafters.model import ModelDrafter
from receipts.drafters.quoting import QuotingDrafter
from receipts.inquiry import Inquiry
from receipts.models import ModelTrial, Receipt
from receipts.pipeline.with_model.asking import Model
from receipts.pipeline.with_model.trial import stored_trial, trial_of
from receipts.policy.moderation import Moderator

logger = logging.getLogger(__name__)

MODEL_DRAFTER = "receipts.drafters.model.ModelDrafter"
SHARE_FOR_READING = 0.5  # of the time. The rest is kept for drafting and checking, which have no fallback.


@dataclass(frozen=True)
class ModelsInUse:
    reader: Model | None = None  # for the message, and for the passages
    may_draft: bool = False


def models_for(inquiry: Inquiry, moderator: Moderator, deadline: llm.Deadline) -> ModelsInUse:
    """No model is used once the checker has failed its trial, since nothing reworded could go out."""
    server = llm.drafting_server() if inquiry.may_consult and (_model_drafts() or _model_reads()) else None
    if server is None:
        return ModelsInUse()
    share = llm.Deadline.after(deadline.remaining * SHARE_FOR_READING)
    checker = llm.separate_checker(for_public_thread=inquiry.via == Receipt.Via.PUBLIC) or server
    try:
        if not trial_of(Model(checker, moderator, share)).passed:
            return ModelsInUse()
    except llm.ModelFailed as failure:
        log_failure("trial", failure)
        return ModelsInUse(may_draft=True)
    return ModelsInUse(Model(server, moderator, share) if _model_reads() else None, may_draft=True)


def drafter_for(has_model: bool) -> Drafter:
    if not _model_drafts():
        return import_string(settings.COUNTERFOIL_DRAFTER)()
    return ModelDrafter() if has_model else QuotingDrafter()


def failed_trials() -> list[ModelTrial]:
    """The stored trials that the checking models failed. No model is called."""
    for_chats = llm.separate_checker(for_public_thread=False) or llm.drafting_server()
    servers = dict.fromkeys(filter(None, [for_chats, llm.separate_checker(for_public_thread=True)]))
    return [trial for trial in map(stored_trial, servers) if trial and not trial.passed]


def _model_reads() -> bool:
    """Whoever chose another drafter has not agreed to send every question to this server."""
    choice = settings.COUNTERFOIL_LLM_SEARCH
    return _model_drafts() if choice == "auto" else choice == "on"


def log_failure(job: str, failure: llm.ModelFailed) -> None:
    # The server's words may quote the question, which erasure could not remove from a log.
    logger.warning("The model's %s call failed. %s", job, str(failure).partition(":")[0])


def _model_drafts() -> bool:
    return settings.COUNTERFOIL_DRAFTER in ("", MODEL_DRAFTER)
