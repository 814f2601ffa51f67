"""Whether two wordings are certainly one question.

A cosine cannot say: "before" for "after", or Android for iOS, moves it less than an honest rewording does.
"""

import re

from provenance.text.actions import may_be_the_reverse
from provenance.text.characters import fold, sha256
from provenance.text.courtesy import without_courtesy
from provenance.text.japanese import LETTERS
from provenance.text.question_terms import read_question
from provenance.text.terms import terms

_PIECE = re.compile(rf"[{LETTERS}]|\d+(?:[.,]\d+)*|[^\W\d{LETTERS}]+[+#]*|[$€£¥%<>]")
_RUN = re.compile(rf"[{LETTERS}]+|{_PIECE.pattern}")
# Only these may differ. A word that is missing here costs the asker a press, and never gives a wrong answer.
_GRAMMAR = {
    *"a an the i we me my our you it there s do does is are am can could may to of for in on at by".split(),  # noqa: SIM905
    *terms("possible 方法 手順 可能"),
}
_HOW = re.compile(r"how (?:do|can|to)\b")
# Japanese grammar that changes what is asked (negation, tense, question words), and that `terms` leaves out.
_TURNS = re.compile(
    r"な[いくしけか]|無[いくし]|ません|ずに|から|まで|より|だけ|のみ|しか|まだ|もう|また|毎|ごと|[っしれい]た(?!い|ら)"
    r"|いつ|どこ|なぜ|なんで|どうして|どうな|誰|だれ|いく[らつ]|何|ど[のれちん]"
)


def key_of(wording: str) -> str:
    """Greetings, letter case and punctuation do not count."""
    return sha256(" ".join(_PIECE.findall(_plain(wording)) or [fold(wording)]))


def asks_the_same(question: str, wording: str) -> bool:
    """The same words in the same order, give or take grammar, inflection and the dictionary's synonyms."""
    ours, theirs = _meanings(question), _meanings(wording)
    if _HOW.match(_plain(wording).strip()) and {"how"} not in ours:
        theirs = theirs[1:]  # how to do it also says that it can be done
    return (
        len(ours) == len(theirs) > 0
        and all(one & other for one, other in zip(ours, theirs, strict=True))
        and _TURNS.findall(_plain(question)) == _TURNS.findall(_plain(wording))
    )


def may_differ(question: str, wording: str) -> bool:
    """Whether it may be about another plan or the reverse action, however near it is in meaning."""
    return names_another(question, wording) or may_be_the_reverse(read_question(question), wording)


def names_another(question: str, wording: str) -> bool:
    """Whether it brings a name or a number of its own, such as another plan."""
    return not read_question(question).names <= set(terms(wording))


def _plain(text: str) -> str:
    return without_courtesy(fold(text).replace("’", "'"))


def _meanings(text: str) -> list[set[str]]:
    """For each word that counts, the terms that it may stand for."""
    known = read_question(text).words
    # A stop word has no term, and counts as it is written.
    said = [term for run in _RUN.findall(_plain(text)) for term in terms(run) or [run] * (run < "ぁ")]
    return [{term, *(known[term].synonyms if term in known else ())} for term in said if term not in _GRAMMAR]
