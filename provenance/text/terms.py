"""The content terms of English and Japanese text. English is stemmed, and Japanese goes by a dictionary."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from provenance.text.japanese import LETTERS, japanese_words
from provenance.text.values import Word

_STOP_WORDS = frozenset(
    """
    a about after again all also although am among an and another any anybody anyone anything anyway are
    as at be because been before being between both but by can cannot could did do does doing during each
    either else etc even ever every for from had has have having he her here hers him his how however i
    if in into is it its itself just let may me might mine more much must my myself neither no nor not of on
    once onto or other our ours over own per quite rather really shall she should since so some somebody
    someone something still such than that the their theirs them then there these they this those though
    through thus to too until upon us versus very via vs was we were what when where whether which while who
    whom whose why will with within would yes yet you your yours
    arent cant couldnt didnt doesnt dont hadnt hasnt havent im isnt ive shouldnt wasnt werent wont wouldnt
    hows thats theres whats wheres
    """.split()  # noqa: SIM905
)

_PLAIN = rf"[^\W_{LETTERS}]"
_WORD = re.compile(
    rf"(?P<japanese>[{LETTERS}]{{1,4000}})"
    r"|(?P<identifier>(?<![a-z0-9-])--[a-z][a-z0-9_-]+|[a-z0-9]+(?:_+[a-z0-9]+)+"
    r"|(?=[a-z0-9-]{0,40}\d{3})[a-z][a-z0-9]*(?:-[a-z0-9]+)+|0x[0-9a-f]+|\d{3,4}(?:-\d{3,})+)"
    rf"|(?P<number>\d+(?:[.,]\d+)*)"
    rf"|(?:[a-z]-(?=[a-z]{{2}}))?{_PLAIN}+(?:'[a-z]+|\+\+|#(?!\w))?"
)
_HANGUL = re.compile("[가-힣]")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_PARTS = re.compile("[a-z0-9]+")
_CONTRACTION = re.compile(r"'(?:s|d|ll|m|re|ve)$")
_BRITISH = [
    (re.compile(r"(?<=\w{3}[iy])s(?=e[drs]?$|ing$|ations?$)"), "z"),
    (re.compile(r"(?<=licen|defen)c(?=e)"), "s"),
    (re.compile(r"(?<=\w{3}o)u(?=r(?:s|ed|ing|ites?)?$)"), ""),
]
_LONG_VOWEL_AS_DASH = re.compile("(?<=[ァ-ヺ])[-‐−―](?=[ァ-ヺ])")
_LONGEST_WORD = 64
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """In order and with repeats. Width, case and inflection do not count, and stop words are left out."""
    return [word.term for word in words(text)]


def words(text: str) -> Iterator[Word]:
    """An identifier such as `max_age` or `LN-4120` comes whole, and then in its parts."""
    for chunk in text.split():
        yield from _remembered_words(chunk) if len(chunk) <= _LONGEST_WORD else _words(chunk)


def is_identifier(term: str) -> bool:
    """Whether it names one exact thing, as `max_age` does. A similar spelling is then another thing."""
    has_digits = sum(map(str.isdigit, term)) >= 3
    return term.isascii() and (
        "_" in term or "-" in term or ((has_digits and term[0].isalpha()) or "0x" in term)
    )


def _words(chunk: str) -> Iterator[Word]:
    folded = unicodedata.normalize("NFKC", chunk).casefold().replace("’", "'")
    for found in _WORD.finditer(_LONG_VOWEL_AS_DASH.sub("ー", folded)):
        written = found[0]
        if found.lastgroup == "japanese":
            yield from japanese_words(written)
        elif len(written) > _LONGEST_WORD:
            continue
        elif found.lastgroup == "number":
            yield Word(written, written.replace(",", ""))
        elif found.lastgroup == "identifier":
            yield Word(written, written)
            if (parts := _PARTS.findall(written)) != [written]:
                yield from (Word(written, stem) for part in parts if (stem := _stem(part)))
        elif _HANGUL.match(written):  # particles and endings follow the first two syllables
            yield Word(written[:2], written[:2])
        elif stem := _stem(written):
            yield Word(written, stem)


@lru_cache(maxsize=100_000)
def _remembered_words(chunk: str) -> tuple[Word, ...]:
    return tuple(_words(chunk))


def _stem(word: str) -> str:
    word = (
        _CONTRACTION.sub("", word).replace("'", "").replace("-", "")
    )  # e-mail is email; v-if keeps its "if"
    if word in _STOP_WORDS:
        return ""
    if not word.isascii():  # people type without accents
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    for british, american in _BRITISH:
        word = british.sub(american, word)
    with _stemmer_lock:
        return _stemmer.stemWord(word)
