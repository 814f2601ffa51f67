"""What a question is about, what sort of answer it expects, and how much of it a text holds."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from provenance.text.characters import fold, language_of
from provenance.text.sentences import sentences
from provenance.text.terms import is_kanji, terms, words
from provenance.text.vocabulary import GENERAL_WORDS, SYNONYMS

_MOST_WORDS = 40
_GENERAL_TERMS = frozenset(terms(GENERAL_WORDS))
_GENERAL_WEIGHT = 0.35
_INFLECTED_WEIGHT = 0.6
_SYNONYM_CREDIT = 0.8
_LONE_KANJI_CREDIT = 0.4

_COURTESY = re.compile(
    r"\b(?:hi|hello|hey|dear|greetings)\b(?: (?:there|team|all|everyone|support)\b)*(?! world)"
    r"|\bgood (?:morning|afternoon|evening)\b|\b(?:many )?thank(?:s| you)\b[^.?!,]{0,30}(?=[.?!,]|$)"
    r"|\b(?:sorry|apologies)\b(?: (?:to|for) (?:bother|trouble|ask)\w*)?|\bexcuse me\b"
    r"|\b(?:please|kindly|curious|by any chance|(?:best|kind) regards)\b"
    r"|\b(?:quick|a|one|another) question\b|\b(?:tell|show|help) (?:me|us)\b|\blet (?:me|us) know\b"
    r"|\bwonder(?:ing|ed)\b|\bi wonder\b|\b(?:like|want|need|wanted|love) to (?:know|ask|understand)\b"
    r"|\b(?:you|anyone) (?:happen to )?(?:know|explain|help)\b|\bany (?:tips|ideas?|advice)\b"
    r"|\b(?:am i|are we) doing wrong\b"
    r"|(?:いつも)?お世話にな(?:っており|ってい|り)ます|お忙しい(?:ところ|中)|お疲れ様|恐れ入ります|恐縮です"
    r"|すみません|こんにちは|こんばんは|おはよう(?:ございます)?|はじめまして|失礼(?:いた|致)?します|お手数"
    r"|ありがとう(?:ございま[すし])?|(?:どうぞ|何卒)?(?:よろしく|宜しく)お願い(?:いた|致|申し上げ)?し?ます"
    r"|お願い(?:いた|致)?します|申し訳(?:あり|ござい)ません|幸いです|助かります|教えて|ご教[示授]|ご回答"
    r"|知りたい|お?(?:伺い|聞き|尋ね)し?たい|質問(?:です|があり|させて)|下さい|頂[けきい]|出来"
)

_QUANTITY = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|thousand|million|unlimited"
    r"|free|daily|weekly|monthly)\b|[一二三四五六七八九十百千万]|無料|無制限|毎[日週月年]"
)
# Each way of asking, and what an answer to it looks like. The asking words themselves are not searched for.
_EXPECTATIONS = [
    (
        r"\bwhat (?:year|date)\b|\bwhen (?=did|was|were|is|will)"
        r"|西暦何年|何[年月日時](?!間)|何世紀|いつ(?!も|で)",
        r"\d{4}|\d ?(?:年|か?月|日|世紀|時|st|nd|rd|th|minute|hour|day|week|month|year)|\d:\d\d|時代",
    ),
    (
        r"\bhow (?:many|much|long|large|big|old|often|far|fast|soon|high|small|tall|quickly|frequently)\b"
        r"|何(?:[時日年週分秒]間|[かヶカ]月|文字|[人個回件名台歳度倍円分秒本枚位番%])|いくつ|いくら"
        r"|ど[のれ][くぐ]らい",
        _QUANTITY,
    ),
    (r"(?=\b(?:maximum|minimum|limit|price|cost)\b|上限|最大|料金|値段|価格)", _QUANTITY),
]
_IS_ASKING = re.compile(r"(?:[?？]|(?:か|ください)。?)$")
_POINTS_BACK = re.compile(
    r"(?i)^(?:and|what about|how about)\b|\b(?:it|this|that|these|those|they|them)\b|[こそ][のれ]"
)
_ASKING = re.compile(r"何故|何処|何|誰")
# Capitals inside a sentence, digits, or Latin letters in Japanese text mark a name that must match exactly.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b[A-Za-z]+[A-Z\d]\w*|\d+(?:[.,]\d+)*", re.A)
_JAPANESE_VERB = re.compile(r"(?<![一-龯])[一-龯](?=(?![はがをにへとでのもや])[ぁ-ゖ])")
_LATIN = re.compile(r"[A-Za-z]\w+", re.A)


_ENDINGS = "(?:e|y|i?es|s|[glp]?[iy]?ed|[glpy]?ing|l?ation|ion)?"


def _any_form(members: list[str]) -> re.Pattern[str]:
    forms = (
        r"\b" + re.sub(r"^(\w+?)[ey]?\b", rf"\1{_ENDINGS}", member) + r"\b"
        if member[0].isascii() and member[0].isalpha()
        else re.escape(member.rstrip("ー"))
        for member in members
    )
    return re.compile("|".join(forms), re.A)


_GROUPS = [(_any_form(line.strip().split(", ")), terms(line)) for line in SYNONYMS.strip().splitlines()]


@dataclass(frozen=True)
class Synonyms:
    asked: tuple[str, ...]  # the question's own terms
    pattern: re.Pattern[str]
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Question:
    words: tuple[tuple[str, ...], ...]
    weights: dict[str, float]  # for each term, its share of a word; a general word counts for less
    names: frozenset[str]
    synonyms: tuple[Synonyms, ...]
    expects: re.Pattern[str] | None  # found in a sentence that could be the answer
    language: str

    def found_in(self, text: str) -> dict[str, float]:
        """For each of the question's terms that the text holds: 1, or less for a near match."""
        folded, held = _read_text(text)
        found: dict[str, float] = {}
        for word in self.words:
            if is_kanji(word[0][0]):
                found.update(_kanji_credits(word, held, folded))
            elif not held.isdisjoint(word):
                found.update(dict.fromkeys(word, _kana_credit(word, held)))
            elif len(word[0]) > 4 and f"{word[0]}er" in held:  # the stemmer keeps watch and watcher apart
                found[word[0]] = _SYNONYM_CREDIT
        for group in self.synonyms:
            if group.pattern.search(folded):
                found.update({term: max(found.get(term, 0), _SYNONYM_CREDIT) for term in group.asked})
        return found

    def share_in(self, text: str) -> float:
        found = sum(self.weights[term] * credit for term, credit in self.found_in(text).items())
        return found / (sum(self.weights.values()) or 1)

    def could_be_answered_by(self, text: str) -> bool:
        return bool(self.expects and self.expects.search(_read_text(text)[0]))


