"""Tencent RTC Chat's server API and callbacks, with the quirks that its documents describe."""

import base64
import hashlib
import hmac
import itertools
import json
import time
import zlib
from collections import defaultdict

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response
from tests.fakes.webhooks import Call

OPTIONS = {
    "sdk_app_id": "1400000001",
    "admin_user": "administrator",
    "bot_user": "bot",
    "secret_key": "demo-key",
    "callback_token": "demo-token",
}
MAX_REQUEST_BYTES = 8192
MAX_PAGE_BYTES = 13 * 1024


def ok(**fields):
    return Response({"ActionStatus": "OK", "ErrorCode": 0, "ErrorInfo": "", **fields})


def fail(code, info="failed"):
    return Response({"ActionStatus": "FAIL", "ErrorCode": code, "ErrorInfo": info})  # still HTTP 200


def text_body(text):
    return [{"MsgType": "TIMTextElem", "MsgContent": {"Text": text}}]


def text_of(message):
    return message["MsgBody"][0]["MsgContent"]["Text"]


def signature_of(claims):
    names = ("TLS.identifier", "TLS.sdkappid", "TLS.time", "TLS.expire")
    lines = "".join(f"{name}:{claims[name]}\n" for name in names)
    return base64.b64encode(hmac.digest(OPTIONS["secret_key"].encode(), lines.encode(), "sha256")).decode()


