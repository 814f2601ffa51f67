"""The polite words around a question, which say nothing of its subject."""

import re

_COURTESY = re.compile(
    r"\b(?:hi|hello|hey|dear|greetings)\b(?: (?:there|team|all|everyone|support|guys|folks)\b)*(?! world)"
    r"|\bgood (?:morning|afternoon|evening)\b|\b(?:many )?thank(?:s| you)\b[^.?!,]{0,30}(?=[.?!,]|$)"
    r"|\b(?:sorry|apologies)\b(?: (?:to|for) (?:bother|trouble|ask)\w*)?|\bexcuse me\b"
    r"|\b(?:please|kindly|curious|by any chance|(?:best|kind) regards)\b"
    r"|\b(?:quick|a|one|another) question\b|\bquick one\b|\b(?:tell|show|help) (?:me|us)\b"
    r"|\blet (?:me|us) know\b|\bwonder(?:ing|ed)\b|\bi wonder\b"
    r"|\b(?:like|want|need|wanted|love) to (?:know|ask|understand)\b"
    r"|\b(?:you|anyone) (?:happen to )?(?:know|explain|help)\b|\bany (?:tips|ideas?|advice)\b"
    r"|\b(?:am i|are we) doing wrong\b|\bis there (?:a|any) way\b|\bis it possible\b"
    r"|(?:いつも)?お世話にな(?:っており|ってい|り)ます|お忙しい(?:ところ|中)|お疲れ様|恐れ入ります|恐縮です"
    r"|すみません|こんにちは|こんばんは|おはよう(?:ございます)?|はじめまして|失礼(?:いた|致)?します|お手数"
    r"|ありがとう(?:ございま[すし])?|(?:どうぞ|何卒)?(?:よろしく|宜しく)お願い(?:いた|致|申し上げ)?し?ます"
    r"|お願い(?:いた|致)?します|申し訳(?:あり|ござい)ません|幸いです|助かります|教えて|ご教[示授]|ご回答"
    r"|知りたい|お?(?:伺い|聞き|尋ね)し?たい|質問(?:です|があり|させて)|困って(?:い|おり)ます",
    re.IGNORECASE,
)
# On a line of its own, perhaps under a company's name, or else as the message's very first words
_SALUTATION = re.compile(
    r"\A(?:(.*\n+)??[^\n。、:：]{0,40}担当者?(?:様|さま|各位) *\r?\n"
    r"|[^\nぁ-ゖ。、:：]{0,40}の?[ご御]?担当者?(?:様|さま|各位)[\s、,，。:：])\s*(?=\S)"
)


def without_salutation(text: str) -> str:
    """A Japanese message may open with 「ご担当者様」, which would be read as a call for a person."""
    return _SALUTATION.sub(r"\1", text)


def without_courtesy(text: str) -> str:
    return _COURTESY.sub(" ", text)
