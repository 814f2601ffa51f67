"""Hashes by which a text is known again when it has been copied, edited or erased."""

import re
from hashlib import blake2b

from provenance.text.characters import sha256
from provenance.text.links import without_links

PART_BREAK = "\n\f\n"  # in an original, before each file or value that the page drew on
_SHORTEST = 16  # bytes. A shorter sentence identifies no document, and is easily guessed from its hash.
_BORDER = re.compile(r"[.!?]\s|[。！？]|\n(?=\s*(?:[\n*+|#>-]|\d+\. ))")
_HEADING = re.compile(r"(?m)^#.*")
_LAYOUT = re.compile(r"[\W_]+")
_RUN = 4  # letters
_LONGEST_SHORT_TEXT = 1000  # letters. Longer texts on one subject share many runs by chance.

Sketch = bytes | memoryview


def letters_of(text: str) -> str:
    return _LAYOUT.sub("", text).casefold()


def sketch_of(title: str, text: str) -> bytes:
    """A hash of the title, and one of each sentence. Runs of words would let an erased text be rebuilt."""
    sentences = (letters_of(each).encode() for each in _BORDER.split(_HEADING.sub("", without_links(text))))
    pieces = [letters_of(title).encode(), *{each: None for each in sentences if len(each) >= _SHORTEST}]
    return b"".join(blake2b(each, digest_size=8).digest() for each in pieces)


def marks_in(sketch: Sketch) -> list[int]:
    """The hashes of the sentences in a sketch."""
    return memoryview(bytes(sketch)).cast("q")[1:].tolist()


def title_in(sketch: Sketch) -> bytes:
    return bytes(sketch[:8])


def is_light_edit(original: str, text: str) -> bool:
    """Whether a short text and another share half of their runs of letters."""
    ours, theirs = (letters_of(_HEADING.sub("", without_links(each))) for each in (original, text))
    if not _RUN <= len(ours) <= _LONGEST_SHORT_TEXT or len(theirs) > 3 * len(ours):
        return False
    first, second = ({each[at : at + _RUN] for at in range(len(each) - _RUN + 1)} for each in (ours, theirs))
    return 4 * len(first & second) >= len(first) + len(second)


def digests_of(whole: str) -> set[str]:
    """Hashes of the text with Unix and Windows line endings, with and without a final one."""
    if not whole:
        return set()
    text, mark, included = whole.partition(PART_BREAK)
    bare = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    spellings = (each.replace("\n", end) for each in (bare, f"{bare}\n") for end in ("\n", "\r\n"))
    return {sha256(whole), *(sha256(each + mark + included) for each in spellings)}


def included_in(original: str) -> list[tuple[str, str]]:
    """The name and the text of each file that the page included."""
    parts = (each.partition("\n") for each in original.split(PART_BREAK)[1:])
    return [(name, text) for name, _break, text in parts if text.strip()]
