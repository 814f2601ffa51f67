"""The purposes and rules that a new database starts with. From then on they are staff's to edit."""

from typing import Any

from django.apps import apps as installed_apps
from django.apps.registry import Apps

from receipts.values import CommunityUse

PURPOSES: list[dict[str, Any]] = [
    {"code": "product_spec", "label": "How the product works", "label_ja": "製品の仕様"},
    {
        "code": "security",
        "label": "Security",
        "label_ja": "セキュリティ",
        "community_use": CommunityUse.CAUTION.value,
        "min_relevance": 0.6,
    },
    {
        "code": "billing",
        "label": "Billing",
        "label_ja": "料金・請求",
        "community_use": CommunityUse.FORBIDDEN.value,
        "needs_review": True,
    },
    {
        "code": "implementation_experience",
        "label": "Others' experience",
        "label_ja": "実装の経験談",
        "official_required": False,
        "community_use": CommunityUse.BASIS.value,
    },
]

SECRETS = {
    "API keys and tokens": [
        r"\b(?:sk|pk|rk)[-_](?:live_|test_|proj-|ant-)?[A-Za-z0-9_-]{16,}",
        r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza)[A-Za-z0-9_-]{16,}",
        r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
        r"\bBearer (?=[\w.~+/-]*\d)[\w.~+/-]{20,}=*",
    ],
    "Passwords": [
        r"(?i)(?:password|passwd|secret|token|api[_ -]?key|パスワード)[\"']?\s*(?:[:=]|is|は)\s*[\"'「]?"
        r"(?=[!-~]*\d)(?=[!-~]*[a-z])[!-~]{6,}",
        r"(?<=://)[^\s/:@]+:[^\s/@]+(?=@)",
    ],
    "Private keys": [
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
        r"(?<![A-Za-z0-9+/=\s])[A-Za-z0-9+/=\s]*-----END [A-Z ]*PRIVATE KEY-----",
    ],
}

PERSONAL_DATA = {
    "Email addresses": [r"(?<![\w.+-])[\w.+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}"],
    "Phone numbers": [
        r"(?<![\w.-])0\d{1,4}-\d{1,4}-\d{4}(?![\w-])",
        r"(?<![\w.-])0[5789]0\d{8}\b",
        r"(?<![\w+])\+\d{1,3}(?:[ -]?\(?\d\)?){9,12}\b",
        r"(?<![\w.-])(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}(?![\w-])",
    ],
    "Card numbers": [r"(?<![\w.-])[3-6]\d{3}(?:(?:[ -]?\d{4}){3}|[ -]?\d{6}[ -]?\d{5})(?![\w-])"],
}

BILLING_TERMS = ["refund", "invoice", "chargeback", "返金", "請求書"]


def install_defaults(apps: Apps = installed_apps, **signal: Any) -> None:
    try:
        purposes, moderation, tightening = (
            apps.get_model("receipts", name).objects for name in ("Purpose", "ModerationRule", "PurposeRule")
        )
    except LookupError:  # this app's tables are not migrated yet
        return
    if purposes.exists():
        return
    for position, purpose in enumerate(PURPOSES, 1):
        purposes.create(**purpose, position=position * 10)
    for rule_type, rules in (("secret", SECRETS), ("personal", PERSONAL_DATA)):
        for name, patterns in rules.items():
            moderation.create(name=name, type=rule_type, pattern="\n".join(patterns))
    # An example, switched off: the asker's choice stands until staff decide otherwise.
    tightening.create(terms="\n".join(BILLING_TERMS), purpose=purposes.get(code="billing"), is_active=False)