@lru_cache(maxsize=64)
def read_question(original: str) -> Question:
    text = _COURTESY.sub(" ", fold(original))
    about, expects = text, None
    for asking, answer in _EXPECTATIONS:
        about, count = re.subn(asking, " ", about)
        if count and not expects:
            expects = re.compile(answer)
    asked = tuple(dict.fromkeys(words(_ASKING.sub(" ", about))))[:_MOST_WORDS]
    verbs = _JAPANESE_VERB.findall(about)
    weights = {
        term: _share(word, verbs) * (_GENERAL_WEIGHT if term in _GENERAL_TERMS else 1)
        for word in asked
        for term in word
    }
    synonyms = tuple(
        Synonyms(own, pattern, tuple(related))
        for pattern, related in _GROUPS
        if (own := tuple(term for term in terms(" ".join(pattern.findall(about))) if term in weights))
    )
    return Question(
        asked, weights, _names(original).intersection(weights), synonyms, expects, language_of(text)
    )


def closing_question(message: str) -> str:
    """The question that ends a longer message, if it can be understood without the rest."""
    said = [sentence for sentence in sentences(message) if read_question(sentence).words]
    if len(said) > 1 and _IS_ASKING.search(said[-1]) and not _POINTS_BACK.search(said[-1]):
        return said[-1] if max(read_question(said[-1]).weights.values()) > _GENERAL_WEIGHT else ""
    return ""


def _share(word: tuple[str, ...], verbs: list[str]) -> float:
    """A long compound counts for more than one word, but not for one word a character."""
    if word[0] in verbs or "ぁ" <= word[0][0] <= "ゖ":
        return _INFLECTED_WEIGHT / len(word)
    return len(word) ** (-0.5 if is_kanji(word[0][0]) else -0.8)


def _names(question: str) -> frozenset[str]:
    question = unicodedata.normalize("NFKC", question)
    latin = _LATIN.findall(question) if language_of(question) == "ja" else []
    return frozenset(terms(" ".join(_NAME.findall(question) + latin)))


@lru_cache(maxsize=512)
def _read_text(text: str) -> tuple[str, frozenset[str]]:
    return fold(text), frozenset(terms(text))


def _kanji_credits(word: tuple[str, ...], held: frozenset[str], text: str) -> Iterator[tuple[str, float]]:
    """In 最大人数 the pair 大人 is no word. It counts as found when its neighbours are."""
    matched = "".join(pair for pair in word if pair in held)
    for pair in word:
        lone = _LONE_KANJI_CREDIT if len(pair) > 1 else 2 * _LONE_KANJI_CREDIT
        if credit := sum(1 if kanji in matched else lone * (kanji in text) for kanji in pair) / len(pair):
            yield pair, credit


def _kana_credit(word: tuple[str, ...], held: frozenset[str]) -> float:
    """Loanwords share syllables by chance (トッピング, マッピング), so a part counts for little."""
    if len(word) == 1:
        return 1
    letters = {index + offset for index, gram in enumerate(word) if gram in held for offset in range(3)}
    return (len(letters) / (len(word) + 2)) ** 2 * (1 if 0 in letters else 0.5)
