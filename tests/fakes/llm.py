"""An OpenAI-compatible server: chat completions and moderation."""

import json
import threading

from tests.fakes.server import FakeServer, Response


def completion(content, *, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Response(
        {
            "id": "c-1",
            "object": "chat.completion",
            "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
            "usage": {"prompt_tokens": 300, "completion_tokens": 40, "total_tokens": 340},
        }
    )


def drafted(text, ids=("E1",), limitations=()):
    return completion(json.dumps({"text": text, "used_evidence_ids": ids, "limitations": limitations}))


def data_in(request):
    """What was handed to the model as data."""
    return json.loads(request.json["messages"][-1]["content"].removeprefix("<data>").removesuffix("</data>"))


def repeat_the_evidence(request):
    evidence = data_in(request)["evidence"][0]
    return drafted(f"{evidence['excerpt'].splitlines()[0]} [{evidence['id']}]", [evidence["id"]])


class FakeModel(FakeServer):
    """`reply` is a Response, or a function of the request. Clear `running` to stall it."""

    def __init__(self):
        super().__init__()
        self.reply = repeat_the_evidence
        self.moderation = Response({"results": [{"flagged": False, "categories": {"illicit": None}}]})
        self.asked = threading.Event()
        self.running = threading.Event()
        self.running.set()

    def respond(self, request):
        if request.path == "/v1/moderations":
            return self.moderation
        self.asked.set()
        self.running.wait(60)
        return self.reply(request) if callable(self.reply) else self.reply

    def __exit__(self, *error):
        self.running.set()
        super().__exit__(*error)

    @property
    def everything_seen(self):
        return "\n".join(json.dumps(request.json, ensure_ascii=False) for request in self.requests)
