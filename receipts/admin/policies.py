import re
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _

from provenance.admin.trust_rules import TrustRuleAdmin
from provenance.models import TrustRule
from receipts.admin.replaying import Replayable
from receipts.models import ModerationRule, Purpose, PurposeRule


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


class ModerationRuleForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        rule = self.cleaned_data
        if rule.get("type") != ModerationRule.Type.TERMS:
            for number, pattern in enumerate(rule.get("pattern", "").splitlines(), 1):
                try:
                    re.compile(pattern, re.ASCII)
                except (re.error, ValueError, OverflowError) as error:
                    problem = _("Line %(number)s is not a regular expression: %(error)s")
                    self.add_error("pattern", problem % {"number": number, "error": error})
        return super().clean() or rule


@admin.register(ModerationRule)
class ModerationRuleAdmin(Replayable):
    form = ModerationRuleForm
    list_display = ["name", "type", "is_active"]
    list_filter = ["type"]


admin.site.unregister(TrustRule)


@admin.register(TrustRule)
class ReplayableTrustRuleAdmin(Replayable, TrustRuleAdmin):
    """`provenance` knows no receipts, so the replay is added to its screen from here."""
