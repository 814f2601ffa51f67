"""What a question is about, and what sort of answer it expects."""

import re
from dataclasses import dataclass
from functools import lru_cache

from provenance.text.characters import fold
from provenance.text.terms import terms, words
from provenance.text.vocabulary import GENERAL_WORDS

_MOST_WORDS = 40
_GENERAL_TERMS = frozenset(terms(GENERAL_WORDS))
_GENERAL_WEIGHT = 0.35

_COURTESY = re.compile(
    r"\b(?:hi|hello|hey|dear|greetings)\b(?: (?:there|team|all|everyone|support)\b)*(?! world)"
    r"|\bgood (?:morning|afternoon|evening)\b|\b(?:many )?thank(?:s| you)\b[^.?!,]*|\b(?:please|kindly)\b"
    r"|\b(?:sorry|apologies)\b(?: (?:to|for) (?:bother|trouble|ask)\w*)?|\bexcuse me\b|\b(?:best|kind) regards\b"
    r"|\b(?:quick|a|one|another) question\b|\b(?:tell|show|help) (?:me|us)\b|\blet (?:me|us) know\b"
    r"|\bwonder(?:ing|ed)\b|\bi wonder\b|\b(?:like|want|need|wanted|love) to (?:know|ask|understand)\b"
    r"|\b(?:you|anyone) (?:happen to )?(?:know|explain)\b|\bcurious\b|\bby any chance\b"
    r"|(?:いつも)?お世話になっ?[てり]\w{0,4}ます|お(?:忙しい|疲れ様)\w{0,3}|恐れ入ります|恐縮です|すみません|こんにちは"
    r"|こんばんは|おはよう(?:ございます)?|はじめまして|失礼(?:いた|致)?します|お手数\w{0,2}|ありがとう(?:ございま[すし])?"
    r"|(?:どうぞ|何卒)?(?:よろしく|宜しく)|お願い(?:いた|致|申し上げ)?し?ます|申し訳\w{0,3}ません|幸いです|助かります"
    r"|教えて|ご教[示授]|ご回答|知りたい|お?(?:伺い|聞き|尋ね)し?たい|質問(?:です|があり|させて)|下さい|頂[けきい]"
)

_NUMBER = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|thousand|million|unlimited)\b"
)
# Each way of asking, and what an answer to it looks like. The asking words themselves are not searched for.
_EXPECTATIONS = [
    (
        r"\bwhat (?:year|date)\b|\bwhen (?=did|was|were|is|does|will)|何[年月日時](?![間])|いつ(?!も|で)",
        r"\d{4}|\d+ ?(?:年|月|日|世紀|時|st|nd|rd|th|days?|hours?)|\d:\d\d|時代",
    ),
    (
        r"\bhow (?:many|much|long|large|big|old|often|far|fast|soon|high|small|tall|quickly|frequently)\b"
        r"|何[人個回件名台歳度倍円分秒本枚位番%]|何(?:時間|[かヶカ]月|文字)|いくつ|いくら|どの[くぐ]らい|どれ[くぐ]らい",
        _NUMBER + "|[一二三四五六七八九十百千万]|無料|無制限",
    ),
]
_ASKING = re.compile(r"何故|何処|何|誰")


@dataclass(frozen=True)
class Question:
    words: tuple[tuple[str, ...], ...]
    weights: dict[str, float]  # for each term, its share of a word; a general word counts for less
    expects: re.Pattern[str] | None  # found in a sentence that could be the answer


@lru_cache(maxsize=256)
def read_question(text: str) -> Question:
    text = _COURTESY.sub(" ", fold(text))
    expects = None
    for asking, answer in _EXPECTATIONS:
        text, found = re.subn(asking, " ", text)
        if found:
            expects = re.compile(answer, re.I)
    asked = tuple(dict.fromkeys(words(_ASKING.sub(" ", text))))[:_MOST_WORDS]
    weights = {
        term: _share(word) * (_GENERAL_WEIGHT if term in _GENERAL_TERMS else 1)
        for word in asked
        for term in word
    }
    return Question(asked, weights, expects)


def _share(word: tuple[str, ...]) -> float:
    """A long Japanese compound counts for more than one word, but not for one word a character."""
    return float(len(word) ** -0.5)
