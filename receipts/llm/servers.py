"""Which server drafts, and which checks."""

from dataclasses import replace

from django.conf import settings

from provenance.credentials import decrypt
from provenance.errors import Refused
from provenance.runtime.sql import select
from receipts.llm.endpoint import Server
from receipts.models import ModelConnection


def drafting_server() -> Server | None:
    """The environment's, or else the one that was connected in the desk."""
    if server := Server.configured("LLM"):
        return server
    connection = next(iter(select(ModelConnection).where("TRUE ORDER BY id")), None)
    if connection is None:
        return None
    server = Server(connection.url, settings.COUNTERFOIL_LLM_MODEL or connection.model, "")
    try:
        return replace(server, key=settings.COUNTERFOIL_LLM_KEY or decrypt(connection.encrypted_key))
    except Refused as refusal:
        return replace(server, problem=str(refusal))


def separate_checker(*, for_public_thread: bool) -> Server | None:
    """The server at COUNTERFOIL_CHECKER_URL. It sees only public threads, unless chats are allowed."""
    return Server.configured("CHECKER") if for_public_thread or settings.COUNTERFOIL_CHECKER_CHATS else None
