"""Separates what a sentence claims from greetings, attributions, lead-ins, disclaimers and questions."""

import re

from receipts.statements.clauses import words_of
from receipts.statements.quantities import quantities
from receipts.statements.words import content_words

_SOURCE = (
    r"(?:the |our |this |that |an? |one |some |another |several |other )?"
    r"(?:(?:official|community|forum|provided|cited|available|product|help) )*"
    r"(?:docs?|documentation|documents?|sources?|guide|manual|page|article|faq|evidence|excerpts?|information"
    r"|(?:user |community )?(?:reports?|experience|posts?)|users?|members?|people|customers?|community"
    r"|thread)"
)
_SOURCE_JA = (
    r"(?:公式|ある|一部の|提供された)?の?(?:ドキュメント|資料|ガイド|マニュアル|ヘルプ|情報"
    r"|サイト|FAQ|記事|コミュニティー?|フォーラム|ユーザー?|利用者)(?:の(?:投稿|報告|体験談?|経験|情報))?"
)
_OPENING = re.compile(
    r"(?:(?:yes|no|sure|certainly|of course|absolutely|ok(?:ay)?|unfortunately|sorry|in short|in summary"
    r"|good news|however|also|indeed|thus|finally"
    r"|additionally|for example|note|tip|important|answer|community experience)"
    r"(?: ?[,:!—–]+| -)"
    r"|it(?: is|'s) (?:important to note|worth noting) that|(?:please )?"
    r"(?:note|keep in mind|be aware) that|i'm afraid(?: that)?|but\b"
    rf"|(?:according to|based on|as (?:stated|described|noted|mentioned) in|per|from|in) {_SOURCE} ?[,:]"
    rf"|{_SOURCE}(?: (?:in|on|from) the (?:community|forum))?(?: also| has| have)? "
    r"(?:(?:says?|said|states?|mentions?|reported|explains?|suggests?)(?: that|:)?|"
    r"(?:reports?|notes?|noted|found|indicates?|confirms?)(?: that|:)|reports)"
    r"|(?:はい|いいえ|残念ながら|なお|また|ただし|ちなみに|恐れ入りますが|申し訳"
    r"(?:ありません|ございません)が)[、,]"
    rf"|{_SOURCE_JA}(?:によると|によれば|では|には|からは)[、,]|{_SOURCE_JA}(?:によると|によれば)) *",
    re.I,
)
_CLOSING = re.compile(
    rf",? (?:according to|as (?:stated|described|noted) in) {_SOURCE}\.?$"
    r"|(?:という|との|といった)(?:ユーザーの)?(?:報告|声|投稿|体験談|事例|記載|情報|こと)"
    r"(?:[がも](?:あります|ある|寄せられています)|です)。?$"
    r"|と(?:記載|報告|説明|案内|明記)(?:され|し)ています。?$",
    re.I,
)
# A few words that name a subject and say nothing about it.
_TOPIC = (
    r"(?:(?!(?:is|are|has|have|was|will|can|that|which|why|now|only|free|unlimited|guaranteed)\b)"
    r"[a-z'-]++ ?){1,12}"
)
# Search's `without_courtesy` is too loose for a draft: it drops all of "Thanks for your free upgrade".
_COURTESY = re.compile(
    r"(?:hello|hi|hey|dear|good (?:morning|afternoon|evening))(?: (?!is\b)\w+)?"
    rf"|(?:many )?(?:thanks|thank you)(?: (?:very|so) much| again)?(?: for {_TOPIC})?"
    r"|(?:i'm |i am |we're |we are )?(?:so |very )?(?:sorry|apologies|i apologi[sz]e)"
    rf"(?: (?:for|about|to hear) {_TOPIC})?"
    rf"|(?:i'm |i am |i'd be |we're )?(?:happy|glad) to (?:help|assist)(?: {_TOPIC})?"
    r"|(?:please )?(?:let (?:me|us) know|(?:feel free|don't hesitate|do not hesitate) to "
    rf"(?:ask|reach out|contact us|let (?:me|us) know))(?: {_TOPIC})?"
    r"|(?:i|we) understand(?: your \w+)?"
    r"|(?:こんにちは|こんばんは|おはようございます|はじめまして|(?:いつも)?お世話になっております|"
    r"(?:承知|了解)(?:いた)?しました|かしこまりました)"
    r"|[^はが\d]{0,30}(?:ありがとうございま(?:す|した)|申し訳(?:ありません|ございません)(?:でした)?"
    r"|すみません|よろしくお願い(?:いた)?します)"
    r"|(?:ご参考|お役)に[^はが\d]{0,12}(?:幸い|うれしい|嬉しい)です"
    r"|(?:[他ほ]か?にも?|何か|その他)*(?:ご?不明な?点|ご?質問|お困りの(?:こと|点))(?:など|等)?[がは]?"
    r"(?:あれば|ありましたら|ございましたら)"
    r"|(?:いつでも|お気軽に|遠慮なく)*(?:(?:お知らせ|お問い合わせ|ご連絡|ご質問|ご相談|お尋ね"
    r"|お聞き)ください|どうぞ)"
    r"|[^はが\d]{0,30}(?:お答え|ご案内|ご説明|回答|説明)(?:いた)?します"
)
_MANNERS = """
    good great excellent question hope help helpful happy glad welcome sure certainly course absolutely ok
    okay need further assistance information detail answer day nice luck best regards find found know step
    follow summary example note source docs documentation say official community experience clarify explain
    reach ask try quick overview 詳しい 手順 方法 次 通り 回答 質問 参考 例 詳細 概要 注意 補足 出典 公式 情報
"""
# Says what the answer leaves open, and so claims nothing about the product.
_DISCLAIMER = re.compile(
    rf"^(?:{_SOURCE}|it|this(?: answer)?|the (?:text|context|passages?))(?: provided)? (?:do|does|did)"
    r"(?: not|n't) (?:\w+ly )?(?:say|state|mention|specify|describe|explain|address|indicate|confirm"
    r"|(?:provide|give|contain|include) (?:\w+ )?(?:information|details?))\b"
    rf"|^{_SOURCE} (?:do|does)(?: not|n't) cover\b|^i (?:guessed|assumed)\b"
    r"|^(?:i|we) (?:could not|couldn't|cannot|can't|did not|didn't) (?:find|confirm|verify|tell)\b"
    r"|^(?:there is )?no (?:\w+ )?(?:information|details?|mention) (?:about|on|of|is|was)\b"
    r"|\b(?:unclear|unknown|not (?:\w+ly )?(?:mentioned|stated|specified|documented|described|clear))"
    rf"(?: whether\b| (?:in|by|from) {_SOURCE}|\.?$)"
    r"|\b(?:hard|difficult) to (?:say|tell)\b|\bmay (?:be out(?:dated| of date)|have changed|differ|vary)\.?$"
    r"|(?:記載|説明|情報|言及|明記)[はがも]?(?:ありません|されていません|見つかりません)|不明です"
    r"|確認できませんでした|(?:異なる|古い|変更されている)(?:場合|可能性)があります",
    re.I,
)
_CONTRAST = re.compile(
    r"(?i)[,;]? \b(?:but|so|however|though|although|because|and (?:we|you))\b,?|;|(?<=[がでり])、"
)
_SECRET_WANTED = re.compile(
    r"(?i)(?<!never )(?<!not )(?<!n't )\b(?:what(?:'s| is| was)|(?:tell|send|give|show) (?:me|us)|reply with"
    r"|(?:can|could|would) you (?:please )?(?:share|provide|confirm|send|paste)) your (?:\w+ ){0,2}"
    r"(?:pass(?:word|code|phrase)|pin|card number|cvv|(?:api|secret|private) key"
    r"|(?:security|verification|recovery) code)\b(?! (?:policy|length|manager))"
    r"|(?:パスワード|暗証番号|カード番号|認証コード|APIキー)"
    r"(?:を(?:教えて|お知らせ|お送り|送って)(?!は|し)|は何ですか)"
)
_LEAD_IN = re.compile(
    r"(?:here(?:'s| is| are)|below (?:is|are)) (?:what i found (?:about|on) )?"
    rf"(?:how (?:you can|to) )?{_TOPIC}"
    r"|(?:the |some )?(?:key |main |other )?\w+ (?:include|are(?: as follows)?)"
    r"|[^はが\d]{0,30}(?:は|には)?(?:以下|次|下記)の(?:とおり|通り|手順)(?:です|となります|で行います)"
)
_POINTER = re.compile(
    r"(?:please |you can )?(?:see|refer to|(?:read|learn|find) more(?: details| information)?(?: in| at| on)?"
    rf"|(?:read|visit|check(?: out)?)(?= .*(?:page|guide|docs|documentation|article)))(?: {_TOPIC})?"
    r"|(?:詳しく|詳細)は、?[^はが\d]{0,40}を(?:ご覧|ご参照|ご確認|参照して)ください"
)
_ASKS = re.compile(
    r"(?:and |or |so )?(?:what|which|who|where|when|why|how|is|are|was|were|do|does|did|can|could|would"
    r"|will|shall|should|may|have|has|any|anything|want|need)\b"
)
_CLOSED = re.compile(
    r"(?i)(?:^|[.,?!] )(?:is|are|was|were|do|does|did|can|could|will|would|should|may|have|has|am)\b"
    r"|(?:ます|です)か|[^はa-z \x00-\x7f]\?"
)
_OPEN_JA = re.compile("何|いつ(?!でも)|いくつ|いくら|どこ|どう|どの|どれ|どんな|なぜ|方法")
_PRESUPPOSED = re.compile(
    r"\b(?:know|knew|aware|realize|realise|notice|given|now) that (.+)|\bdid you know (.+)|\b"
    r"(?:because|since|as|which) "
    r"((?:\S+ ){0,4}(?:is|are|has|costs?|includes?) .+)|^(.+?)(?:こと|の)[をは]ご(?:存じ|存知)|^(.+)"
    r"(?:ですが|ますが|ので|ため)",
    re.I,
)
_QUESTION_END = re.compile(r"(?:\?|(?:です|ます|ません|でしょう|ました|でした)か。?)[\"')」]*$")
_REQUEST = re.compile(
    r"^(?:please )?(?:tell (?:me|us)|let (?:me|us) know) (?:which|what|whether)\b|"
    r"(?:教えて|お聞かせ)ください。?$",
    re.I,
)
_PART = re.compile(r"((?<!\d),|,(?!\d)|[、。;!—]|(?<=\?) | - |: | (?=but |and ))")
# Links have a check of their own, and the 1 opens a list that is written on one line.
_NO_WORDS = re.compile(r"<?https?://[!-~]*[\w/]>?|(?<=:) 1\.$", re.A)


