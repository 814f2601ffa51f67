"""A callback's signature does not cover its body, so a callback only says where in history to look."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from delivery.channels.chat import Event, Webhook
from delivery.channels.tencent.api import serialised
from delivery.channels.tencent.wire import TencentMessage
from provenance.credentials import keyed_hash
from provenance.text.characters import sha256

ACKNOWLEDGEMENT = {"ActionStatus": "OK", "ErrorCode": 0, "ErrorInfo": ""}
MAX_RECALLS = 100


class Callback(TencentMessage):
    command: str = Field("", alias="CallbackCommand")
    group: str = Field("", alias="GroupId")
    group_type: str = Field("", alias="Type")
    topic: str = Field("", alias="TopicId")
    send_result: int = Field(0, alias="SendMsgResult")
    online_only: bool = Field(False, alias="OnlineOnlyFlag")
    recalled: list[TencentMessage] = Field([], alias="MsgSeqList", max_length=MAX_RECALLS)


def events(webhook: Webhook, *, bot: str) -> tuple[Event, ...]:
    callback = Callback.model_validate_json(webhook.body)
    command = webhook.query.get("CallbackCommand") or callback.command
    # The id covers the whole claim, so a forged callback cannot take the place of the real one.
    return tuple(Event(keyed_hash(serialised(claim)), claim) for claim in _claims(command, callback, bot))


def fingerprint(item: TencentMessage) -> str:
    return sha256(f"{item.sender}\n{item.random}\n{item.text}")


def _claims(command: str, callback: Callback, bot: str) -> Iterator[dict[str, Any]]:
    if callback.send_result or callback.online_only:  # never delivered, or a signal such as "is typing"
        return
    if command in ("C2C.CallbackAfterSendMsg", "C2C.CallbackAfterMsgWithDraw"):
        if bot in (callback.sender, callback.recipient):
            peer = callback.recipient if callback.sender == bot else callback.sender
            yield {
                "address": {"peer": peer},
                "key": callback.key,
                "time": callback.time,
                "recalled": command == "C2C.CallbackAfterMsgWithDraw",
            }
        return
    place = {"address": {"group": callback.group, "topic": callback.topic}, "type": callback.group_type}
    if command == "Group.CallbackAfterRecallMsg":
        yield from ({**place, "seq": item.seq, "recalled": True} for item in callback.recalled)
    elif command == "Group.CallbackAfterSendMsg" and callback.group_type == "AVChatRoom":
        yield place  # one refusal for the room, however busy it is
    elif command == "Group.CallbackAfterSendMsg":
        data = callback.data
        yield {
            **place,
            "seq": callback.seq,
            # Group history may leave out the choices and the mentions.
            "choices": {name: data[name] for name in ("purpose", "ai_consent", "action") if name in data},
            "mentions": [mention.account for mention in callback.at],
            "fingerprint": fingerprint(callback),
        }
