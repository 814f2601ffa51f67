"""What counts as yes and as no. Only a whole message or a whole opening clause does."""

import re

from provenance.text.characters import fold

_CLAUSE_END = re.compile(r"[,.!;:、。，！\n]")


def bare(text: str) -> str:
    """For matching a whole message: its letters, digits and question marks, with nothing between them."""
    return "".join(each for each in fold(text) if each.isalnum() or each == "?")


# 「大丈夫です」 and 「いいです」 can mean either, so they are neither.
_YES = """yes|yeah|yea|yep|yup|sure|ok|okay|alright|all right|fine|that's fine|of course|go ahead|go on|
please do|agree|agreed|i agree|allow|はい|ええ|うん|そうです|どうぞ|いいよ|いいですよ|オッケー|
okです|了解|了解です|お願い|お願いします|おねがいします|お願いいたします|同意します|許可します|
構いません|かまいません"""
_NO = """no|nope|nah|no way|not now|not really|rather not|i'd rather not|please don't|don't|i don't agree|
いいえ|いえ|いや|ううん|いやです|嫌です|違います|結構です|けっこうです|いりません|不要です|
やめてください|同意しません|許可しません"""
_POLITE = (
    "(?:please|pls|thanks|thankyou|ありがとう(?:ございます)?|(?:よろしく|宜しく)お願い(?:いた|致)?します)?"
)
_MEANINGS = {
    meaning: re.compile(f"(?:{'|'.join(map(bare, phrases.split('|')))}){{1,2}}{_POLITE}")
    for meaning, phrases in ((True, _YES), (False, _NO))
}


def yes_or_no(text: str) -> bool | None:
    """True for yes, False for no, and None for anything more, such as "no sound" or "ok, and on iOS?"."""
    words = bare(text)
    return next((meaning for meaning, phrases in _MEANINGS.items() if phrases.fullmatch(words)), None)


def opening_yes_or_no(text: str) -> tuple[bool | None, str]:
    """The yes or no that it opens with, and the rest: "No, on Android" is False and " on Android"."""
    if (whole := yes_or_no(text)) is not None:
        return whole, ""
    first, *rest = _CLAUSE_END.split(text, maxsplit=1)
    meaning = yes_or_no(first)
    return meaning, text if meaning is None else "".join(rest)
