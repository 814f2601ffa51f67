"""Sentence boundaries in English and Japanese. Fenced code and table rows stay whole."""

import re
from collections.abc import Iterator

FENCED_CODE = re.compile(
    r"^[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)",
    re.M | re.S,
)
INLINE_CODE = re.compile(r"(?<!`)(?P<ticks>`+)(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`)")

_END = re.compile(r"[。！？]+[」』）)\"”]*|[.!?]+[\"”’')]*(?=\s|\[|$)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|approx|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Fig|Inc|Ltd|Co|[A-HJ-Z](?:\.[A-Z])*)|^\s*\d+)\.$"
)
_TYPED_QUESTION = re.compile(r"[?？か][^\w?？]*\Z")
_TITLE = re.compile(r"(?m)^\*\*(?:(?!\*\*).)+\*\*+ *$")  # a line in bold
_NUMBERED = re.compile(r"\bNo\. \d")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each sentence, without the space around it. A line break always ends one."""
    spans: list[tuple[int, int]] = []
    position = 0
    for code in FENCED_CODE.finditer(text):
        spans += _prose_spans(text, position, code.start())
        spans.append(code.span())
        position = code.end()
    spans += _prose_spans(text, position, len(text))
    return [_trimmed(text, start, end) for start, end in spans if text[start:end].strip()]


def whole_sentence_spans(text: str) -> list[tuple[int, int]]:
    """Rejoins a sentence that was wrapped over several lines, so that no half passes for a whole."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        last = spans[-1][1] if spans else 0
        unfinished = last and (text[last - 1].isalnum() or text[last - 1] in ",、")
        continues = text[start].islower() or "ぁ" <= text[start] <= "ん" or text[last - 1] in ",、"
        is_in_a_title = spans and "\n" not in text[last:start] and _TITLE.match(text, spans[-1][0])
        if is_in_a_title or (unfinished and continues and text.count("\n", last, start) == 1):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def is_question(sentence: str, *, as_typed: bool = False) -> bool:
    """`as_typed` also allows a bare か or a closing emoji. It is not for drafts, whose checks need care."""
    return bool(_TYPED_QUESTION.search(sentence)) if as_typed else sentence.endswith(("?", "？", "か。"))


def _prose_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for line in text[start:end].split("\n"):
        previous = 0
        for stop in _sentence_ends(line):
            yield start + previous, start + stop
            previous = stop
        yield start + previous, start + len(line)
        start += len(line) + 1


def _sentence_ends(line: str) -> Iterator[int]:
    if line.lstrip().startswith("|"):
        return
    prose = INLINE_CODE.sub(lambda code: "x" * len(code[0]), line)
    for end in _END.finditer(prose):
        if end[0].endswith(("」", "』", "）")):
            continue
        if _NUMBERED.match(prose, max(0, end.start() - 2)):
            continue
        if not _ABBREVIATION.search(prose, max(0, end.end() - 12), end.end()):
            yield end.end()


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
