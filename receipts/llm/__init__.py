"""Asking an OpenAI-compatible server for one JSON object."""

from receipts.llm.completions import complete
from receipts.llm.deadline import Deadline
from receipts.llm.repeats import same_replies
from receipts.llm.server import ModelFailed, Server

__all__ = ["Deadline", "ModelFailed", "Server", "complete", "same_replies"]
