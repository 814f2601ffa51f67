"""What kind of message this is. It needs no search and no model, so it may be asked without consent.

A message is small talk when every word of it belongs to small talk, in any order and any mix. One word about
anything else makes it a question, so "Thanks! How do I export?" and "the agent won't install" are never lost.
"""

import re
import unicodedata
from enum import StrEnum

from rapidfuzz.distance import OSA

from provenance.text.japanese import LETTERS
from provenance.text.question_terms import commonness
from provenance.text.sentences import is_question
from provenance.text.terms import terms

_LONGEST = 160  # characters


class Intent(StrEnum):
    QUESTION = "question"
    GREETING = "greeting"
    THANKS = "thanks"
    FAREWELL = "farewell"
    ACKNOWLEDGEMENT = "acknowledgement"  # "ok", "no", a thumb: nothing need be said
    WANTS_PERSON = "wants_person"
    NOT_HELPFUL = "not_helpful"


# By what a word does in a message: English words, and then Japanese stems, which are matched inside a run.
_CLASSES = {
    "greeting": "hi hello hey heya hiya howdy yo greetings morning afternoon evening question questions ask "
    "excuse anybody anyone test testing "
    "こんにち こんばん おはよう はじめまして 初めまして もしもし お世話 お疲れ 質問 相談 聞き 伺い "
    "問い合わせ",
    "thanks": "thanks thank thankyou thx thnx ty tysm tia cheers appreciate appreciated grateful lifesaver "
    "ありがと 有難 有り難 どうも 感謝 サンキュー あざ",
    "farewell": "bye goodbye cya farewell later goodnight night さようなら さよなら バイバイ "
    "またね では おやすみ 失礼",
    "assent": "ok okay k kk yes yeah yep yup sure no nope nah alright fine got gotcha understood noted cool "
    "see hmm hm ah oh lol nevermind mind done はい いいえ ええ うん 了解 承知 なるほど 大丈夫 "
    "オッケー 結構 以上 "
    "そう かしこまり",
    "praise": "help helps helped helpful useful work works worked working solve solves solved fix "
    "fixed resolved "
    "answer answers answered right correct clear sense understand great perfect awesome excellent brilliant "
    "nice amazing wonderful asked meant looking wanted needed 解決 役に立 役立 参考 助か わか 分か "
    "理解 直り 直ら "
    "でき 出来 うまく 答え 回答",
    "blame": "wrong useless unhelpful incorrect irrelevant nonsense terrible confused confusing stuck "
    "違い 違う 違っ ちが 間違 的外れ だめ ダメ",
    "person": "human humans person people agent operator representative rep staff somebody someone employee "
    "manager supervisor 担当 オペレータ スタッフ 人間 有人 係 社員 責任者 人",
    "team": "support team service サポート 窓口",
    "contact": "talk speak chat call connect transfer escalate reach contact put hand 話 繋 つな "
    "代わ 替わ 変わ "
    "かわ 呼 対応 連絡",
    "denial": "not didnt doesnt dont isnt wasnt cant never hasnt ない ません なかっ ず",
    "filler": "good quick please pls plz sorry want wanna need like get give real live actual customer now "
    "right away lot lots bunch million many thing one day today take care makes make guys folks bot ai robot "
    "instead rather directly ill id youre thatll time help hope well up "
    "すみません すいません よろしく 宜しく お願い おねがい ござい ください 下さい いただ 頂 "
    "ちょっと 少し 本当 "
    "とても 大変 直接 全然 まだ いつも 者 方 さん 致し 欲しい ほしい 教え AI",
}
_WORDS = {name: set(members.split()) for name, members in _CLASSES.items()}
_ENGLISH = {word for words in _WORDS.values() for word in words if word.isascii()}
_JAPANESE = re.compile("|".join(sorted(set().union(*_WORDS.values()) - _ENGLISH, key=len, reverse=True)))
_TOKEN = re.compile(rf"[{LETTERS}]+|[^\W_{LETTERS}]+")
_ASKS_FOR_A_FACT = re.compile(
    r"\b(?:how(?! are you)|why|where|when|which|who)\b|^what\b|[どな][うこのぜに]|何|いつ(?!も)"
)
_DECLINING = re.compile(
    r"\b(?:no|not|dont) (?:need|want)(?! (?:a |the |this )?(?:bot|ai|robot))|いりません|結構"
)
_THUMB_DOWN = "👎😞😡😠"


def intent_of(message: str) -> Intent:
    text = unicodedata.normalize("NFKC", message).casefold().replace("’", "").replace("'", "").strip()
    words = _small_talk_in(text) if len(text) <= _LONGEST else None
    if words is None or _ASKS_FOR_A_FACT.search(text.replace("どうも", "")):
        return Intent.QUESTION
    has = {name for name, members in _WORDS.items() if not members.isdisjoint(words)}
    if "person" in has or {"team", "contact"} <= has:
        is_declined = _DECLINING.search(text) or (
            "thanks" in has
            and has.isdisjoint({"contact", "denial", "blame"})
            and words.isdisjoint({"want", "need", "please"})
        )
        return Intent.ACKNOWLEDGEMENT if is_declined else Intent.WANTS_PERSON
    if "blame" in has or {"denial", "praise"} <= has or any(each in text for each in _THUMB_DOWN):
        return Intent.NOT_HELPFUL
    is_asking = is_question(text, as_typed=True)
    if "thanks" in has and not is_asking:
        return Intent.THANKS
    if "greeting" in has or (is_asking and words <= _WORDS["filler"] | {"support"} and "help" in words):
        return Intent.GREETING
    if (is_asking and words - _WORDS["assent"]) or has & {"contact", "team"}:
        return Intent.QUESTION
    if "farewell" in has:
        return Intent.FAREWELL
    if words & {"help", "すみません", "すいません", "よろしく"} and "assent" not in has:
        return Intent.GREETING
    if has == {"filler"}:  # "there should be one"
        return Intent.QUESTION
    if "praise" in has:
        return Intent.ACKNOWLEDGEMENT if words & {"わか", "分か", "理解"} else Intent.THANKS
    return (
        Intent.QUESTION if is_asking and not words and any(map(str.isalnum, text)) else Intent.ACKNOWLEDGEMENT
    )


def _small_talk_in(text: str) -> set[str] | None:
    """The words of small talk in it. None if it has any other word that means something."""
    found: set[str] = set()
    for token in _TOKEN.findall(text):
        if not token.isascii():
            found.update(_JAPANESE.findall(token))
            rest = _JAPANESE.sub(" ", token)
            # What is left of a word of small talk is its ending, in hiragana.
            if re.search(r"[^ぁ-ゖー ]", rest) or (rest == token and terms(token)):
                return None
        elif known := _known(token):
            found.add(known)
        elif terms(token):
            return None
    return found


def _known(word: str) -> str:
    """As it is, drawn out ("heyyy"), or with a slip that makes it no other word ("thnaks")."""
    if word in _ENGLISH or commonness(word):
        return word if word in _ENGLISH else ""
    short = re.sub(r"(.)\1+$", r"\1", word)
    slips = (each for each in sorted(_ENGLISH) if len(each) > 4 and OSA.distance(word, each) == 1)
    return short if short in _ENGLISH else next(slips, "")
