"""Otterfile, the made-up product that `demo` answers for."""

from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet

from delivery.models import SuggestedQuestion
from provenance.ingest import ingest_path, withdraw
from provenance.kinds import Kind
from provenance.models import Source
from provenance.trust import set_rule
from receipts.models import Purpose, PurposeRule
from receipts.policy.defaults import BILLING_TERMS

NAME = "Otterfile"
PAGES = Path(__file__).parent / "sample"
SITES = {"docs": Kind.OFFICIAL, "forum": Kind.COMMUNITY}


class Example(NamedTuple):
    purpose: str
    en: tuple[str, str]  # the question, and what it shows
    ja: tuple[str, str]


EXAMPLES = {
    "answer": Example(
        "product_spec",
        ("Can I resume an interrupted upload?", "Official and community sources"),
        ("中断したアップロードは再開できますか？", "公式情報とコミュニティの体験談"),
    ),
    "community_only": Example(
        "product_spec",
        ("Does Otterfile run on a Raspberry Pi?", "Only the community knows, so it stops"),
        ("ラズベリーパイでも同期できますか？", "体験談しかないため担当者へ"),
    ),
    "conflict": Example(
        "product_spec",
        ("How long do deleted files stay in the trash?", "Two sources disagree"),
        ("削除したファイルはゴミ箱に何日間保管されますか？", "情報源どうしが食い違う例"),
    ),
    "billing": Example(
        "product_spec",  # the wrong topic, as a visitor who changes nothing would send it
        ("Can I get a refund on an annual plan?", "A rule catches it, and a person approves"),
        ("年間プランは返金できますか？", "ルールで検知し、担当者が承認"),
    ),
    "unanswerable": Example(
        "product_spec",
        ("Is there a fax gateway?", "No source answers this"),
        ("FAXの受信機能はありますか？", "根拠が見つからない例"),
    ),
}


def load_sample() -> None:
    for site, kind in SITES.items():
        set_rule(f"{site}.otterfile.example", kind, first_hand=True)
        ingest_path(PAGES / site, base_url=f"https://{site}.otterfile.example/")
    _billing_rule().update(is_active=True)
    purposes = Purpose.objects.in_bulk(field_name="code")
    for example in EXAMPLES.values():
        for language, (text, caption) in (("en", example.en), ("ja", example.ja)):
            if purpose := purposes.get(example.purpose):
                details = {"caption": caption, "purpose": purpose, "language": language}
                SuggestedQuestion.objects.update_or_create(text=text, defaults=details)


def remove_sample() -> None:
    """So that a made-up product never answers a question about a real one."""
    for site in SITES:
        for source in Source.objects.filter(url__startswith=f"https://{site}.otterfile.example/"):
            withdraw(source, until_seen=True)
    questions = [text for example in EXAMPLES.values() for text, _caption in (example.en, example.ja)]
    was_loaded, _ = SuggestedQuestion.objects.filter(text__in=questions).delete()
    if was_loaded:
        _billing_rule().update(is_active=False)


def _billing_rule() -> QuerySet[PurposeRule]:
    """The example that a new database has switched off, unless staff have made it their own."""
    return PurposeRule.objects.filter(terms="\n".join(BILLING_TERMS))
