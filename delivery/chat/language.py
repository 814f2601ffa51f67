"""A conversation's language, which its notices and answers keep to."""

import re

from provenance.text.characters import language_of
from provenance.text.sentences import is_question, sentences

# Code, quotations, addresses and file names are cited by the asker, not written in the asker's language.
_CITED = re.compile(
    r'```.*?```|`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」|(?<!\S)\S+\.[A-Za-z][A-Za-z0-9]{1,4}(?![^\s.,:?!)])',
    re.DOTALL,
)
_HIRAGANA = re.compile(r"[ぁ-ゖ]{2}|[はがをにのでと]")
_FIRST_PERSON = re.compile(r"(?<!\S)(?:i|me|my)(?![\w/])", re.I)


def language_after(text: str, language: str) -> str:
    """The language after this message. "OK", a name or a pasted error does not change it."""
    own_words = _CITED.sub(" ", text)
    has_english_words = len(re.findall(r"[A-Za-z]+", own_words)) > 2
    if _HIRAGANA.search(own_words) or (language_of(own_words) == "ja" and not has_english_words):
        return "ja"
    # A program's messages hardly ever ask a question or speak in the first person.
    first_line = own_words.strip().partition("\n")[0]
    is_typed = _FIRST_PERSON.search(first_line) or any(map(is_question, sentences(first_line)))
    return "en" if has_english_words and is_typed else language
