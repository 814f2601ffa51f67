"""The content terms of English and Japanese text.

English words are stemmed. Japanese has no spaces, so it is cut where the script changes, and each run
becomes overlapping pairs of kanji or triples of kana. That finds 返金 in any sentence with no dictionary.
"""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

from provenance.text.vocabulary import BASE_FORMS, JAPANESE_GRAMMAR, STOP_WORDS

_KANJI = "\u3400-\u9fff\uf900-\ufaff々"
_KATAKANA = "ァ-ヺー"
_HIRAGANA = "ぁ-ゖ"
_WORD = re.compile(
    rf"\d+(?:[.,]\d+)+|(?:[a-z]-(?=[a-z]{{2}}))?[^\W_{_KANJI}{_KATAKANA}{_HIRAGANA}]+(?:'[a-z]+|\+\+|#(?!\w))?"
    rf"|[{_KANJI}]+|[{_KATAKANA}]+|[{_HIRAGANA}]+"
)
_GRAMMAR = re.compile("|".join(sorted(JAPANESE_GRAMMAR.split(), key=len, reverse=True)))
_PARTICLES = "はがをにへとでのもやかねよなだたてしばんず"
_BRITISH_SUFFIX = re.compile(r"(?<=\w{3}[iy])s(?=e[drs]?$|ing$|ations?$)")
_LONGEST_WORD = 64
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """In order and with repeats. Width, case and inflection no longer count, and stop words are left out."""
    return list(chain.from_iterable(map(_terms_of, _WORD.findall(_normalised(text)))))


def words(text: str) -> list[tuple[str, ...]]:
    """The same terms, grouped by the word that they come from."""
    return [group for word in _WORD.findall(_normalised(text)) if (group := _terms_of(word))]


def is_kanji(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\uf900" <= character <= "\ufaff" or character == "々"


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@lru_cache(maxsize=100_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if "ぁ" <= word[0] <= "ゖ":
        pieces = (piece.strip(_PARTICLES) for piece in _GRAMMAR.split(word))
        return tuple(gram for piece in pieces if len(piece) > 2 for gram in _grams(piece, 3))
    if "ァ" <= word[0] <= "ー":
        # サーバー and サーバ, ヴァ and バ, are the same word.
        word = word.rstrip("ー").replace("ヴァ", "バ").replace("ヴィ", "ビ").replace("ヴ", "ブ")
        return _grams(word, 3) if word else ()
    if is_kanji(word[0]):
        return _grams(word, 2)
    return _stem(word)


def _grams(run: str, size: int) -> tuple[str, ...]:
    return tuple(run[index : index + size] for index in range(max(1, len(run) - size + 1)))


def _stem(word: str) -> tuple[str, ...]:
    word = word.removesuffix("'s").replace("-", "")  # e-mail is email, and v-if keeps its "if"
    if word in STOP_WORDS or len(word) > _LONGEST_WORD:
        return ()
    if word[0].isdigit():
        return (word.replace(",", ""),)
    with _stemmer_lock:
        return (_stemmer.stemWord(_BRITISH_SUFFIX.sub("z", BASE_FORMS.get(word, word))),)
