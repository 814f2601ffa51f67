"""What a question asks for, so that only a disagreement on that point stops the answer."""

import re

from receipts.statements import scope
from receipts.statements.clauses import Sentence, words_of
from receipts.statements.framing import without_manners
from receipts.statements.prose import plain
from receipts.statements.quantities import PERIOD
from receipts.statements.words import presence, weight

# The share of the question that two sentences have to speak of, both of them.
ON_TOPIC = 0.55
NEAR_TOPIC = 0.45  # Enough when neither speaks of much else.

_AMOUNTS = "count bytes duration money percent length mass bandwidth frequency pixels"
_WANTS = {
    r"how (?:many|high|far|tall|fast)|number of|何[人個回件名台文字本枚]|いくつ|人数|回数|件数": _AMOUNTS,
    r"how (?:much|large|big|small)|\bsize|storage|容量|サイズ|大きさ|ど[のれ][くぐ]らい": _AMOUNTS,
    r"limit|\bmax|minimum|quota|length|\brate\b|\bport\b|default|uptime": _AMOUNTS,
    r"上限|下限|制限|最[大小低]|長さ|率|ポート|デフォルト|既定": _AMOUNTS,
    r"price|pricing|cost|\bfees?\b|charge|discount|いくら|料金|価格|値段|費用|[数送]料|割引": "money percent",
    r"how (?:long|soon|old|quickly)|time ?out|period|retention|expir": "duration date count",
    r"期[間限]|何(?:[日分秒]|年間|時間|[かヶカ]月)|タイムアウト": "duration date",
    r"how (?:often|frequently)|interval|frequency|頻度|間隔": "interval duration count",
    r"\bwhen\b|what (?:year|date|day|time)|deadline|hours": "date time weekday duration version interval",
    r"いつ|何[年月日時曜]|時間|[了始切売]日": "date time weekday duration version interval",
    r"version|バージョン": "version",
}
# A figure answers these without the word: "600 requests a minute" is a rate limit.
_MEASURES = words_of("limit minimum size length rate price period storage amount 期間 長さ 頻度")
_IMPLIED = 0.8
_ASKING = re.compile(
    r"how (?:many|much|long|large|big|often|soon|old|quickly|fast|far)|\btell (?:me|us)|number of"
    r"|何(?:[日年分秒人個回件名台時曜]間?|[かヶカ]月|文字)"
)
_OPEN_ENDED = re.compile(
    r"^(?:how (?:do|does|can|to|should)|why|what (?:does|do))\b|方法|どうすれば|なぜ|とは"
)


class Asked:
    def __init__(self, question: str) -> None:
        text = plain(question)
        lower = text.lower()
        self.is_empty = not text
        self.is_open_ended = bool(_OPEN_ENDED.search(lower))
        self.scope = scope.scope_of(text)
        self.kinds = {
            kind for pattern, kinds in _WANTS.items() if re.search(pattern, lower) for kind in kinds.split()
        }
        topic = _ASKING.sub(" ", PERIOD.sub(" ", without_manners(lower)))
        topic = re.sub("free (?=trial)|無料(?=トライアル|体験)", "", topic)
        self.words = words_of(topic if self.scope else re.sub(r"\bfree\b", "price", topic))
        self._shares: dict[Sentence, dict[str, float]] = {}

    def share_in(self, *sentences: Sentence) -> float:
        """How much of the question all of these speak of, with their headings. All, if there is none."""
        if self.is_empty:
            return 1.0
        if not all(self.words & sentence.words for sentence in sentences):
            return 0.0
        shares = [self._shares_in(sentence) for sentence in sentences]
        common = sum(weight(word) * min(share[word] for share in shares) for word in self.words)
        return common / sum(map(weight, self.words))

    def _shares_in(self, sentence: Sentence) -> dict[str, float]:
        if sentence not in self._shares:
            words = sentence.words | sentence.context_words
            shares = {word: presence(word, words, sentence.text) for word in self.words}
            implied = {word for word in self.words & _MEASURES if shares[word] < _IMPLIED}
            if implied and any(figure.quantity.kind in self.kinds for figure in sentence.figures):
                shares |= dict.fromkeys(implied, _IMPLIED)
            self._shares[sentence] = shares
        return self._shares[sentence]