def claimed(text: str) -> str:
    """The part of a plain sentence that needs a source; empty when there is none."""
    if _QUESTION_END.search(text) or _REQUEST.search(text):
        text = _presupposed(text)
    text = without_manners(_NO_WORDS.sub("", text))
    while opening := _OPENING.match(text):
        text = text[opening.end() :]
    text = _CLOSING.sub("", text)
    parts = _CONTRAST.split(text)
    if kept_back := [part for part in parts if _DISCLAIMER.search(part.strip()) and not _names_a_sum(part)]:
        text = ", ".join(part.strip() for part in parts if part not in kept_back)
    return "" if _is_manners(text) else text


def without_manners(text: str) -> str:
    parts = _PART.split(text)
    while parts and _is_manners(parts[0]):
        del parts[:2]
    while parts and _is_manners(parts[-1]):
        del parts[-2:]
    return "".join(parts).strip()


def is_closed_question(text: str) -> bool:
    """Whether a yes or a no would answer it."""
    return bool(_CLOSED.search(text)) and not _OPEN_JA.search(text)


def asks_for_a_secret(text: str) -> bool:
    return bool(_SECRET_WANTED.search(text))


def _names_a_sum(text: str) -> bool:
    return any(quantity.kind in ("money", "percent") for quantity in quantities(text))


