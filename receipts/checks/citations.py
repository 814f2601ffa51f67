"""Reading a draft: its markers, its sentences and its links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from provenance.addresses import canonical_url
from provenance.errors import Refused
from provenance.text.sentences import FENCED_CODE, INLINE_CODE, whole_sentence_spans
from receipts.values import Evidence

ID_PATTERN = r"[\w.:#/-]{1,100}"

_BRACKETS = re.compile(rf"[\[［【]\^?(?P<ids>{ID_PATTERN}(?:\s*[,、;]\s*{ID_PATTERN})*)[\]］】]")
_OUR_ID = re.compile(r"E\d+")
_CAMPAIGN = re.compile(r"(?<=[?&])utm_\w+=[^&]*&?")
_ROUTE = re.compile(r"#!?/[^?]*[^?/]")  # a fragment that names a page of a web app
_LINK = re.compile(
    r"\]\(\s*<?(?P<inline>[^\s)>]+)"
    r"|^ {0,3}\[[^\]\n]+\]:[ \t]*<?(?P<reference>[^\s>]*[:/][^\s>]+)"
    r"|\b(?:href|src)\s*=\s*[\"']?(?P<attribute>[^\s\"'>]+)"
    r"|(?P<bare>(?:(?:https?|ftp)://|(?<![\w.])www\.|mailto:)[^\s<>\"'`()\[\]\u3000-\u303f\uff00-\uffef]+)",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Marker:
    start: int
    end: int
    ids: tuple[str, ...]


@dataclass(frozen=True)
class CitedSentence:
    start: int
    text: str  # without markers
    ids: tuple[str, ...]


def find_markers(text: str, evidence: Sequence[Evidence]) -> list[Marker]:
    """The citations in `text`, known or not. Brackets in code, or quoted from a source, are not citations."""
    known = {item.id for item in evidence}
    prose = INLINE_CODE.sub(_blank, FENCED_CODE.sub(_blank, text))
    markers = []
    for found in _BRACKETS.finditer(prose):
        ids = tuple(re.split(r"\s*[,、;]\s*", found["ids"]))
        is_subscript = bool(re.match(r"\w", prose[found.start() - 1 : found.start()], re.ASCII))
        is_quoted = any(found[0] in item.excerpt for item in evidence)
        if known.intersection(ids):
            is_marker = not (is_subscript and is_quoted)
        elif is_quoted:
            is_marker = False
        else:
            is_link = prose[found.end() : found.end() + 1] == "("
            looks_like_one = found[0].isascii() and not is_subscript and not is_link
            is_marker = looks_like_one or any(_OUR_ID.fullmatch(each) for each in ids)
        if is_marker:
            markers.append(Marker(found.start(), found.end(), ids))
    return markers


def cited_sentences(text: str, markers: Sequence[Marker]) -> list[CitedSentence]:
    """A marker belongs to the sentence that it is in or follows, unless it opens a line of text."""
    bare = text
    for marker in markers:
        bare = bare[: marker.start] + " " * (marker.end - marker.start) + bare[marker.end :]
    spans = whole_sentence_spans(bare)
    ids: list[list[str]] = [[] for _ in spans]
    for marker in markers if spans else ():
        owner = sum(start <= marker.start for start, _ in spans) - 1
        before, after = bare[: marker.start].rpartition("\n")[2], bare[marker.end :].partition("\n")[0]
        if not before.strip() and after.strip():
            owner += 1
        ids[min(max(owner, 0), len(spans) - 1)] += marker.ids
    return [
        CitedSentence(start, _without(markers, text, start, end), tuple(dict.fromkeys(cited)))
        for (start, end), cited in zip(spans, ids, strict=True)
    ]


def links_in(text: str) -> list[str]:
    found = (next(filter(None, link.groups())) for link in _LINK.finditer(text))
    return [link.rstrip(".,;:!?*_") for link in found]


def page_of(link: str, base: str = "") -> str:
    try:
        return canonical_url(link, base or None).removesuffix("/")
    except Refused:
        return link


def addresses_in(text: str, base: str = "") -> frozenset[str]:
    """Where its links lead, each in one spelling. `base` is the page that the text is from."""
    return frozenset(
        unquote(_CAMPAIGN.sub("", page_of(link, base)).rstrip("?&/") + "".join(_ROUTE.findall(link)))
        for link in links_in(text)
    )


def _without(markers: Sequence[Marker], text: str, start: int, end: int) -> str:
    pieces = []
    for marker in markers:
        if start <= marker.start and marker.end <= end:
            pieces.append(text[start : marker.start].rstrip(" "))
            start = marker.end
    return "".join([*pieces, text[start:end]])


def _blank(code: re.Match[str]) -> str:
    return " " * len(code[0])
