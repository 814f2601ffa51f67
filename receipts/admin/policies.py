from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from provenance.admin.trust_rules import TrustRuleAdmin
from provenance.models import TrustRule
from receipts.admin.replaying import Replayable
from receipts.models import ModerationRule, Purpose, PurposeRule
from receipts.policy.moderation import rule_patterns
from receipts.policy.patterns import fault_in


@admin.register(Purpose)
class PurposeAdmin(Replayable):
    list_display = [
        "__str__",
        "code",
        "official_required",
        "community_use",
        "needs_review",
        "min_relevance",
        "is_active",
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Purpose | None = None) -> list[str]:
        return ["code"] if obj else []  # clients send it, and receipts record it

    def has_delete_permission(self, request: HttpRequest, obj: Purpose | None = None) -> bool:
        return False  # it is switched off instead


@admin.register(PurposeRule)
class PurposeRuleAdmin(Replayable):
    list_display = ["__str__", "purpose", "is_active"]
    list_select_related = ["purpose"]


def _pattern_faults(rule_type: str, lines: str) -> list[str]:
    return [
        _("Line %(number)s: %(fault)s") % {"number": number, "fault": fault}
        for number, pattern in rule_patterns(rule_type, lines)
        if (fault := fault_in(pattern))
    ]


class ModerationRuleForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        rule = self.cleaned_data
        if rule.get("is_active"):  # a faulty rule can always be switched off
            for fault in _pattern_faults(rule.get("type", ""), rule.get("pattern", "")):
                self.add_error("pattern", fault)
        return super().clean() or rule


@admin.register(ModerationRule)
class ModerationRuleAdmin(Replayable):
    form = ModerationRuleForm
    list_display = ["name", "type", "is_active", "problem"]
    list_filter = ["type"]

    @admin.display(description=gettext_lazy("problem"))
    def problem(self, rule: ModerationRule) -> str:
        return " ".join(_pattern_faults(rule.type, rule.pattern))


admin.site.unregister(TrustRule)


@admin.register(TrustRule)
class ReplayableTrustRuleAdmin(Replayable, TrustRuleAdmin):
    """`provenance` knows no receipts, so the replay is added to its screen from here."""
