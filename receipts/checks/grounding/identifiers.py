"""Checks what has to be copied to the letter: code, flags, addresses and names with digits."""

import re

from django.utils.translation import gettext as _

from provenance.text.characters import fold
from receipts.checks.grounding.comparison import Comparison
from receipts.statements.prose import inline_code
from receipts.statements.units import UNITS
from receipts.statements.words import content_words

_IDENTIFIER = re.compile(
    r"""(?<![\w.@/-])(?:
        [\w.+-]+@[\w-]+(?:\.[\w-]+)+          # an email address
      | --?[a-z][\w-]*                        # a flag
      | (?:/[\w.{}-]*\w)+                     # a path
      | [A-Za-z]\w+(?:\.[A-Za-z]\w+)+         # a file, a host or a dotted name
      | [A-Za-z]\w*_\w+ | [a-z]+[A-Z]\w*      # snake_case, camelCase
      | (?![vV]\d)[A-Za-z]+\d\w*              # S3, utf8
      | [A-Z]{3,}(?=s?\b)                     # SAML
    )""",
    re.X | re.A,
)
_CODE_TOKEN = re.compile(r"(?:(?<!\S)--?)?\w+(?:[./-]\w+)*", re.A)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//) .*")


def unknown_identifier(sentence: str, comparison: Comparison) -> str:
    """The reason to hold the claim, or nothing."""
    code = [token for span in inline_code(sentence) for token in _CODE_TOKEN.findall(span)]
    for name in [*code, *_IDENTIFIER.findall(comparison.claim.text)]:
        if not _occurs(name.lower(), comparison.lower) and not _is_reworded(name, comparison):
            return _("The sources do not mention “%(name)s”.") % {"name": name}
    return ""


def unknown_code(block: str, comparison: Comparison) -> str:
    """Each line of a fenced block must be in the evidence: as it is, or in the words of one line."""
    texts = [fold(line) for excerpt in comparison.excerpts for line in excerpt.splitlines()]
    for line in block.strip().splitlines()[1:]:
        tokens = _CODE_TOKEN.findall(fold(_COMMENT.sub("", line)))
        if tokens and not any(all(_occurs(token, text) for token in tokens) for text in texts):
            return _("The sources do not contain the line “%(line)s”.") % {"line": line.strip()[:80]}
    return ""


def _occurs(name: str, text: str) -> bool:
    return name in text and bool(re.search(rf"(?<![a-z0-9_]){re.escape(name)}s?(?![a-z0-9_])", text))


def _is_reworded(name: str, comparison: Comparison) -> bool:
    """An acronym of words in the evidence, a unit, an ordinary word in capitals, or a missing space."""
    if re.fullmatch(r"\w+\.[A-Z][a-z]+", name):
        return not content_words(name.partition(".")[2])
    if not (name.isupper() and name.isalpha()):
        return False
    initials = r"[\s-](?:(?:of|and|for|the) )?".join(f"{letter}[a-z]+" for letter in name.lower())
    return (
        name.lower() in UNITS
        or not content_words(name)
        or bool(re.search(rf"\b{initials}", comparison.lower))
    )
