"""What a statement holds for: a plan, a platform, a region, a role. Two scopes can both be right."""

import re

from receipts.statements.words import content_words

Scope = frozenset[tuple[str, str]]  # (facet, name)

_NAMES = {
    "platform": {
        "windows": r"windows",
        "mac": r"mac(?:os)?",
        "linux": r"linux|ubuntu|debian",
        "ios": r"ios|iphone|ipad",
        "android": r"android",
    },
    "browser": {name: name for name in ("chrome", "firefox", "safari")},
    "client": {
        "mobile": r"mobile|モバイル|スマートフォン|スマホ",
        "desktop": r"desktop|デスクトップ|pc版",
        "web": r"web (?:app|version|client)|on the web|(?:web|ウェブ|ブラウザー?) ?版",
    },
    "hosting": {
        "cloud": r"cloud|クラウド",
        "own": r"self-hosted|on-premises?|セルフホスト|オンプレミス",
    },
    "environment": {"test": r"sandbox|staging|サンドボックス|テスト環境", "live": r"production|本番"},
    "region": {
        "eu": r"eu|europe|欧州|ヨーロッパ",
        "us": r"the us|usa|united states|米国|アメリカ",
        "japan": r"japan|日本(?!語)|国内",
        "abroad": r"overseas|international|海外",
    },
    "role": {
        "admin": r"admins?|administrators?|管理者",
        "owner": r"owners?|オーナー|所有者",
        "guest": r"guests?|ゲスト",
        "viewer": r"viewers?|閲覧者",
        "editor": r"editors|編集者",
    },
    "billing": {
        "monthly": (
            r"monthly (?:plan|billing|subscription|contract)s?|(?:billed|paid) monthly|月払い"
            r"|月額プラン|月間?契約"
        ),
        "annual": (
            r"(?:annual|yearly) (?:plan|billing|subscription|contract)s?|(?:billed|paid) "
            r"(?:annually|yearly)|年払い|年[額間]プラン|年間?契約"
        ),
    },
}
_LISTED = [(facet, name) for facet, names in _NAMES.items() for name in names]
_ANY_LISTED = re.compile(
    "(?<![a-z])(?:{})(?![a-z])".format("|".join(f"({_NAMES[facet][name]})" for facet, name in _LISTED))
)
_PLAN = re.compile(
    r"(?<![A-Za-z])(?:([A-Za-z]+)(?: (?:[Pp]lans?|[Tt]iers?|[Ee]dition)\b| ?(?:プラン|エディション))"
    r"|(Free|Pro|Enterprise|Premium|Starter|Lite|Professional|Ultimate)(?![A-Za-z]| (?:trial|of charge))"
    r"|(Team|Business|Basic|Standard|Plus|Personal)(?![A-Za-z]"
    r"| (?!has|is|and|or|inc|cos|all|off|giv|get|do|com)[a-z]))"
    r"|([ァ-ー]+|無料|有料)(?:プラン|エディション)|(無料|有料)版"
)
_PLAN_SPELLINGS = {
    "無料": "free",
    "フリー": "free",
    "有料": "paid",
    "プロ": "pro",
    "チーム": "team",
    "ビジネス": "business",
    "エンタープライズ": "enterprise",
    "スタンダード": "standard",
    "ベーシック": "basic",
    "プレミアム": "premium",
    "スターター": "starter",
    "ライト": "lite",
}
_EVERY_PLAN = re.compile(r"\b(?:all|every|any) (?:plan|tier)|(?:全|すべての|全ての|どの)プラン")
EVERY = "*"


def scope_of(text: str) -> Scope:
    lower = text.lower()
    found = {_LISTED[(match.lastindex or 1) - 1] for match in _ANY_LISTED.finditer(lower)}
    for match in _PLAN.finditer(text):
        written = match[match.lastindex or 1]
        name = _PLAN_SPELLINGS.get(written, written).lower()
        is_name = not written.islower() or name == "paid" or name in _PLAN_SPELLINGS.values()
        if is_name and content_words(name) and name not in ("monthly", "annual", "yearly"):
            found.add(("plan", name))
    if _EVERY_PLAN.search(lower):
        found.add(("plan", EVERY))
    return frozenset(found)


def narrowed(own: Scope, surrounding: Scope) -> Scope:
    """What a statement says itself, and for the other facets what stands around it."""
    facets = {facet for facet, _name in own}
    return own | {(facet, name) for facet, name in surrounding if facet not in facets}


def names_in(scope: Scope, facet: str) -> set[str]:
    return {name for its_facet, name in scope if its_facet == facet}


def differ(first: Scope, second: Scope) -> bool:
    for facet in {facet for facet, _name in first} & {facet for facet, _name in second}:
        ones, others = names_in(first, facet), names_in(second, facet)
        if not any(_overlap(one, other) for one in ones for other in others):
            return True
    return False


def _overlap(one: str, other: str) -> bool:
    pair = {one, other}
    return one == other or EVERY in pair or ("paid" in pair and "free" not in pair)
