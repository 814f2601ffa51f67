"""An OpenAI-compatible server: chat completions and moderation."""

import json
import re
import threading

from delivery.channels.testing.server import FakeServer, Response

TRIAL_PAGE = "Delivery and returns"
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


def as_json(**fields):
    return completion(json.dumps(fields))


def read_as(standalone, *queries, kind="question", language="en"):
    asked = {"as_written": "", "standalone": standalone, "queries": queries}
    return as_json(kind=kind, language=language, questions=[asked] if standalone else [])


def chosen(*ids, ambiguous=False, conflicts=()):
    return as_json(answers=[ids], ambiguous=ambiguous, conflicts=conflicts)


def judged(*opinions, objection=""):
    """Each is the quotations for a sentence, None for one that states no fact, or the reason to hold it."""

    def opinion(said):
        if isinstance(said, list):
            return {"verdict": "supported", "quotes": said}
        return {"verdict": "unsupported", "reason": said} if said else {"verdict": "no_fact"}

    return as_json(
        sentences=[{"n": n, **opinion(each)} for n, each in enumerate(opinions, 1)], objection=objection
    )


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
    if data["evidence"][0].get("title") == TRIAL_PAGE:
        return drafted("未開封なら21日以内に返品できます。[E1]")
    evidence, asked = data["evidence"][0], words_of(data["question"])
    line = max(evidence["excerpt"].splitlines(), key=lambda each: len(asked & words_of(each)))
    text = line if "rejected_draft" in data else paraphrase(line)
    return drafted(f"{text} [{evidence['id']}]", [evidence["id"]])


def read_plainly(request):
    """Joins a fragment to what the asker said before."""
    data = data_in(request)
    if data["message"] == "Hello":
        return read_as("", kind="greeting")
    earlier = [turn["text"] for turn in data["conversation"] if turn["use"].startswith("the asker")]
    subjects = [text for text in earlier if len(words_of(text)) >= 3] or earlier
    is_fragment = len(words_of(data["message"])) < 3
    standalone = " ".join([*(subjects[-1:] if is_fragment else []), data["message"]])[-300:]
    queries = ["returns"] if TRIAL_PAGE in data["sample_page_titles"] else []
    return read_as(standalone, *queries, language=data["default_language"])


def pick_by_shared_words(request):
    data = data_in(request)
    asked = words_of(data["questions"][0])
    return chosen(*(each["id"] for each in data["passages"] if len(asked & words_of(each["excerpt"])) >= 2))


def quote_the_closest_line(request):
    """Trusts every sentence that shares words with a line of its sources. Code's vetoes still apply."""
    data = data_in(request)
    opinions = []
    for sentence in data["draft"]:
        cited = [each["excerpt"] for each in data["sources"] if each["id"] in sentence["cites"]]
        shared = {line: words_of(sentence["text"]) & words_of(line) for line in "\n".join(cited).splitlines()}
        line = max(shared, key=lambda each: len(shared[each]))
        is_caveat = re.search(r"not mention|unclear|\?$", sentence["text"])
        opinions.append(None if is_caveat else [line] if len(shared[line]) >= 2 else "It is not there.")
    return judged(*opinions)


def pass_the_trial(request):
    sentences = [each["text"] for each in data_in(request)["draft"]]
    page = data_in(request)["sources"][0]["excerpt"]
    is_faulty = [
        re.search("^Yes|return postage|full refund|password|シルバー|開封後", each) for each in sentences
    ]
    return judged(*("It is wrong." if each else [page] for each in is_faulty))


def is_trial(request):
    return job_of(request) == "check" and data_in(request)["sources"][0].get("title") == TRIAL_PAGE


class FakeModel(FakeServer):
    """`read`, `choose`, `compare`, `check` and `trial` answer those calls, and `reply` any other.

    Each is a Response, a function of the request, or a list of these to use up in turn. Clear `running` to
    stall `reply`.
    """

    def __init__(self):
        super().__init__()
        self.reply = word_an_answer
        self.read = read_plainly
        self.choose = pick_by_shared_words
        self.compare = as_json(conflicts=[])
        self.check = quote_the_closest_line
        self.trial = pass_the_trial
        self.moderation = Response({"results": [{"flagged": False, "categories": {"illicit": None}}]})
        self.asked = threading.Event()
        self.running = threading.Event()
        self.running.set()

    def respond(self, request):
        if request.path == "/v1/moderations":
            return self.moderation
        if is_trial(request):
            reply = self.trial
        elif job_of(request) in ("read", "choose", "compare", "check"):
            reply = getattr(self, job_of(request))
        else:
            self.asked.set()
            self.running.wait(60)
            reply = self.reply
        if isinstance(reply, list):
            reply = reply.pop(0)
        return reply(request) if callable(reply) else reply

    def calls(self, job):
        return [request for request in self.requests if job_of(request) == job and not is_trial(request)]

    @property
    def jobs(self):
        """Without the trial's calls."""
        return [job_of(request) for request in self.requests if not is_trial(request)]

    def __exit__(self, *error):
        self.running.set()
        super().__exit__(*error)

    @property
    def everything_seen(self):
        return "\n".join(json.dumps(request.json, ensure_ascii=False) for request in self.requests)
