from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from delivery.desk.admin.replaying import Replayable
from delivery.models import Account
from provenance.admin.trust_rules import TrustRuleAdmin
from provenance.models import TrustRule
from receipts.models import ModerationRule, Purpose, PurposeRule
from receipts.policy.moderation import rule_patterns
from receipts.policy.patterns import fault_in


class PurposeForm(forms.ModelForm):
    def clean_is_active(self) -> bool:
        offered = list(Purpose.objects.filter(is_active=True).values_list("pk", flat=True))
        if self.cleaned_data["is_active"] or self.instance.pk not in offered:
            return self.cleaned_data["is_active"]
        if len(offered) == 1:
            raise forms.ValidationError(_("This is the last purpose on offer. Without one, nobody can ask."))
        if accounts := Account.objects.filter(purpose=self.instance):
            problem = _("These accounts have it as their fixed purpose: %(names)s")
            raise forms.ValidationError(problem % {"names": ", ".join(map(str, accounts))})
        return False


@admin.register(Purpose)
class PurposeAdmin(Replayable):
    form = PurposeForm
    list_display = ["__str__", "official", "community_use", "review", "min_relevance", "is_active"]

    @admin.display(description=gettext_lazy("Official source required"), boolean=True)
    def official(self, purpose: Purpose) -> bool:
        return purpose.official_required

    @admin.display(description=gettext_lazy("Review required"), boolean=True)
    def review(self, purpose: Purpose) -> bool:
        return purpose.needs_review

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
        # A faulty rule can always be switched off.
        if rule.get("is_active") or "pattern" in self.changed_data:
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
    """`provenance` may not import `receipts`, so the replay button is added to its admin from here."""
