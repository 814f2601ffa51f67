"""A real SMTP server on loopback, which can be told to refuse, hang up or fall silent once."""

import asyncio
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.processes import free_port

HANG_UP, SILENCE = "hang up", "silence"


class Postmaster(list):
    """The messages that it has taken. `faults` maps "RCPT" or "DATA" to a reply, `HANG_UP` or `SILENCE`."""

    def __init__(self, **options):
        self.faults, self.envelopes, self.port = {}, [], free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=30, **options)

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *error):
        self._server.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        if "RCPT" not in self.faults:
            envelope.rcpt_tos.append(address)
        return await self._reply("RCPT", server)

    async def handle_DATA(self, server, session, envelope):
        if self.faults.get("DATA") in (None, HANG_UP, SILENCE):
            self.envelopes.append(envelope)
            self.append(message_from_bytes(envelope.content.replace(b"\r\n", b"\n"), policy=policy.default))
        return await self._reply("DATA", server)

    async def _reply(self, step, server):
        fault = self.faults.pop(step, "250 OK")
        if fault == HANG_UP:
            server.transport.abort()
        elif fault == SILENCE:
            await asyncio.Event().wait()
        return fault
