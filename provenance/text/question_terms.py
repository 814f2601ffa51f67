"""What a question is about: its terms, how much each matters, and what sort of answer it expects."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from math import log10

from wordfreq import get_frequency_dict

from provenance.text.characters import language_of
from provenance.text.courtesy import without_courtesy
from provenance.text.english import spoken_language
from provenance.text.sentences import sentences
from provenance.text.terms import is_identifier, terms, words
from provenance.text.values import Word

_SHORT, _MOST_TERMS = 14, 64
_BACKGROUND = 0.5  # what a word of the asker's own situation counts for
_SAYS_SOMETHING = 0.3
_PART_OF_IDENTIFIER = 0.4
_EVERYWHERE, _RARE, _OTHER_FORMS = 6.7, 4.0, 0.7  # see `commonness`

_QUANTITY = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|thousand|million|unlimited"
    r"|zero|free|daily|weekly|monthly)\b|[一二三四五六七八九十百千万]|無料|無制限|毎[日週月年]"
)
_DATE = re.compile(
    r"\d{4}|\d ?(?:年|か?月|日|世紀|時|st|nd|rd|th|minute|hour|day|week|month|year)|\d:\d\d|時代"
)
# Each way of asking, and what an answer to it looks like. The asking words themselves are not searched for.
_EXPECTATIONS = {
    r"\bwhat (?:year|date)\b|\bwhen (?=did|was|were|is|will)|西暦何年|何[年月日時](?!間)|何世紀"
    r"|いつ(?!も|で)": _DATE,
    r"\bhow (?:many|much|long|large|big|old|often|far|fast|soon|high|small|tall|quickly"
    r"|frequently)\b|\bnumber of\b"
    r"|何(?:[時日年週分秒]間|[かヶカ]月|文字|[人個回件名台歳度倍円分秒本枚位番%])|いくつ|いくら"
    r"|ど[のれ][くぐ]らい": _QUANTITY,
    r"(?=\b(?:maximum|minimum|limit|price|cost)\b|上限|最大|料金|値段|価格)": _QUANTITY,
}
_IS_ASKING = re.compile(
    r"(?:[?？]|(?:か|ください|たい(?:です)?)[。！]?)\W*$|^\W*(?:how|what|why|where|which|who"
    r"|(?:when )?(?:do|does|is|are|will|can))\b",
    re.I,
)
_ASKS_YES_OR_NO = re.compile(r"^\W*(?:do|does|is|are|will|can)\b|ますか", re.I)
_ASKS_ABOUT_CHANGES = re.compile(
    r"\b(?:what.?s new|changed|changelog|released?|fixed|deprecated|introduced|since (?:which|what))\b"
    r"|変更点|新機能|リリース|廃止",
    re.I,
)
_ERROR_NUMBER = re.compile(r"(?:error|code|status|sqlstate|エラー|コード)\W{0,3}(\d{3,})(?![\w.,-]\d)", re.I)
_TITLE = re.compile(r"\s*([^\n]{20,300}[^\n.,:!。、])\n\s*\n\s*\S")  # of a post or a ticket
_FIRST_PERSON = re.compile(r"\b(?:i|im|my|we|our)\b", re.I)
_OWN_SITUATION = re.compile(r"\b(?:for|in|on|with|from) (?:my|our) [^,.?!]*", re.I)
# One word in quotes, or an address: what a pasted error says of the asker's own machine.
_PASTED_ERROR = re.compile(r"(?:error|fatal|warning|exception|failed|log):", re.I)
_OWN_VALUE = re.compile(r'"[^"\s]+"|\b\d+(?:\.\d+){3}\b')
_QUOTED = re.compile(r'"[^"\n]*"|(?<!\w)\'[^\'\n]*\'(?!\w)')
# Capitals inside a sentence, digits, or Latin letters in Japanese text mark a name.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b[A-Za-z]+[A-Z\d]\w*|\d+(?:[.,]\d+)*", re.A)
_LATIN = re.compile(r"[A-Za-z]\w+", re.A)


@dataclass(frozen=True)
class Question:
    text: str  # without its courtesies
    asking: str  # the sentences that ask, without those that only tell the situation
    is_report: bool  # it asks nothing, and tells in the asker's own terms what they want or what went wrong
    words: dict[str, Word]  # by term, in order
    weights: dict[str, float]  # by term: less for an everyday word, and for one outside `asking`
    core: frozenset[str]  # the terms of `asking`
    names: frozenset[str]
    identifiers: frozenset[str]  # not those in quotes, which in a pasted error are the asker's own
    expects: re.Pattern[str] | None  # found in a sentence that could be the answer
    language: str

    @property
    def is_short(self) -> bool:
        """A long question holds a story or a log, whose words no page can be expected to have."""
        return len(self.weights) <= _SHORT

    @property
    def asks_for_a_fact(self) -> bool:
        return bool(self.expects or _ASKS_YES_OR_NO.search(self.asking))

    @property
    def asks_about_changes(self) -> bool:
        return bool(_ASKS_ABOUT_CHANGES.search(self.asking))

    def share_in(self, text: str) -> float:
        """How much of the question's weight the text holds."""
        held = set(terms(text))
        return sum(w for term, w in self.weights.items() if term in held) / (sum(self.weights.values()) or 1)


