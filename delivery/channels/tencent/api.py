"""Calls to the server REST API, and what its error codes say about a send."""

import json
import secrets
import time
from collections.abc import Mapping
from typing import Any

from delivery.channels.protocol import ChannelConfig, ChannelError, Outcome
from delivery.channels.tencent.signatures import user_sig
from provenance import outbound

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


class TencentFailure(ChannelError):
    """A call that did not succeed. Without a code, nobody knows whether it was carried out."""

    def __init__(self, detail: str, code: int | None = None) -> None:
        super().__init__(f"Tencent RTC Chat: {detail}")
        self.code = code

    @property
    def outcome(self) -> Outcome:
        if self.code in _RATE_LIMITED:
            return Outcome.NOT_NOW
        return Outcome.REFUSED if self.code in _REFUSED else Outcome.UNKNOWN


def serialised(data: Mapping[str, Any]) -> str:
    """Limits count bytes, and escapes would double the size of Japanese text."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


class Api:
    def __init__(self, config: ChannelConfig) -> None:
        region = config.options.get("region", DEFAULT_REGION).lower()
        if region not in HOSTS:
            raise ChannelError(f"region must be one of: {', '.join(HOSTS)}.")
        if not config.options["sdk_app_id"].isdecimal():
            raise ChannelError("sdk_app_id must be the app's number, such as 1400000001.")
        self.app_id = int(config.options["sdk_app_id"])
        self.base_url = config.base_url.rstrip("/") or f"https://{HOSTS[region]}"
        self.config = config

    def call(self, command: str, body: Mapping[str, Any]) -> dict[str, Any]:
        admin = self.config.options["admin_user"]
        signature = user_sig(
            secret_key=self.config.options["secret_key"],
            user=admin,
            app_id=self.app_id,
            now=int(time.time()),
            lifetime=SIGNATURE_LIFETIME,
        )
        query = {"sdkappid": self.app_id, "identifier": admin, "usersig": signature}
        try:
            reply = outbound.call(
                "POST",
                f"{self.base_url}/v4/{command}",
                params={**query, "random": secrets.randbits(32), "contenttype": "json"},
                headers={"Content-Type": "application/json"},
                data=serialised(body).encode(),
                timeout=self.config.timeout,
            )
        except outbound.NoReply as error:
            raise TencentFailure(str(error)) from None
        answer = reply.json()
        # A gateway's error page may quote the URL, and with it the signature, so it is not kept.
        if reply.status != 200 or not isinstance(answer, dict):
            raise TencentFailure(f"HTTP {reply.status} without a usable reply")
        code = answer.get("ErrorCode")
        if answer.get("ActionStatus") == "OK" and not code:
            return answer
        info = str(answer.get("ErrorInfo", "")).replace(signature, "[secret]")[:300]
        raise TencentFailure(f"error {code} {info}".strip(), code if isinstance(code, int) else None)
