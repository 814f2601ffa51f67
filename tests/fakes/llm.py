"""An OpenAI-compatible server: chat completions and moderation."""

import json
import re
import threading

from tests.fakes.server import FakeServer, Response

REWORDINGS = {
    r"\bholds\b": "can have",
    r"\bcan export\b": "are able to export",
    r"\bis refunded\b": "can be refunded",
    r"\bmust\b": "will need to",
    r"\bClick\b": "Select",
    r"\buses\b": "makes use of",
    "できます": "することが可能です",
}


def completion(content, *, finish_reason="stop", refusal=None, usage=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Response(
        {
            "id": "c-1",
            "object": "chat.completion",
            "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
            "usage": usage or {"prompt_tokens": 300, "completion_tokens": 40, "total_tokens": 340},
        }
    )


def drafted(text, ids=("E1",), limitations=()):
    return completion(json.dumps({"text": text, "used_evidence_ids": ids, "limitations": limitations}))


def data_in(request):
    """What was handed to the model as data."""
    return json.loads(request.json["messages"][-1]["content"].removeprefix("<data>").removesuffix("</data>"))


def job_of(request):
    return request.json.get("response_format", {}).get("json_schema", {}).get("name")


def rewritten(query):
    return completion(json.dumps({"query": query}))


def selected(action, **fields):
    empty = {"ids": [], "query": "", "clarifying_question": "", "choices": []}
    return completion(json.dumps({"action": action, **empty, **fields}))


def paraphrase(sentence):
    """Other words for the same facts, as a real model gives."""
    for said, instead in REWORDINGS.items():
        sentence = re.sub(said, instead, sentence)
    if not sentence.isascii():
        return f"資料によると、{sentence}"
    opening = re.sub(r"^[A-Z](?=[a-z]*\b)", lambda capital: capital[0].lower(), sentence)
    return f"According to the documentation, {opening}"


def words_of(text):
    """Crude stems, and pairs of Japanese characters."""
    return set(re.findall(r"\b([a-z0-9]{4})", text.lower()) + re.findall(r"(?=([^\x00-\u30a0]{2}))", text))


def word_an_answer(request):
    """Paraphrases the line closest to the question. Told that this failed, it keeps to the source's words."""
    data = data_in(request)
    evidence, asked = data["evidence"][0], words_of(data["question"])
    line = max(evidence["excerpt"].splitlines(), key=lambda each: len(asked & words_of(each)))
    text = line if "rejected_draft" in data else paraphrase(line)
    return drafted(f"{text} [{evidence['id']}]", [evidence["id"]])


def standalone(data):
    earlier = [turn["text"] for turn in data["conversation"] if turn["use"].startswith("the asker")]
    subjects = [text for text in earlier if len(words_of(text)) >= 3] or earlier
    is_fragment = len(words_of(data["question"])) < 3
    return " ".join([*(subjects[-1:] if is_fragment else []), data["question"]])[-300:]


def join_the_askers_words(request):
    return rewritten(standalone(data_in(request)))


def pick_by_shared_words(request):
    data = data_in(request)
    asked = words_of(standalone(data))
    ids = [each["id"] for each in data["evidence"] if len(asked & words_of(each["excerpt"])) >= 2]
    return selected("answer", ids=ids) if ids else selected("decline")


class FakeModel(FakeServer):
    """`rewrite` and `select` answer those calls, and `reply` any other. Clear `running` to stall `reply`.

    Each is a Response, a function of the request, or a list of these to use up in turn.
    """

    def __init__(self):
        super().__init__()
        self.reply = word_an_answer
        self.rewrite = join_the_askers_words
        self.select = pick_by_shared_words
        self.moderation = Response({"results": [{"flagged": False, "categories": {"illicit": None}}]})
        self.asked = threading.Event()
        self.running = threading.Event()
        self.running.set()

    def respond(self, request):
        if request.path == "/v1/moderations":
            return self.moderation
        if job_of(request) in ("rewrite", "select"):
            reply = getattr(self, job_of(request))
        else:
            self.asked.set()
            self.running.wait(60)
            reply = self.reply
        if isinstance(reply, list):
            reply = reply.pop(0)
        return reply(request) if callable(reply) else reply

    def calls(self, job):
        return [request for request in self.requests if job_of(request) == job]

    @property
    def jobs(self):
        return [job_of(request) for request in self.requests]

    def __exit__(self, *error):
        self.running.set()
        super().__exit__(*error)

    @property
    def everything_seen(self):
        return "\n".join(json.dumps(request.json, ensure_ascii=False) for request in self.requests)
