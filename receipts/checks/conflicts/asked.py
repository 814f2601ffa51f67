"""What a question asks for, so that only a disagreement on that point stops the answer."""

import re
import unicodedata
from dataclasses import replace
from heapq import nlargest

from provenance.text.sentences import FENCED_CODE
from receipts.statements import qualifiers
from receipts.statements.clauses import Sentence, read, words_of
from receipts.statements.framing import is_closed_question, without_manners
from receipts.statements.prose import plain
from receipts.statements.quantities import PERIOD, may_hold_a_figure
from receipts.statements.words import spellings, weight
from receipts.values import Evidence

ON_TOPIC = 0.5  # The share of the question that a statement has to speak of, with its headings.
MOST_STATEMENTS = 3  # of one excerpt
LONGEST_STATEMENT = 220  # A longer sentence has too much of its own to be another's plain opposite.

_AMOUNTS = "count bytes duration money percent length mass bandwidth frequency pixels"
_WANTS = {
    r"how (?:many|high|far|tall|fast)|number of|何[人個回件名台文字本枚]|いくつ|[人回件ー]数": _AMOUNTS,
    r"how (?:much|large|big|small)|largest|\bsize|storage|容量|サイズ|大きさ|ど[のれ][くぐ]らい": _AMOUNTS,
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
_MEASURES = "limit minimum size largest length rate price period amount 長さ 頻度 間隔 数 件数"
_ASKING = re.compile(
    r"how (?:many|much|long|large|big|often|soon|old|quickly|fast|far)|\btell (?:me|us)|number of"
    r"|\bwhat happens|何(?:[日年分秒人個回件名台時曜]間?|[かヶカ]月|文字)|free (?=trial)"
    r"|無料(?=トライアル|体験)"
)
_HEADING = re.compile(r"(?m)^#.*|(?<!\|\n)^\|.*")  # of a section or a table
_BLOCK_START = re.compile(r"\n(?=\s*(?:\n|[-*#|]|\d+\. ))")


class AskedFor:
    def __init__(self, question: str) -> None:
        text = plain(question)
        lower = text.lower()
        self.is_closed = not text or is_closed_question(text)
        self.scope = qualifiers.scope_of(text)
        self.kinds = {
            kind for pattern, kinds in _WANTS.items() if re.search(pattern, lower) for kind in kinds.split()
        }
        topic = _ASKING.sub(" ", PERIOD.sub(" ", without_manners(lower)))
        self.words = words_of(topic if self.scope else re.sub(r"\bfree\b", "price", topic))
        self.subject = self.words - words_of(_MEASURES) or self.words
        self._weights = {word: weight(word) for word in self.subject}
        self._spellings = {
            word: re.compile("|".join(map(re.escape, spellings(word)))) for word in self.subject
        }

    def share_in(self, *sentences: Sentence) -> float:
        """How much of the question all of these speak of, with their headings. All, if there is none."""
        return self._share(self.subject.intersection(*(one.all_words for one in sentences)))

    def statements_in(self, evidence: Evidence) -> list[Sentence]:
        """Those most on topic. Letters are searched for first, which spares reading most of an excerpt."""
        text = unicodedata.normalize("NFKC", FENCED_CODE.sub("", evidence.excerpt))
        headings = [heading.strip() for heading in _HEADING.findall(text)]
        labelled = self._spelled_in(" ".join([evidence.title, evidence.heading, *headings]))
        if not (self.kinds or self.is_closed):
            labelled = frozenset()  # Every step under a heading would be on the topic of a "how do I".

        def promise(part: str) -> float:
            own = self._spelled_in(part)
            is_on_topic = (own or not self.subject) and self._share(own | labelled) >= ON_TOPIC
            return self._share(own) + 1 / (20 + len(part)) if is_on_topic else 0

        blocks = _BLOCK_START.split(text) if promise(text) else []
        kept = [
            each
            for each in blocks
            if each.endswith(":") or each.strip().partition("\n")[0] in headings or promise(each)
        ]
        found = read(replace(evidence, excerpt="\n".join(kept)))
        scores = {
            one: score + bool(self.kinds and may_hold_a_figure(one.lower))
            for one in found
            if one.is_statement
            and len(one.text) <= LONGEST_STATEMENT
            and (score := promise(f"{one.spoken} {one.lead_in}"))
        }
        return nlargest(MOST_STATEMENTS, scores, key=scores.__getitem__)

    def _spelled_in(self, text: str) -> frozenset[str]:
        lower = text.lower()
        return frozenset(word for word, pattern in self._spellings.items() if pattern.search(lower))

    def _share(self, words: frozenset[str]) -> float:
        return (
            sum(map(self._weights.__getitem__, words)) / sum(self._weights.values()) if self.subject else 1.0
        )
