"""What a question asks for, so that only a disagreement on that point stops the answer."""

import re

from provenance.text.questions import read_question
from provenance.text.terms import terms
from receipts.grounding.reading import scope
from receipts.grounding.reading.prose import plain
from receipts.grounding.reading.quantities import PERIOD
from receipts.grounding.reading.statements import Sentence, words_of
from receipts.grounding.reading.words import presence, weight

_AMOUNTS = "count bytes duration money percent length mass bandwidth frequency pixels"
_WANTS = [
    (r"how (?:many|high|far|tall|fast)|number of|何[人個回件名台文字本枚]|いくつ|人数|回数|件数", _AMOUNTS),
    (r"how (?:much|large|big|small)|\bsize|storage|容量|サイズ|大きさ|ど[のれ][くぐ]らい", _AMOUNTS),
    (
        r"limit|\bmax|minimum|quota|length|\brate\b|\bport\b|default|uptime|上限|下限|制限|最[大小低]|長さ|率|ポート|デフォルト|既定",
        _AMOUNTS,
    ),
    (
        r"price|pricing|cost|\bfees?\b|charge|discount|いくら|料金|価格|値段|費用|[数送]料|割引",
        "money percent",
    ),
    (
        r"how (?:long|soon|old|quickly)|time ?out|period|retention|expir|期[間限]|何(?:[日年分秒]|時間|[かヶカ]月)|タイムアウト",
        "duration date count",
    ),
    (r"how (?:often|frequently)|interval|frequency|頻度|間隔", "interval duration count"),
    (
        r"\bwhen\b|what (?:year|date|day|time)|deadline|hours|いつ|何[年月日時曜]|時間|[了始切売]日",
        "date time weekday duration version interval",
    ),
    (r"version|バージョン", "version"),
]
_ASKING = re.compile(
    r"how (?:many|much|long|large|big|often|soon|old)|\btell (?:me|us)|number of|何(?:[日年分秒人個回件名台時曜]間?|[かヶカ]月)"
)
_SENTENCE_END = re.compile(r"[,、。.!?]")
_OPEN_QUESTION = re.compile(r"\b(?:how|why|who|what|which|where|when)\b|なぜ|どう|どの|どこ|誰|何|いつ")


class Asked:
    def __init__(self, question: str) -> None:
        text = plain(question)
        lower = text.lower()
        self.is_empty = not text
        self.scope = scope.scope_of(text)
        self.kinds = {
            kind for pattern, kinds in _WANTS if re.search(pattern, lower) for kind in kinds.split()
        }
        self.is_open = bool(_OPEN_QUESTION.search(lower))
        searched = read_question(text).weights  # Greetings are not among these.
        parts = [part for part in _SENTENCE_END.split(lower) if searched.keys() & terms(part)]
        self.words = words_of(_ASKING.sub(" ", PERIOD.sub(" ", " ".join(parts))))
        self._total = sum(map(weight, self.words))

    def share_in(self, sentence: Sentence) -> float:
        """How much of the question the sentence speaks of, with its headings. All of it, if there is none."""
        if self.is_empty:
            return 1.0
        if not self.words & sentence.words:
            return 0.0
        words = sentence.words | sentence.context_words
        return sum(weight(word) * presence(word, words, sentence.text) for word in self.words) / self._total
