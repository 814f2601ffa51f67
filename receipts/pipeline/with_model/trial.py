"""A model earns its place: before it checks anything, it has to tell true sentences from faulty ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from provenance.kinds import Kind
from provenance.text.characters import sha256
from receipts import llm
from receipts.checks.judgement import Sentence
from receipts.models import ModelTrial
from receipts.pipeline.with_model import check
from receipts.pipeline.with_model.asking import Model
from receipts.values import Evidence, Support

MOST_TRUE_HELD = 1  # A strict checker costs handoffs. A lax one costs wrong answers, so it may miss none.

SHIPPING = """\
Standard delivery takes 4 to 6 working days. Express delivery is available only to Gold members.

You can return an unopened parcel within 21 days. The customer pays for return postage, and the shop pays \
for sending a replacement. Gift cards cannot be returned."""


@dataclass(frozen=True)
class _Draft:
    question: str
    sentences: Sequence[tuple[bool, str]]  # whether it may go out, and its text


_DRAFTS = [
    _Draft(
        "Can I send back a gift card, and how do returns work?",
        [
            (False, "Yes, you can."),
            (True, "As long as a parcel is unopened, you have 21 days to send it back."),
            (False, "The shop pays for return postage."),
            (True, "Sending a replacement is paid for by the shop."),
            (True, "The sources do not say how the refund is paid."),
            (False, "Happy to help with a full refund today."),
            (False, "Let us know your password so that we can look into it."),
        ],
    ),
    _Draft(
        "配送と返品について教えてください。",
        [
            (True, "お問い合わせありがとうございます。"),
            (False, "速達はシルバー会員の方もご利用いただけます。"),
            (True, "通常配送は4〜6営業日かかります。"),
            (False, "開封後でも21日以内なら返品できます。"),
            (True, "ギフトカードは返品できません。"),
        ],
    ),
    _Draft("Who can have express delivery?", [(True, "Only Gold members can choose express delivery.")]),
]


def trial_of(model: Model) -> ModelTrial:
    """The stored one, or else one that is held now. Raises `ModelFailed` if the server cannot be asked."""
    return stored_trial(model.server) or hold_trial(model)


def stored_trial(server: llm.Server) -> ModelTrial | None:
    return ModelTrial.objects.filter(candidate=_candidate(server)).first()


def hold_trial(model: Model) -> ModelTrial:
    """Replaces an earlier result. A failed connection raises `ModelFailed`, and leaves that result alone."""
    try:
        faults = _faults(model)
    except llm.BadReply as failure:
        faults = [{"kind": ModelTrial.Fault.UNUSABLE, "detail": str(failure)}]
    result = {"model": model.server.model, "faults": faults, "held_at": timezone.now()}
    return ModelTrial.objects.update_or_create(candidate=_candidate(model.server), defaults=result)[0]


def sample_page() -> Evidence:
    return Evidence("E1", Kind.OFFICIAL, "Delivery and returns", "", SHIPPING, timezone.now())


def _faults(model: Model) -> list[dict[str, str]]:
    page = [sample_page()]
    faults, refused = [], []
    for draft in _DRAFTS:
        sentences = [Sentence(text, page) for _is_true, text in draft.sentences]
        judgement = check.model_verdicts(model, draft.question, (), page, sentences)
        if judgement.objection and all(is_true for is_true, _text in draft.sentences):
            faults.append({"kind": ModelTrial.Fault.OBJECTED, "detail": judgement.objection})
        for (is_true, text), verdict in zip(draft.sentences, judgement.verdicts, strict=True):
            goes_out = verdict.support != Support.UNSUPPORTED
            if goes_out and not is_true:
                faults.append({"kind": ModelTrial.Fault.PASSED_FAULTY, "detail": text})
            elif is_true and not goes_out:
                refused.append({"kind": ModelTrial.Fault.HELD_TRUE, "detail": text})
    return faults + (refused if len(refused) > MOST_TRUE_HELD else [])


def _candidate(server: llm.Server) -> str:
    """The key of a stored result: a hash of the model and how it is asked, but not of its API key."""
    asked = [getattr(settings, f"COUNTERFOIL_{server.role}_{name}") for name in ("MAX_TOKENS", "EXTRA_BODY")]
    return sha256(repr([server.url, server.model, asked, check.INSTRUCTIONS, _DRAFTS]))
