"""The words of a text that carry its meaning, spelled so that a rewording still shares them.

Search terms will not do here: they keep Japanese endings, so 使えます and 使える would differ.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

from provenance.text.vocabulary import BASE_FORMS, GENERAL_WORDS
from receipts.statements import lexicon

_KANJI = r"\u3400-\u9fff々"


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer is not thread-safe, and is cheap to make.
    return Stemmer.Stemmer("english", 0).stemWord(BASE_FORMS.get(word, word)) if word.isascii() else word


_MEANING = {_stem(word): _stem(row[0]) for row in lexicon.SYNONYMS for word in row}
_KNOWN_JA = sorted(
    (word for word in [*_MEANING, *lexicon.STOP_WORDS_JA] if len(word) > 1 and not word.isascii()),
    key=len,
    reverse=True,
)
# ログ is a word of its own in 監査ログ, but not in ブログ or ログアウト.
_SHORT_KATAKANA = re.compile(r"(?!プラン|データ|メール)[ァ-ー]{2,3}")
_KNOWN = re.compile(
    "({})".format(
        "|".join(
            rf"{word}(?<![ァ-ー]{word})(?!(?!プラン)[ァ-ー])" if _SHORT_KATAKANA.fullmatch(word) else word
            for word in _KNOWN_JA
        )
    )
)
_TOKEN = re.compile(rf"[a-zà-ɏ][a-z0-9à-ɏ]*|[ァ-ヶ][ァ-ヶー]+|[{_KANJI}]+|[^\W\d_a-zぁ-ヿ{_KANJI}]+")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_IS_KANJI = re.compile(rf"[{_KANJI}]")
_PHRASE = re.compile("|".join(f"(?P<{word}>{pattern})" for word, pattern in lexicon.PHRASES.items()))
_COMPOUND_VERB = re.compile(rf"(?<![{_KANJI}])([{_KANJI}])[りきしけ](?=[込消付継替出取])")  # 振り込 is 振込
_SKIPPED = lexicon.STOP_WORDS | set(lexicon.STOP_WORDS_JA) | set("的約各等際時事為方中行")


def meaning(word: str) -> str:
    stem = _stem(word)
    return _MEANING.get(stem, stem)


def content_words(text: str) -> list[str]:
    """In order. English stems, katakana words, and overlapping pairs of kanji."""
    text = _PHRASE.sub(lambda match: f" {match.lastgroup} ", text.lower())
    text = _COMPOUND_VERB.sub(r"\1", text)
    found: list[str] = []
    for index, part in enumerate([text] if text.isascii() else _KNOWN.split(text)):
        for token in [part] if index % 2 else _TOKEN.findall(part):
            if token in _SKIPPED:
                continue
            if index % 2 or not _IS_KANJI.match(token) or len(token) == 1:
                found.append(meaning(token).rstrip("ー"))
            else:
                found += [token[start : start + 2] for start in range(len(token) - 1)]
    return found


_GENERAL = frozenset(content_words(GENERAL_WORDS))


def weight(word: str) -> float:
    """A word that fits any subject is the first to be reworded, and says least."""
    return 0.35 if word in _GENERAL else 1.0


def is_everyday(word: str) -> bool:
    """Whether it is ordinary vocabulary, and so no name even when it has a capital."""
    return all(map(is_common, content_words(word)))


def is_common(content_word: str) -> bool:
    return content_word in _GENERAL or content_word in _MEANING


def substance(words: Iterable[str]) -> float:
    """About how many telling words these are. A kanji compound is several pairs, so each counts less."""
    return sum(0.25 if is_common(word) else 0.7 if _IS_KANJI.match(word) else 1.0 for word in words)


def presence(word: str, words: frozenset[str], text: str) -> float:
    """From 0 to 1. Kanji carry meaning one by one, so 降雨 is half present where 雨 is."""
    if word in words:
        return 1.0
    if _IS_KANJI.match(word):
        return (0.9 if len(word) == 1 else 0.6) * sum(kanji in text for kanji in word) / len(word)
    if not word.isascii():
        return float(word in text or word.translate(_TO_HIRAGANA) in text)
    return 0.7 if len(word) > 4 and word[:5] in text else 0.0
