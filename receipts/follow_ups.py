"""Reading "yes", or "and on Pro?", against what was said before."""

import re
from collections.abc import Sequence

from provenance.text.sentences import sentences
from provenance.text.terms import terms
from receipts.values import Turn, Use

FEW_TERMS = 4

_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|also|then|so|yes|no|yeah|ok(?:ay)?|on|for|with|in|what about|how about)\b"
    r"|\b(?:it|its|that|this|those|these|they|them)\b"
    r"|^\W*(?:はい|いいえ|では|じゃあ|あと)|それ|その|これ|この|(?:は|では|だと|なら|です)[?？。]?\s*$",
    re.IGNORECASE,
)


def readings(question: str, context: Sequence[Turn]) -> list[str]:
    """What the question may mean, likeliest first: as it stands, or continuing the exchange before it."""
    asked = [turn.text for turn in context if turn.use == Use.ASKER]
    if not asked:
        return [question]
    ours = sentences(context[-1].text) if context[-1].use == Use.OUR_REPLY else []
    we_asked = [sentence for sentence in ours if sentence.endswith(("?", "？", "か。"))]
    own_terms = terms(question)
    if own_terms and not we_asked and not _POINTS_BACK.search(question):
        return [question]
    # A run of follow-ups all continue the last question that stood on its own.
    topic = next((text for text in reversed(asked) if not _is_fragment(text)), asked[0])
    continued = " ".join([topic, *we_asked[-1:], question])
    if not own_terms:
        return [continued]
    return [continued, question] if len(own_terms) <= FEW_TERMS else [question, continued]


def speaks_to(question: str, text: str) -> bool:
    """Keeps an off-topic follow-up from riding on the relevance of the question before it."""
    own_terms = set(terms(re.sub(r"(?i)^\W*(?:yes|no|yeah|ok(?:ay)?|はい|いいえ)\b", "", question)))
    return 2 * len(own_terms.intersection(terms(text))) >= len(own_terms)


def _is_fragment(text: str) -> bool:
    count = len(terms(text))
    return count == 0 or (count <= 2 and bool(_POINTS_BACK.search(text)))
