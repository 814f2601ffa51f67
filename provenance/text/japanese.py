"""The content words of Japanese text, by the Sudachi dictionary."""

import re
import threading
from collections.abc import Iterator
from functools import cache

from sudachipy import Dictionary, Morpheme, MorphemeList, SplitMode

from provenance.text.values import Word

_KANJI = "\u3400-\u9fff\uf900-\ufaff々"
LETTERS = f"{_KANJI}ぁ-ゖァ-ヺー"

_CONTENT = {"名詞", "動詞", "形容詞", "形状詞", "接頭辞", "接尾辞"}
# The dictionary classes these as nouns or verbs, but they serve as grammar. They are in its spelling.
GRAMMAR = frozenset(
    """
    為る 有る 居る 成る 出来る 無い 良い 言う 行く 来る 遣る 仕舞う 下さる 頂く 致す 御座る 呉れる 貰う
    つく よる おく おる 於く 因る 関する 対する こと 事 物 為 よう 様 所 時 方 御 的 等 何 さん 達 そう
    毎 なし 無し 仕方 遣り方
    """.split()  # noqa: SIM905
)
_HAS_KANJI = re.compile(f"[{_KANJI}]")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_threads = threading.local()


def japanese_words(run: str) -> Iterator[Word]:
    for morpheme in morphemes(run):
        if morpheme.part_of_speech()[0] in _CONTENT and morpheme.normalized_form() not in GRAMMAR:
            yield word_of(morpheme)


def place_names(text: str) -> set[str]:
    return {each.normalized_form() for each in morphemes(text[:4000]) if each.part_of_speech()[2] == "地名"}


def word_of(morpheme: Morpheme) -> Word:
    form = morpheme.normalized_form()
    groups = tuple(f"~{group}" for group in morpheme.synonym_group_ids())
    # The dictionary spells in kanji what people write in kana, which would make it look rare.
    usual = form if _HAS_KANJI.search(morpheme.surface()) else morpheme.dictionary_form()
    return Word(usual, _stem(form), groups)


def morphemes(text: str) -> MorphemeList:
    if not hasattr(_threads, "tokenizer"):
        _threads.tokenizer = _dictionary().tokenizer(SplitMode.C)  # a tokenizer is not thread-safe
    return _threads.tokenizer.tokenize(text)


def _stem(form: str) -> str:
    """取消, 取り消し and 取り消す are one term, and so are サーバ and サーバー."""
    return _HIRAGANA.sub("", form) if _HAS_KANJI.search(form) else form.rstrip("ー") or form


@cache
def _dictionary() -> Dictionary:
    return Dictionary(dict="small")
