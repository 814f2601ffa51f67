"""Asking an OpenAI-compatible server for one JSON object."""

from receipts.llm.completions import complete
from receipts.llm.deadline import Deadline
from receipts.llm.endpoint import ModelFailed, Server
from receipts.llm.repeats import same_replies

__all__ = ["Deadline", "ModelFailed", "Server", "complete", "same_replies"]
