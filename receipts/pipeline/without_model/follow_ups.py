"""Turning a follow-up, such as "yes" or "and on Pro?", into queries with the help of earlier turns."""

import re
from collections.abc import Sequence

from provenance.text.question_terms import read_question
from provenance.text.sentences import is_question, sentences
from provenance.text.yes_and_no import opening_yes_or_no
from receipts.pipeline.intent import known_intent
from receipts.pipeline.results import Query
from receipts.statements.prose import PRONOUN
from receipts.values import Turn, Use

# In the weight of a question's words, where an everyday word counts for about a third and a rare one for 1.
_SAYS_NOTHING = 1.0
_SAYS_LITTLE = 2.0

POINTS_BACK = re.compile(
    r"^\W*(?:and|but|also|then|so|yes|no|yeah|ok(?:ay)?|on|for|with|in|what about|how about)\b"
    rf"|{PRONOUN.pattern}"
    r"|^\W*(?:はい|いいえ|では|じゃあ|あと|逆に)|(?:[^にと]は|だと|なら|です)[?？。]?\s*$",
    re.IGNORECASE,
)


def queries_for(question: str, context: Sequence[Turn]) -> list[Query]:
    """What the question may mean, likeliest first: as it stands, or continuing the exchange before it."""
    alone = Query(question)
    asked = [turn.text for turn in context if turn.use == Use.ASKER and _is_a_question(turn.text)]
    if not asked:
        return [alone]
    subjects = [topic := _topic(asked)]
    if (ours := our_question(context)) and opening_yes_or_no(question)[0] is not False:
        subjects.insert(0, f"{topic} {ours}")
    continued = [Query(question, subject) for subject in subjects]
    if _is_fragment(question):
        return continued
    says_little = _weight(question) <= _SAYS_LITTLE and not read_question(question).names
    return [*continued, alone] if says_little else [alone, *continued]


def our_question(context: Sequence[Turn]) -> str:
    """What we asked last, if it was about something. "Anything else?" is not."""
    said = sentences(context[-1].text) if context and context[-1].use == Use.OUR_REPLY else []
    ours = [each for each in said if not each.startswith("- ")][-1:]  # its choices follow it
    asked = next((turn.text for turn in reversed(context) if turn.use == Use.ASKER), "")
    return ours[0] if ours and is_question(ours[0]) and _is_a_question(asked) else ""


def _is_a_question(text: str) -> bool:
    return bool(_weight(text)) and not known_intent(text)


def _topic(asked: Sequence[str]) -> str:
    """The last question that stood on its own. After "And the Heron?", it is about the Heron."""
    first = max((place for place, text in enumerate(asked) if not _is_fragment(text)), default=0)
    topic = read_question(asked[first])
    later = next((each for each in map(read_question, reversed(asked[first + 1 :])) if each.names), None)
    if later is None:
        return topic.text
    text = topic.text
    for name in topic.names:
        text = re.sub(re.escape(topic.words[name].written), "", text, flags=re.IGNORECASE)
    return f"{text} {later.text}"


def _weight(text: str) -> float:
    return sum(read_question(opening_yes_or_no(text)[1]).weights.values())


def _is_fragment(text: str) -> bool:
    """Whether it cannot be understood alone."""
    weight = _weight(text)
    return weight < _SAYS_NOTHING or (weight <= _SAYS_LITTLE and bool(POINTS_BACK.search(text)))
