"""The shapes that callbacks and history share, and our names for threads and messages."""

from collections.abc import Mapping
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, model_validator

from delivery.channels.chat import ATTACHMENT, Scope, Thread
from delivery.channels.service import json_object

_FILES = {"TIMImageElem", "TIMFileElem", "TIMSoundElem", "TIMVideoFileElem"}
_RECALLED_FLAG = 8
_YEAR_9999 = 253_370_764_800


class TencentShape(BaseModel):
    """Tencent may send null for a field that it has no value for, so null gives the default."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Element(TencentShape):
    type: str = Field("", alias="MsgType")
    content: dict[str, Any] = Field({}, alias="MsgContent")


class AtTarget(TencentShape):
    account: str = Field("", alias="GroupAt_Account")


class TencentMessage(TencentShape):
    """One message."""

    sender: str = Field("", alias="From_Account")
    recipient: str = Field("", alias="To_Account")
    seq: int = Field(0, alias="MsgSeq")
    random: int = Field(0, validation_alias=AliasChoices("MsgRandom", "Random"))
    time: int = Field(0, validation_alias=AliasChoices("MsgTimeStamp", "MsgTime"), ge=0, lt=_YEAR_9999)
    key: str = Field("", alias="MsgKey")
    body: list[Element] = Field([], alias="MsgBody")
    custom_data: str | None = Field(None, alias="CloudCustomData")
    at: list[AtTarget] = Field([], alias="GroupAtInfo")
    flags: int = Field(0, alias="MsgFlagBits")
    placeholder: int = Field(0, alias="IsPlaceMsg")
    is_system: bool = Field(False, alias="IsSystemMsg")

    @property
    def text(self) -> str:
        parts = [str(part.content.get("Text", "")) for part in self.body if part.type == "TIMTextElem"]
        return "".join(parts) or (ATTACHMENT if any(part.type in _FILES for part in self.body) else "")

    @property
    def data(self) -> dict[str, Any]:
        """Other software uses this field too, so anything but a JSON object counts as nothing."""
        return json_object(self.custom_data or "")

    @property
    def is_gone(self) -> bool:
        return bool(self.flags & _RECALLED_FLAG or self.placeholder)


def thread_at(address: Mapping[str, Any]) -> Thread:
    """An address names a `peer`, or a `group` and perhaps a `topic` in it."""
    if "peer" in address:
        return Thread(f"c2c:{address['peer']}", Scope.DIRECT, {"peer": address["peer"]})
    group, topic = address["group"], address.get("topic", "")
    key = f"group:{group}/{topic}" if topic else f"group:{group}"
    return Thread(key, Scope.ROOM, {"group": group, "topic": topic})


def group_fields(address: Mapping[str, Any]) -> dict[str, str]:
    return {"GroupId": address["group"], **({"TopicId": address["topic"]} if address.get("topic") else {})}


def public_id(thread: Thread, item: TencentMessage) -> str:
    """One-to-one, the sender picks `MsgSeq`, so only the key names a message."""
    return item.key if thread.scope == Scope.DIRECT else str(item.seq)
