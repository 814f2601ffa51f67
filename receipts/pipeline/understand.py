"""Reading "yes", or "and on Pro?", against what was said before."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from provenance.text.questions import read_question
from provenance.text.sentences import is_question, sentences
from provenance.text.terms import terms
from receipts.inquiry import Inquiry
from receipts.values import Turn, Use

FEW_TERMS = 4

_NO = re.compile(r"\W*(?:no(?:pe)?\b|いいえ|違います)", re.IGNORECASE)
_YES_OR_NO = re.compile(
    rf"^(?:{_NO.pattern}|\W*(?:(?:yes|yeah|yep|ok(?:ay)?|sure)\b|はい|ええ|そうです))", re.IGNORECASE
)
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|also|then|so|yes|no|yeah|ok(?:ay)?|on|for|with|in|what about|how about)\b"
    r"|\b(?:it|its|that|this|those|these|they|them)\b"
    r"|^\W*(?:はい|いいえ|では|じゃあ|あと)|それ|その|これ|この|(?:は|では|だと|なら|です)[?？。]?\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reading:
    text: str
    subject: str = ""  # the earlier words that it continues
    must_mention: frozenset[str] = frozenset()

    @property
    def whole(self) -> str:
        return f"{self.subject} {self.text}" if self.subject else self.text

    def fits(self, text: str) -> bool:
        """Keeps an off-topic follow-up from riding on the relevance of the question before it."""
        return not self.must_mention or 2 * len(self.must_mention & set(terms(text))) >= len(
            self.must_mention
        )


def understand(inquiry: Inquiry, mask: Callable[[str], str]) -> list[Reading]:
    wordings = [inquiry.question, *inquiry.other_wordings]
    return [reading for wording in wordings for reading in _readings(wording, inquiry.context)]


def _readings(question: str, context: Sequence[Turn]) -> list[Reading]:
    """What the question may mean, likeliest first: as it stands, or continuing the exchange before it."""
    alone = Reading(question)
    asked = [turn.text for turn in context if turn.use == Use.ASKER]
    if not asked:
        return [alone]
    ours = sentences(context[-1].text) if context[-1].use == Use.OUR_REPLY else []
    we_asked = " ".join([sentence for sentence in ours if is_question(sentence)][-1:])
    own_words = _YES_OR_NO.sub("", question)
    own_terms = _subject_terms(own_words)
    if own_terms and not we_asked and not _POINTS_BACK.search(question):
        return [alone]
    # A run of follow-ups all continue the last question that stood on its own.
    topic = next((text for text in reversed(asked) if not _is_fragment(text)), asked[0])
    subjects = [topic]
    if we_asked and not _NO.match(question):
        subjects.insert(0, f"{topic} {we_asked}")
    continued = [Reading(question, subject, own_terms) for subject in subjects]
    if not own_terms:
        return continued
    return [*continued, alone] if len(own_terms) <= FEW_TERMS else [alone, *continued]


def _subject_terms(text: str) -> frozenset[str]:
    return frozenset(read_question(text).weights)


def _is_fragment(text: str) -> bool:
    count = len(_subject_terms(_YES_OR_NO.sub("", text)))
    return count == 0 or (count <= 2 and bool(_POINTS_BACK.search(text)))
