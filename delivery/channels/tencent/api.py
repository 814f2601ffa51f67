"""Calls to the server REST API, and what its error codes say about a send."""

import hmac
import json
import secrets
import time
import zlib
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from delivery.channels.protocol import ChannelConfig, ChannelError, Outcome
from delivery.channels.service import Service, ServiceError, fields_of
from provenance.outbound import Reply

HOSTS = {
    "china": "console.tim.qq.com",
    "singapore": "adminapisgp.im.qcloud.com",
    "tokyo": "adminapijpn.im.qcloud.com",
    "seoul": "adminapikr.im.qcloud.com",
    "frankfurt": "adminapiger.im.qcloud.com",
    "silicon-valley": "adminapiusa.im.qcloud.com",
    "jakarta": "adminapiidn.im.qcloud.com",
    "mumbai": "adminapiind.im.qcloud.com",
}
DEFAULT_REGION = "singapore"
SIGNATURE_LIFETIME = 3600

# The option to look at when the service turns the credentials down.
OPTION_AT_FAULT = {
    **dict.fromkeys((60006, 60012), "sdk_app_id and region"),
    **dict.fromkeys((60004, 60005, 70001, 70002, 70003, 70009, 70014, 20002), "secret_key and sdk_app_id"),
    **dict.fromkeys((60010, 70013, 90009), "admin_user"),
}
UNKNOWN_ACCOUNT = {20003, 90012, 90048}
_BAD_REQUEST = {60002, 60003, 20001, 90001, 90002, 90003, 90005, 90007, 90010, 10004, 10010, 10015}
_TOO_LARGE = {93000, 80002}
_VETOED = {20006, 10016, 80003, 80001, 10007, 10017}
_REFUSED = {*OPTION_AT_FAULT, *UNKNOWN_ACCOUNT, *_BAD_REQUEST, *_TOO_LARGE, *_VETOED}
_RATE_LIMITED = {60007, 60011, 60018, 60019, 10023}


def serialised(data: Mapping[str, Any]) -> str:
    """Limits count bytes, and escapes would double the size of Japanese text."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


class TencentApi(Service):
    name, prefix = "Tencent RTC Chat", "/v4/"
    cause_fields = ("ErrorCode", "ErrorInfo", "MsgDropReason")
    usual_pause = 10

    def __init__(self, config: ChannelConfig) -> None:
        super().__init__(config)
        region = self.options.get("region", DEFAULT_REGION).lower()
        if region not in HOSTS:
            raise ChannelError(f"region must be one of: {', '.join(HOSTS)}.")
        if not self.options["sdk_app_id"].isdecimal():
            raise ChannelError("sdk_app_id must be the app's number, such as 1400000001.")
        self.site, self.app_id = f"https://{HOSTS[region]}", int(self.options["sdk_app_id"])

    def credentials(self) -> dict[str, Any]:
        admin = self.options["admin_user"]
        query = {"sdkappid": self.app_id, "identifier": admin, "usersig": self._user_sig(admin)}
        return {"params": {**query, "random": secrets.randbits(32), "contenttype": "json"}}

    def outcome(self, reply: Reply) -> Outcome:
        answer = fields_of(reply) if reply.status == 200 else {}
        code = answer.get("ErrorCode")
        if answer.get("ActionStatus") == "OK" and not code:
            return Outcome.NOT_NOW if answer.get("MsgDropReason") else Outcome.ACCEPTED
        if not isinstance(code, int):
            return Outcome.UNKNOWN
        if code in _RATE_LIMITED:
            return Outcome.NOT_NOW
        return Outcome.REFUSED if code in _REFUSED else Outcome.UNKNOWN

    def command(self, name: str, body: Mapping[str, Any]) -> Reply:
        signed = self.credentials()
        headers = {"Content-Type": "application/json"}
        try:
            return self.call("POST", name, headers=headers, data=serialised(body).encode(), **signed)
        except ServiceError as error:  # the ledger hides only the account's options, and this is not one
            signature = signed["params"]["usersig"]
            error.args = (str(error).replace(signature, "[secret]"),)
            if error.reply:
                error.reply = replace(
                    error.reply, body=error.reply.body.replace(signature.encode(), b"[secret]")
                )
            raise

    def _user_sig(self, user: str) -> str:
        """Tencent's UserSig: signed claims, compressed, in its own variant of base64."""
        claims = {"TLS.identifier": user, "TLS.sdkappid": self.app_id}
        claims |= {"TLS.time": int(time.time()), "TLS.expire": SIGNATURE_LIFETIME}
        signed = "".join(f"{name}:{value}\n" for name, value in claims.items())
        digest = hmac.digest(self.options["secret_key"].encode(), signed.encode(), "sha256")
        document = json.dumps({"TLS.ver": "2.0", **claims, "TLS.sig": b64encode(digest).decode()})
        return b64encode(zlib.compress(document.encode()), b"*-").decode().replace("=", "_")
