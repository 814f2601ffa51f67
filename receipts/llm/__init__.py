"""Asking an OpenAI-compatible server for one JSON object."""

from receipts.llm.completions import complete
from receipts.llm.deadline import Deadline
from receipts.llm.endpoint import BadReply, ModelFailed, Server
from receipts.llm.measurement import measuring
from receipts.llm.servers import drafting_server, separate_checker
from receipts.llm.tokens import require_budget

__all__ = [
    "BadReply",
    "Deadline",
    "ModelFailed",
    "Server",
    "complete",
    "drafting_server",
    "measuring",
    "require_budget",
    "separate_checker",
]