class FakeTencent(Faults, FakeServer):
    options = OPTIONS

    def __init__(self):
        super().__init__()
        self.direct = []
        self.groups = defaultdict(list)
        self.posts = []  # what the API was asked to send, and stored
        self.live_rooms = set()
        self.missing_accounts = set()
        self.drops = 0  # how many group messages to drop while saying OK
        self.group_history_has_data = False
        self.group_list_field = "RspMsgList"
        self.lists_conversations = True
        self.readable_pages = None  # history fails after this many more pages
        self._numbers = itertools.count(1)

    def rate_limited(self):
        return fail(60007, "REST API call frequency over limit")

    def refused(self):
        return fail(80001, "the text contains a filtered word")

    def respond(self, request):
        if code := self._credentials_error(request.query):
            return fail(code, "bad credentials")
        command, body = request.path.removeprefix("/v4/"), request.json
        if command in ("openim/sendmsg", "group_open_http_svc/send_group_msg"):
            if len(request.body) > MAX_REQUEST_BYTES:
                return fail(80002 if "GroupId" in body else 93000, "too large")
            if "GroupId" in body and self.drops:
                self.drops -= 1
                return ok(MsgTime=int(time.time()), MsgSeq=58, MsgDropReason="MsgFreqCtrl")
            return self.take_post(request, lambda: self._post(body))
        if self.reads_fail or self.readable_pages == 0:
            return self.OUTAGE
        if self.readable_pages:
            self.readable_pages -= 1
        if command == "openim/admin_getroammsg":
            return self._direct_history(body)
        if command == "group_open_http_svc/group_msg_get_simple":
            return self._group_history(body)
        if command == "recentcontact/get_list" and self.lists_conversations:
            return self._conversations(body["From_Account"])
        if command == "million_group_open_http_svc/get_topic":
            topics = [
                {"TopicInfo": {"TopicId": topic, "LastMsgTime": history[-1]["MsgTimeStamp"]}}
                for (group, topic), history in self.groups.items()
                if group == body["GroupId"] and topic and history
            ]
            return ok(TopicAndSelfInfo=topics)
        return fail(60009, "no such command")

    # What people do. Each returns the stored message; `callback` makes its webhook.

    def say(self, sender, text, *, to="bot", group=None, **data):
        body = {"From_Account": sender, "MsgBody": text_body(text)}
        if data:
            body["CloudCustomData"] = json.dumps(data)
        number = next(self._numbers)
        place = {"GroupId": group, "Random": number} if group else {"To_Account": to, "MsgRandom": number}
        return self.store({**body, **place})

    def store(self, body):
        message = {**body, "MsgTimeStamp": int(time.time())}
        if "GroupId" in body:
            history = self.groups[body["GroupId"], body.get("TopicId", "")]
            message |= {"MsgSeq": len(history) + 1, "MsgRandom": body["Random"], "IsPlaceMsg": 0}
            history.append(message)
        else:
            message.setdefault("MsgSeq", next(self._numbers))
            message["MsgKey"] = "{MsgSeq}_{MsgRandom}_{MsgTimeStamp}".format(**message)
            message["MsgFlagBits"] = 0
            self.direct.append(message)
        return message

    def edit(self, message, text):
        """History shows the new text, with no mark of the change."""
        message["MsgBody"] = text_body(text)

    def recall(self, message):
        if "GroupId" in message:
            message["IsPlaceMsg"] = 2
            recalled = {"GroupId": message["GroupId"], "MsgSeqList": [{"MsgSeq": message["MsgSeq"]}]}
            return self.signed("Group.CallbackAfterRecallMsg", {**recalled, "Type": "Public"})
        message["MsgFlagBits"] = 8
        names = ("From_Account", "To_Account", "MsgKey")
        return self.signed("C2C.CallbackAfterMsgWithDraw", {name: message[name] for name in names})

    def callback(self, message, **changes):
        body = {**message, "MsgTime": message["MsgTimeStamp"], "OnlineOnlyFlag": 0}
        for name in ("MsgTimeStamp", "MsgFlagBits", "IsPlaceMsg"):
            body.pop(name, None)
        if "GroupId" not in message:
            return self.signed("C2C.CallbackAfterSendMsg", {**body, "SendMsgResult": 0, **changes})
        del body["MsgRandom"]
        body["Type"] = "AVChatRoom" if message["GroupId"] in self.live_rooms else "Public"
        body["EventTime"] = str(message["MsgTimeStamp"] * 1000)
        return self.signed("Group.CallbackAfterSendMsg", {**body, **changes})

    def signed(self, command, body, *, age=0):
        now = str(int(time.time()) - age)
        query = {
            "SdkAppid": OPTIONS["sdk_app_id"],
            "CallbackCommand": command,
            "contenttype": "json",
            "RequestTime": now,
            "Sign": hashlib.sha256(f"{OPTIONS['callback_token']}{now}".encode()).hexdigest(),
        }
        return Call(query, {}, json.dumps({"CallbackCommand": command, **body}).encode())

    def _credentials_error(self, query):
        if query["sdkappid"] != OPTIONS["sdk_app_id"]:
            return 60006
        if query["identifier"] != OPTIONS["admin_user"]:
            return 60010
        packed = base64.b64decode(query["usersig"].translate(str.maketrans("*-_", "+/=")))
        claims = json.loads(zlib.decompress(packed))
        return None if claims["TLS.sig"] == signature_of(claims) else 70009

    def _post(self, body):
        message = self.store(body)
        self.posts.append(message)
        name = "MsgSeq" if "GroupId" in body else "MsgKey"
        return ok(MsgTime=message["MsgTimeStamp"], **{name: message[name]})

    def _direct_history(self, body):
        parties = {body["Operator_Account"], body["Peer_Account"]}
        if parties & self.missing_accounts:
            return fail(90012, "no such account")
        found = [m for m in self.direct if {m["From_Account"], m["To_Account"]} == parties]
        if "LastMsgKey" in body:
            found = found[: [m["MsgKey"] for m in found].index(body["LastMsgKey"])]
        found = [m for m in found if body["MinTime"] <= m["MsgTimeStamp"] <= body["MaxTime"]]
        page = found[-body["MaxCnt"] :]
        while len(page) > 1 and len(json.dumps(page, ensure_ascii=False).encode()) > MAX_PAGE_BYTES:
            page = page[1:]
        last = {"LastMsgTime": page[0]["MsgTimeStamp"], "LastMsgKey": page[0]["MsgKey"]} if page else {}
        return ok(Complete=int(len(page) == len(found)), MsgCnt=len(page), MsgList=page, **last)

    def _group_history(self, body):
        if body["GroupId"] in self.live_rooms:
            return fail(10007, "this type of group has no history")
        if body["ReqMsgNumber"] > 20:
            return fail(10004, "ReqMsgNumber is over 20")
        history = self.groups[body["GroupId"], body.get("TopicId", "")][: body.get("ReqMsgSeq")]
        names = ["From_Account", "MsgSeq", "MsgRandom", "MsgTimeStamp", "MsgBody", "IsPlaceMsg"]
        names += ["CloudCustomData"] * self.group_history_has_data
        page = [
            {name: m.get(name, "") for name in names} | ({"MsgBody": []} if m["IsPlaceMsg"] else {})
            for m in history[::-1][: body["ReqMsgNumber"]]
        ]
        return ok(GroupId=body["GroupId"], IsFinished=1, **{self.group_list_field: page})

    def _conversations(self, owner):
        peers = {
            m["To_Account" if m["From_Account"] == owner else "From_Account"]: m["MsgTimeStamp"]
            for m in self.direct
            if owner in (m["From_Account"], m["To_Account"])
        }
        sessions = [{"Type": 1, "To_Account": peer, "MsgTime": at} for peer, at in peers.items()]
        sessions += [
            {"Type": 2, "GroupId": group, "MsgTime": history[-1]["MsgTimeStamp"]}
            for (group, _), history in self.groups.items()
            if history
        ]
        return ok(CompleteFlag=1, SessionItem=sessions)
