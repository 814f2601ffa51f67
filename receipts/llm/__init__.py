"""Asking an OpenAI-compatible server for one JSON object."""

from receipts.llm.completions import complete
from receipts.llm.deadline import Deadline
from receipts.llm.server import ModelFailed, Server

__all__ = ["Deadline", "ModelFailed", "Server", "complete"]
