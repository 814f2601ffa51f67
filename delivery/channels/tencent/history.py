"""History, page by page and newest first. A read that cannot be finished raises `ChannelError`."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import AliasChoices, AliasPath, Field

from delivery.channels.chat import Thread
from delivery.channels.protocol import ChannelError, Outcome
from delivery.channels.service import ServiceError, parsed
from delivery.channels.tencent.api import TencentApi
from delivery.channels.tencent.wire import (
    TencentItem,
    TencentShape,
    direct_thread,
    group_fields,
    group_thread,
)

MAX_PAGES = 500
GROUP_PAGE_SIZE = 20
DIRECT_PAGE_SIZE = 100
COMMUNITY_PREFIX = "@TGS#_"
_DAY = 86_400

PageT = TypeVar("PageT", bound=TencentShape)


class DirectPage(TencentShape):
    complete: bool = Field(alias="Complete")
    items: list[TencentItem] = Field([], alias="MsgList")
    last_time: int = Field(0, alias="LastMsgTime")
    last_key: str = Field("", alias="LastMsgKey")


class GroupPage(TencentShape):
    finished: int = Field(alias="IsFinished")
    items: list[TencentItem] = Field([], validation_alias=AliasChoices("RspMsgList", "MsgList"))


class Session(TencentShape):
    peer: str = Field("", alias="To_Account")
    group: str = Field("", alias="GroupId")
    time: int = Field(0, alias="MsgTime")


class SessionPage(TencentShape):
    complete: bool = Field(alias="CompleteFlag")
    sessions: list[Session] = Field([], alias="SessionItem")
    time: int = Field(0, alias="TimeStamp")
    index: int = Field(0, alias="StartIndex")
    top_time: int = Field(0, alias="TopTimeStamp")
    top_index: int = Field(0, alias="TopStartIndex")


class Topic(TencentShape):
    id: str = Field("", validation_alias=AliasChoices("TopicId", AliasPath("TopicInfo", "TopicId")))
    time: int = Field(0, validation_alias=AliasChoices("LastMsgTime", AliasPath("TopicInfo", "LastMsgTime")))


class TopicPage(TencentShape):
    topics: list[Topic] = Field([], validation_alias=AliasChoices("TopicAndSelfInfo", "TopicInfo"))


class History:
    """As the bot's own account sees it."""

    def __init__(self, api: TencentApi, bot: str) -> None:
        self.api = api
        self.bot = bot

    def back_to(self, since: int, address: Mapping[str, Any]) -> Iterator[TencentItem]:
        return self._direct(address["peer"], since) if "peer" in address else self._group(address, since)

    def in_group(self, address: Mapping[str, Any], seq: int) -> TencentItem | None:
        page = self._group_page(address, {"ReqMsgSeq": seq, "ReqMsgNumber": 1})
        return next((item for item in page.items if item.seq == seq), None)

    def sessions(self) -> Iterator[Session]:
        position = {"TimeStamp": 0, "StartIndex": 0, "TopTimeStamp": 0, "TopStartIndex": 0}
        for _ in range(MAX_PAGES):
            request = {"From_Account": self.bot, "AssistFlags": 0, **position}
            page = self._page(SessionPage, "recentcontact/get_list", request)
            yield from page.sessions
            if page.complete:
                return
            position = dict(
                zip(position, (page.time, page.index, page.top_time, page.top_index), strict=True)
            )

    def active_threads(self, session: Session, since: int) -> Iterator[Thread]:
        if session.time >= since:
            yield group_thread(session.group) if session.group else direct_thread(session.peer)
        if session.group.startswith(COMMUNITY_PREFIX):
            for topic in self._topics(session.group):
                if topic.id and (topic.time or session.time) >= since:
                    yield group_thread(session.group, topic.id)

    def _topics(self, community: str) -> list[Topic]:
        request = {"GroupId": community, "From_Account": self.bot}
        try:
            return self._page(TopicPage, "million_group_open_http_svc/get_topic", request).topics
        except ServiceError as failure:
            if failure.outcome == Outcome.NOT_NOW or not failure.field("ErrorCode"):
                raise
            return []  # a community need not have topics switched on

    def _direct(self, peer: str, since: int) -> Iterator[TencentItem]:
        request = {"Operator_Account": self.bot, "Peer_Account": peer, "MaxCnt": DIRECT_PAGE_SIZE}
        position: dict[str, Any] = {"MaxTime": max(int(time.time()), since) + _DAY}
        for _ in range(MAX_PAGES):
            page = self._page(
                DirectPage, "openim/admin_getroammsg", {**request, "MinTime": max(since, 0), **position}
            )
            oldest_first = sorted(page.items, key=lambda item: item.time)
            yield from reversed(oldest_first)
            if page.complete:
                return
            following = {"MaxTime": page.last_time, "LastMsgKey": page.last_key}
            if following == position or not page.last_key:
                break
            position = following
        raise ChannelError("Tencent RTC Chat: the history could not be read to its end")

    def _group(self, address: Mapping[str, Any], since: int) -> Iterator[TencentItem]:
        position: dict[str, int] = {}
        for _ in range(MAX_PAGES):
            page = self._group_page(address, {"ReqMsgNumber": GROUP_PAGE_SIZE, **position})
            if not page.items:
                if page.finished == 1:
                    return
                break
            for item in sorted(page.items, key=lambda item: item.seq, reverse=True):
                if 0 < item.time < since:  # a placeholder may have no time
                    return
                yield item
            # `IsFinished` speaks of this page alone, so only the numbers show where history starts.
            following = {"ReqMsgSeq": min(item.seq for item in page.items) - 1}
            if following["ReqMsgSeq"] < 1:
                return
            if following == position:
                break
            position = following
        raise ChannelError("Tencent RTC Chat: the group's history could not be read to its end")

    def _group_page(self, address: Mapping[str, Any], window: Mapping[str, int]) -> GroupPage:
        request = {**group_fields(address), "WithRecalledMsg": 1, **window}
        try:
            return self._page(GroupPage, "group_open_http_svc/group_msg_get_simple", request)
        except ServiceError as failure:
            if failure.outcome != Outcome.REFUSED:
                raise
            # Polling does not learn a group's type, so this is how it meets a live room.
            hint = "If it is a live room (AVChatRoom), it keeps no history and cannot be served."
            raise ChannelError(f"{failure} (reading {address['group']}). {hint}") from None

    def _page(self, shape: type[PageT], command: str, request: Mapping[str, Any]) -> PageT:
        return parsed(shape, self.api.command(command, request).json(), command)
