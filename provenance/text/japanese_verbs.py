"""What a Japanese text asks or says to do, by its parts of speech."""

import re

from sudachipy import Morpheme

from provenance.text.japanese import GRAMMAR, Action, Word, morphemes, word_of

# The patterns read a text as one letter a word: V for a verb, N a noun, P a prefix, and these for grammar.
_LETTERS = {
    "を": "o",
    "の": "o",
    "に": "i",
    "為る": "s",
    "出来る": "s",
    "れる": "s",
    "られる": "s",
    "た": "t",
}
_IS_STILL_TO_DO = r"(?!o?P?V|i?s*t)"  # 凍結 is not, in 凍結を解除する or in 凍結された
_VERB = re.compile(rf"P?(V|N(?=i?s)){_IS_STILL_TO_DO}")
_VERB_OR_NOUN = re.compile(rf"P?([VN]){_IS_STILL_TO_DO}")
_OBJECT = re.compile(r"[NVP][NVPoi]*$")
_LONGEST_OBJECT = 12  # words
# The dictionary lists many borrowed verbs, such as ログアウト, only as nouns.
_AFTER_A_LAST_LOANWORD = re.compile(r"(?<=[ァ-ヺー])[\sの]*(?:方法)?\W*$")


def asked_action(asking: str) -> Action | None:
    """That of the last verb. A native one needs an object, or it only says how things are, as かかる does."""
    actions = _matching(_VERB, _AFTER_A_LAST_LOANWORD.sub("する", asking, count=1))
    is_native = actions and "ぁ" <= actions[-1].verb.written[-1] <= "ゖ"
    return actions[-1] if actions and ("を" in asking or not is_native) else None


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
