"""An embeddings server, a rerank server and a model hub that has nothing."""

import math
import re
import zlib

import numpy as np

from delivery.channels.testing.server import FakeServer, Response

KEY = "server-key-for-tests"


def words(text):
    return re.findall(r"\w+", text.lower())


class FakeEmbeddings(FakeServer):
    """A text's vector is the sum of its words' random ones. They come unscaled and out of order."""

    width = 48
    longest = 100_000  # as llama.cpp, it answers longer input with 500
    reply = None
    busy_for = 0  # requests
    unnumbered = ()  # Gemini leaves out an index of 0

    def respond(self, request):
        texts = request.json["input"]
        if len(self.requests) <= self.busy_for:
            return Response({"error": "Model is overloaded"}, 429, {"Retry-After": 3})
        if self.reply:
            return self.reply
        if request.path != "/v1/embeddings" or request.headers["Authorization"] != f"Bearer {KEY}":
            return Response({"error": {"message": "Incorrect API key"}}, 401)
        if not all(texts) or len(texts) > 32:
            return Response({"error": {"message": "Invalid input"}}, 400)
        if max(map(len, texts)) > self.longest:
            return Response({"error": {"message": "input is too large to process"}}, 500)
        data = [{"index": index, "embedding": self.vector(text).tolist()} for index, text in enumerate(texts)]
        for index in self.unnumbered:
            del data[index]["index"]
        return Response({"object": "list", "data": data if len(self.unnumbered) > 1 else data[::-1]})

    def vector(self, text):
        seeds = [zlib.crc32(word.encode()) for word in words(text)] or [0]
        return sum(np.random.default_rng(seed).normal(size=self.width) for seed in seeds)

    @property
    def texts(self):
        return [text for request in self.requests for text in request.json["input"]]


class FakeRerank(FakeServer):
    """The log-odds are the number of shared words, less one. Results come by rank."""

    api = "cohere"
    scale = None  # of a model whose scores are not what its API usually gives
    reply = None

    def respond(self, request):
        if self.reply:
            return self.reply
        asked = request.json
        texts = asked["texts" if self.api == "tei" else "documents"]
        scores = [len(set(words(text)) & set(words(asked["query"]))) - 1 for text in texts]
        if self.scale:
            scores = list(map(self.scale, scores))
        elif self.api == "cohere" or (self.api == "tei" and not asked.get("raw_scores")):
            scores = [1 / (1 + math.exp(-score)) for score in scores]
        ranked = sorted(enumerate(scores), key=lambda pair: -pair[1])
        if self.api == "tei":
            return Response([{"index": index, "score": score} for index, score in ranked])
        return Response({"results": [{"index": index, "relevance_score": score} for index, score in ranked]})


class EmptyHub(FakeServer):
    def respond(self, request):
        return Response({"error": "Not found"}, 404)
