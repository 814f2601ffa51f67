"""Actions that undo one another, such as adding and removing.

This is a table because nothing else tells them apart without a language model. Their pages share nearly
every word, and embeddings place opposites side by side, so the steps to delete would answer how to create.
"""

import re
from functools import lru_cache

_SWITCH = r"(?:turn|switch)\w* (?:(?!on |off )\S+ ){0,4}?"
_PAIRS = [
    (
        rf"\b(?:enabl|activat|{_SWITCH}on\b)|有効[に化]|オンに",
        rf"\b(?:disabl|deactivat|{_SWITCH}off\b)|無効|オフに|解除",
    ),
    (r"\b(?:add|creat)(?:e|ed|e?s|ing)?\b|追加|作成", r"\b(?:delet|remov|drop|eras)|削除|消[しす去]"),
    (r"\bimport(?!an)|インポート", r"\bexport|エクスポート"),
    (r"\bupload|アップロード", r"\bdownload|ダウンロード"),
    (r"\bupgrad|アップグレード", r"\bdowngrad|ダウングレード"),
    (r"\b(?:log|sign)\w* ?in\b|ログイン", r"\b(?:log|sign)\w* ?out\b|ログアウト"),
    (r"\binstall|(?<!アン)インストール", r"\b(?:uninstall|remov)|アンインストール|削除"),
    (
        r"\b(?:lock|block|subscrib|publish|link|connect)",
        r"\b(?:un(?:lock|block|subscrib|publish|link)|disconnect)",
    ),
]
_OPPOSITES = [tuple(re.compile(side, re.IGNORECASE) for side in pair) for pair in _PAIRS]
_UNDOING = re.compile(
    rf"{_PAIRS[0][1]}|{_PAIRS[-1][1]}|\b(?:uncheck|untick|toggle|stop)|取り?消|停止|外す", re.I
)


def is_about_the_opposite(asking: str, topic: str, text: str) -> bool:
    """Whether `topic`, such as a heading, names the reverse of what is asked, and `text` never names it."""
    return any(other.search(topic) and not asked.search(text) for asked, other in actions_in(asking))


def leaves_it_undone(asking: str, text: str) -> bool:
    """Whether the question switches something off or undoes it, and `text` does neither."""
    return any(pair[1].search(asking) for pair in (_OPPOSITES[0], _OPPOSITES[-1])) and not _UNDOING.search(
        text
    )


@lru_cache(maxsize=16)
def actions_in(asking: str) -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    """Each action that is asked about, with its reverse."""
    sides = ((asked, other) for pair in _OPPOSITES for asked, other in (pair, pair[::-1]))
    return [(asked, other) for asked, other in sides if asked.search(asking) and not other.search(asking)]
