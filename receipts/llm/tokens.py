"""Counting tokens: the daily budget, and whether a server read all that it was sent."""

import re
from datetime import timedelta

from django.conf import settings
from django.db.models import F, Sum
from django.utils import timezone

from receipts.llm.endpoint import ModelFailed
from receipts.llm.measurement import replies_so_far
from receipts.models import ModelUsage

# No context window is this small. A lower count is a placeholder, or leaves out a cached prompt.
SMALLEST_WINDOW = 500
CUT_BELOW = 0.85  # of the fewest tokens that the prompt could take
SHARE_FOR_MEASURING = 0.8  # of the daily budget; the rest is kept for askers

_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Tokenisers split text about here before they merge anything, and seldom get two ideographs into one token.
_PIECE = re.compile(rf"[{_CJK}]{{1,2}}|[\W_]?[^\W\d_{_CJK}]+|\d{{1,3}}| ?[^\w\s]+")


def fewest_tokens(text: str) -> int:
    return len(_PIECE.findall(text))


def require_budget() -> None:
    recent = ModelUsage.objects.filter(created_at__gte=timezone.now() - timedelta(days=1))
    spent = recent.aggregate(tokens=Sum(F("prompt_tokens") + F("completion_tokens"), default=0))["tokens"]
    if spent >= settings.COUNTERFOIL_LLM_DAILY_TOKENS:
        raise ModelFailed(
            f"{spent:,} tokens were used in 24 hours; COUNTERFOIL_LLM_DAILY_TOKENS allows no more."
        )
    is_measuring = replies_so_far.get() is not None
    if is_measuring and spent >= SHARE_FOR_MEASURING * settings.COUNTERFOIL_LLM_DAILY_TOKENS:
        raise ModelFailed(
            f"{spent:,} tokens were used in 24 hours; the rest of COUNTERFOIL_LLM_DAILY_TOKENS is for askers."
        )


def require_read_whole(prompt: str, tokens_read: int) -> None:
    """Ollama drops the start of a long prompt, the instructions with it, and reports no error."""
    sent = fewest_tokens(prompt)
    if SMALLEST_WINDOW <= tokens_read < CUT_BELOW * sent:
        raise ModelFailed(
            f"The server read {tokens_read:,} tokens of a prompt of about {sent:,} or more. "
            "Give the model a longer context (on Ollama, OLLAMA_CONTEXT_LENGTH)."
        )
