"""What a Japanese text asks or says to do, by its parts of speech."""

import re

from sudachipy import Morpheme

from provenance.text.japanese import GRAMMAR, morphemes, word_of
from provenance.text.question_terms import commonness
from provenance.text.values import Action, Word

# The patterns read a text as one letter a word: V for a verb, N a noun, P a prefix, and these for grammar.
_DOES = dict.fromkeys(("為る", "出来る", "れる", "られる"), "s")
_LETTERS = {"を": "o", "の": "o", "に": "i", "た": "t", "化": "k", **_DOES}
_IS_STILL_TO_DO = r"(?!k?o?P?V|[ik]?s*t)"  # 凍結 is not, in 凍結を解除する or in 凍結された
_VERB = re.compile(rf"P?(V|N(?=k|i?s)){_IS_STILL_TO_DO}")
_VERB_OR_NOUN = re.compile(rf"P?([VN]){_IS_STILL_TO_DO}")
_OBJECT = re.compile(r"[NVP][NVPoik]*$")
_LONGEST_OBJECT = 12  # words
_EVERYDAY = 5.15  # on the Zipf scale, for a native verb. Such verbs as 使う name no one action.
# What follows these only asks to be told, as in 招待について説明して.
_AFTER_THE_SUBJECT = re.compile(r"(?:について|に関して|(?<=方法|手順)を).*")
# The dictionary lists many borrowed verbs, such as ログアウト, only as nouns.
_AFTER_A_LAST_LOANWORD = re.compile(r"(?<=[ァ-ヺー])[\sの]*(?:方法)?\W*$")


def asked_action(asking: str) -> Action | None:
    """That of the last verb. A native one needs an object, or it only says how things are, as かかる does."""
    asking = _AFTER_THE_SUBJECT.sub("", asking)
    actions = _matching(_VERB, _AFTER_A_LAST_LOANWORD.sub("する", asking, count=1))
    if not actions:
        return None
    verb = actions[-1].verb.written
    is_native = "ぁ" <= verb[-1] <= "ゖ"
    return None if is_native and ("を" not in asking or commonness(verb) > _EVERYDAY) else actions[-1]


def possible_actions(text: str) -> list[Action]:
    return _matching(_VERB_OR_NOUN, text)


def _matching(pattern: re.Pattern[str], text: str) -> list[Action]:
    said = [each for each in morphemes(text[:4000]) if each.surface().strip(" *")]
    letters, actions = "".join(map(_letter, said)), []
    for found in pattern.finditer(letters):
        verb, start = word_of(said[found.start(1)]), found.start()
        if found[0].startswith("P"):  # 非表示 is not 表示
            verb = Word(said[start].surface() + verb.written, said[start].surface() + verb.term)
        before = _OBJECT.search(letters, max(0, start - _LONGEST_OBJECT), start)
        nouns = (at for at in range(before.start() if before else start, start) if letters[at].isupper())
        actions.append(Action(verb, frozenset(word_of(said[at]).term.casefold() for at in nouns)))
    return actions


def _letter(morpheme: Morpheme) -> str:
    kind, _, use, *_ = morpheme.part_of_speech()
    form = "に" if morpheme.surface() == "に" else morpheme.normalized_form()
    if form in _LETTERS or form in GRAMMAR:
        return _LETTERS.get(form, "-")
    if kind == "動詞" or use.startswith("サ変"):
        return "V"
    return {"名詞": "N", "形状詞": "N", "接尾辞": "N", "接頭辞": "P"}.get(kind, "-")
