"""History, page by page and newest first. A read that cannot be finished raises `ChannelError`."""

import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import AliasChoices, AliasPath, ConfigDict, Field

from delivery.channels.chat import Thread
from delivery.channels.protocol import ChannelError, Outcome
from delivery.channels.service import ServiceError, Shape, parsed
from delivery.channels.tencent.api import TencentApi
from delivery.channels.tencent.wire import TencentMessage, TencentShape, group_fields, thread_at

GROUP_PAGE_SIZE = 20
DIRECT_PAGE_SIZE = 100
COMMUNITY_PREFIX = "@TGS#_"
_SESSION_POSITION = ("TimeStamp", "StartIndex", "TopTimeStamp", "TopStartIndex")
_DAY = 86_400


class DirectPage(TencentShape):
    complete: bool = Field(alias="Complete")
    items: list[TencentMessage] = Field([], alias="MsgList")
    last_time: int = Field(0, alias="LastMsgTime")
    last_key: str = Field("", alias="LastMsgKey")

    @property
    def following(self) -> dict[str, Any] | None:
        earlier = {"MaxTime": self.last_time, "LastMsgKey": self.last_key} if self.last_key else {}
        return None if self.complete else earlier


class GroupPage(TencentShape):
    finished: int = Field(alias="IsFinished")
    items: list[TencentMessage] = Field([], validation_alias=AliasChoices("RspMsgList", "MsgList"))

    @property
    def following(self) -> dict[str, Any] | None:
        if not self.items:
            return None if self.finished == 1 else {}
        # `IsFinished` speaks of this page alone, so only the numbers show where history starts.
        first = min(item.seq for item in self.items)
        return {"ReqMsgSeq": first - 1} if first > 1 else None


class Session(TencentShape):
    peer: str = Field("", alias="To_Account")
    group: str = Field("", alias="GroupId")
    time: int = Field(0, alias="MsgTime")


class SessionPage(TencentShape):
    complete: bool = Field(alias="CompleteFlag")
    sessions: list[Session] = Field([], alias="SessionItem")
    model_config = ConfigDict(extra="allow")

    @property
    def following(self) -> dict[str, Any] | None:
        return None if self.complete else {name: getattr(self, name, 0) for name in _SESSION_POSITION}


class Topic(TencentShape):
    id: str = Field("", validation_alias=AliasPath("TopicInfo", "TopicId"))
    time: int = Field(0, validation_alias=AliasPath("TopicInfo", "LastMsgTime"))


class TopicPage(TencentShape):
    topics: list[Topic] = Field([], alias="TopicAndSelfInfo")


class History:
    """Messages and conversations, as the bot's own account sees them."""

    def __init__(self, api: TencentApi, bot: str) -> None:
        self.api = api
        self.bot = bot

    def messages_since(self, since: datetime, address: Mapping[str, Any]) -> Iterator[TencentMessage]:
        start = int(since.timestamp())
        return self._direct(address["peer"], start) if "peer" in address else self._group(address, start)

    def in_group(self, address: Mapping[str, Any], seq: int) -> TencentMessage | None:
        page = self._group_page(address, ReqMsgSeq=seq, ReqMsgNumber=1)
        return next((item for item in page.items if item.seq == seq), None)

    def sessions(self) -> Iterator[Session]:
        request = {"From_Account": self.bot, "AssistFlags": 0, **dict.fromkeys(_SESSION_POSITION, 0)}
        for page in self.api.pages(partial(self._page, SessionPage, "recentcontact/get_list", **request)):
            yield from page.sessions

    def active_threads(self, session: Session, since: int) -> Iterator[Thread]:
        if session.time >= since:
            yield thread_at({"group": session.group} if session.group else {"peer": session.peer})
        if session.group.startswith(COMMUNITY_PREFIX):
            for topic in self._topics(session.group):
                if topic.id and (topic.time or session.time) >= since:
                    yield thread_at({"group": session.group, "topic": topic.id})

    def _topics(self, community: str) -> list[Topic]:
        request = {"GroupId": community, "From_Account": self.bot}
        try:
            return self._page(TopicPage, "million_group_open_http_svc/get_topic", **request).topics
        except ServiceError as failure:
            if failure.outcome == Outcome.NOT_NOW or not failure.field("ErrorCode"):
                raise
            return []  # a community need not have topics switched on

    def _direct(self, peer: str, since: int) -> Iterator[TencentMessage]:
        request = {"Operator_Account": self.bot, "Peer_Account": peer, "MaxCnt": DIRECT_PAGE_SIZE}
        request |= {"MinTime": max(since, 0), "MaxTime": max(int(time.time()), since) + _DAY}
        for page in self.api.pages(partial(self._page, DirectPage, "openim/admin_getroammsg", **request)):
            yield from sorted(page.items, key=lambda item: item.time)[::-1]

    def _group(self, address: Mapping[str, Any], since: int) -> Iterator[TencentMessage]:
        for page in self.api.pages(partial(self._group_page, address, ReqMsgNumber=GROUP_PAGE_SIZE)):
            for item in sorted(page.items, key=lambda item: item.seq, reverse=True):
                if 0 < item.time < since:  # a placeholder may have no time
                    return
                yield item

    def _group_page(self, address: Mapping[str, Any], **window: int) -> GroupPage:
        request = {**group_fields(address), "WithRecalledMsg": 1, **window}
        try:
            return self._page(GroupPage, "group_open_http_svc/group_msg_get_simple", **request)
        except ServiceError as failure:
            if failure.outcome != Outcome.REFUSED:
                raise
            # Polling does not learn a group's type, so this is how it meets a live room.
            hint = "If it is a live room (AVChatRoom), it keeps no history and cannot be served."
            raise ChannelError(f"{failure} (reading {address['group']}). {hint}") from None

    def _page(self, shape: type[Shape], command: str, **request: Any) -> Shape:
        return parsed(shape, self.api.command(command, request).json(), command)
