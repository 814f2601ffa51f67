"""A real small model behind an OpenAI-style server. Like llama.cpp and Ollama, it enforces the schema."""

import json

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from delivery.channels.testing.server import FakeServer
from tests.fakes.llm import completion, job_of

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
MAX_STRING_TOKENS = 40
MAX_ITEMS = 2
SCALARS = {"boolean": [" true", " false"], "integer": list("123456789")}


class SmallModel(FakeServer):
    """`said` holds each call's job and the object that the model wrote."""

    def __init__(self):
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(NAME)
        self.network = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
        self.said = []

    def respond(self, request):
        body = request.json
        prompt = self.tokenizer.apply_chat_template(
            body["messages"], add_generation_prompt=True, tokenize=False
        )
        writing = Writing(self.tokenizer, self.network, prompt)
        read = writing.length
        written = writing.object(body["response_format"]["json_schema"]["schema"])
        self.said.append((job_of(request), written))
        usage = {"prompt_tokens": read, "completion_tokens": writing.length - read}
        return completion(json.dumps(written), usage=usage)


class Writing:
    """Greedy decoding. The JSON's punctuation is forced, and the model writes the values."""

    def __init__(self, tokenizer, network, prompt):
        self.tokenizer, self.network, self.cache = tokenizer, network, DynamicCache()
        self.force(prompt)

    @property
    def length(self):
        return self.cache.get_seq_length()

    def object(self, schema):
        written = {}
        for name, spec in schema["properties"].items():
            self.force(f'{"," if written else "{"}"{name}":')
            written[name] = self.value(spec)
        self.force("}")
        return written

    def value(self, spec):
        if spec["type"] in SCALARS:
            self.force(text := self.likeliest(SCALARS[spec["type"]]))
            return json.loads(text)
        return getattr(self, spec["type"])(spec)

    def array(self, spec):
        self.force("[")
        items = []
        while len(items) < MAX_ITEMS and (not items or self.likeliest([",", "]"]) == ","):
            self.force("," if items else " ")
            items.append(self.value(spec["items"]))
        self.force("]")
        return items

    def string(self, spec):
        self.force(' "')
        options = [self.encode(option) for option in spec.get("enum", [])]
        tokens = []
        while len(tokens) < MAX_STRING_TOKENS and tokens not in options:
            allowed = [each[len(tokens)] for each in options if each[: len(tokens)] == tokens]
            token = max(allowed, key=lambda each: self.scores[each]) if allowed else int(self.scores.argmax())
            piece = self.tokenizer.decode([token])
            if '"' in piece or token == self.tokenizer.eos_token_id:
                tokens += self.encode(piece.partition('"')[0])
                break
            tokens.append(token)
            self.feed([token])
        self.force('"')
        return self.tokenizer.decode(tokens, skip_special_tokens=True)

    def likeliest(self, texts):
        return max(texts, key=lambda text: self.scores[self.encode(text)[0]])

    def encode(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False)

    def force(self, text):
        self.feed(self.encode(text))

    @torch.inference_mode()
    def feed(self, tokens):
        output = self.network(torch.tensor([tokens]), past_key_values=self.cache, logits_to_keep=1)
        self.scores = output.logits[0, -1]