@lru_cache(maxsize=64)
def read_question(message: str) -> Question:
    message = unicodedata.normalize("NFKC", message)
    said = [plain for each in sentences(message) if terms(plain := without_courtesy(each).strip(" ,!、"))]
    text = " ".join(said)
    # "Any ideas?" and "Where can I find this?" ask nothing by themselves.
    asked = " ".join(each for each in said if is_asking(each) and _weight_of(each) >= _SAYS_SOMETHING)
    if title := _TITLE.match(message):
        asked = " ".join(dict.fromkeys([without_courtesy(title[1]).strip(), asked])).strip()
    asking = asked or text
    about, expects = text, None
    for way, answer in _EXPECTATIONS.items():
        about = re.sub(way, " ", about, flags=re.I)
        expects = expects or (answer if re.search(way, asking, re.I) else None)

    essential = _OWN_SITUATION.sub(" ", asking)
    core = frozenset(terms(_OWN_VALUE.sub(" ", essential) if _PASTED_ERROR.search(text) else essential))
    found: dict[str, Word] = {}
    for word in words(about):
        found.setdefault(word.term, word)
    language = language_of(text)
    spoken = spoken_language(text) if language == "en" else ""
    weights = {t: _specificity(word, spoken) * (1 if t in core else _BACKGROUND) for t, word in found.items()}
    kept = set(sorted(weights, key=lambda term: -weights[term])[:_MOST_TERMS])
    names = _NAME.findall(text) + (_LATIN.findall(text) if language == "ja" else [])
    identifiers = [*filter(is_identifier, terms(_QUOTED.sub(" ", text))), *_ERROR_NUMBER.findall(text)]
    return Question(
        text,
        asking,
        not asked and bool(_FIRST_PERSON.search(text)),
        {term: word for term, word in found.items() if term in kept},
        {term: weight for term, weight in weights.items() if term in kept},
        core & kept,
        frozenset(terms(" ".join(names))) & kept,
        frozenset(identifiers) & kept,
        expects,
        language,
    )


def is_asking(sentence: str) -> bool:
    return bool(_IS_ASKING.search(sentence))


def _weight_of(text: str) -> float:
    return sum(map(_specificity, set(words(text))))


def commonness(written: str, language: str = "") -> float:
    """On the Zipf scale of everyday language: 6 for "make", 4 for "delete", and 0 for a word it lacks."""
    return log10(get_frequency_dict(language or language_of(written), "small").get(written, 1e-9) * 1e9)


def _specificity(word: Word, language: str = "") -> float:
    """From 0.1 for an everyday word to 1 for a rare one. A small corpus cannot tell those apart."""
    if is_identifier(word.written) and word.term != word.written:
        return _PART_OF_IDENTIFIER
    # The list counts each form of a Japanese verb apart.
    usual = commonness(word.written, language) + _OTHER_FORMS * ("ぁ" <= word.written[-1] <= "ゖ")
    return min(1, max(0.1, (_EVERYWHERE - usual) / (_EVERYWHERE - _RARE)))