def _is_manners(part: str) -> bool:
    part = part.lower().strip(" .。:!").removeprefix("and ")
    if (
        _COURTESY.fullmatch(part)
        or _LEAD_IN.fullmatch(part)
        or _POINTER.fullmatch(re.sub(r"[\[\]]", "", part))
    ):
        return True
    if re.search(r"\d|^(?:but|so) |\b(?:not|no|cannot) \w|n't|(?:でき|あり)ま", part):
        return False
    words = content_words(part)
    wordless_japanese = not words and len(re.findall("[ぁ-ん]", part)) > 8
    return not wordless_japanese and words_of(_MANNERS).issuperset(words)


def _presupposed(question: str) -> str:
    """What a question takes for granted: "Since Pro is free, why not switch?" claims a price."""
    match = _PRESUPPOSED.search(question)
    if match and (not match[0].lower().startswith("which") or question[: match.start()].endswith(", ")):
        return match[match.lastindex or 0].rstrip("?")
    if _names_a_sum(question):
        return question.rstrip("?")
    statements = []
    for part in re.split(r", |; | — | - ", question):
        if _ASKS.match(part.lower()) or not part.isascii() or _REQUEST.search(part):
            break
        if not re.match(r"(?i)if |to |just |for |before ", part):
            statements.append(part)
    return ", ".join(statements).rstrip("?")
