"""Any question through the real pipeline, step by step. Nothing is sent, and no figure counts it."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from delivery.desk import audit, roles
from delivery.desk.receipt_panels import linked_receipt, receipt_panel
from delivery.desk.screens.review_actions import RulesOnConflicts
from delivery.desk.trials.visitor_view import Pressed, VisitorView, visitor_view
from delivery.ledger.suggested import NONE
from delivery.models import Account
from delivery.web.api.chat_configuration import chat_configuration
from provenance.errors import Refused
from provenance.kinds import Audience
from provenance.models import Source
from provenance.scope import Scope
from receipts.decisions import Decision
from receipts.inquiry import Inquiry, Press
from receipts.models import Purpose, Receipt
from receipts.pipeline import decide
from receipts.pipeline.models_in_use import failed_trials
from receipts.validation import MAX_QUESTION
from receipts.values import Turn, Use


class TrialForm(forms.Form):
    question = forms.CharField(
        label=_("Question"),
        max_length=MAX_QUESTION,
        widget=forms.Textarea({"rows": 2, "data-sends": True, "autofocus": True}),
    )
    purpose = forms.ModelChoiceField(
        Purpose.objects.filter(is_active=True), label=_("Purpose"), to_field_name="code", empty_label=None
    )
    audience = forms.ChoiceField(label=_("Audience"), choices=Audience.choices)
    earlier = forms.CharField(label=_("The question before it"), max_length=MAX_QUESTION, required=False)
    product = forms.CharField(label=_("Product"), max_length=100, required=False)
    version = forms.CharField(label=_("Version"), max_length=50, required=False)
    # A press on a suggestion sends the same question again, with these.
    offer = forms.ModelChoiceField(Receipt.objects.filter(via=Receipt.Via.TRIAL), required=False)
    pick = forms.RegexField(f"^([1-9]|{NONE})$", required=False)

    @property
    def has_details(self) -> bool:
        return any(self[name].value() for name in ("earlier", "product", "version"))


class PlaygroundScreen(RulesOnConflicts):
    permission_required = "receipts.view_receipt"
    template = "desk/trials/playground.html"

    form: TrialForm | None = None
    decision: Decision | None = None
    seen: VisitorView | None = None

    def act(self) -> HttpResponse:
        """Shows the result without a redirect, because how a question was searched is never stored."""
        if "do" in self.request.POST:
            return super().act()
        self.require(roles.CONVERSE)  # it stores a receipt and may call the model
        self.form = TrialForm(self.request.POST)
        if self.form.is_valid():
            try:
                self._try(self.form.cleaned_data)
            except Refused as refusal:
                self.form.add_error("question", str(refusal))
        return self.page()

    def context(self) -> dict[str, Any]:
        real = linked_receipt(self.request)
        context = {
            "title": _("Playground"),
            "form": self.form or TrialForm(initial=initial_from(real) if real else {}),
            "failed_trials": failed_trials(),
            "has_sources": Source.objects.filter(role=Source.Role.DOCUMENT).exists(),
        }
        if self.decision is None or self.seen is None:
            return context
        receipt = self.decision.receipt
        return context | {
            "decision": self.decision,
            "receipt": receipt,
            "offer": self.field("offer") or receipt.pk,
            "basis": receipt_panel(receipt),
            "policy": receipt.policy,
            "seen": self.seen,
            "chat": chat_configuration(),
        }

    def _try(self, asked: dict[str, Any]) -> None:
        inquiry = self._inquiry(asked)
        pressed = Pressed(asked["offer"], asked["pick"]) if asked["offer"] and asked["pick"] else None
        if pressed is None:
            self.decision = decide(inquiry)
        elif pressed.reply == NONE:
            self.decision = Decision(pressed.offer, None)
        else:
            press = Press(pressed.offer, int(pressed.reply))
            self.decision = decide(replace(inquiry, audience=pressed.offer.audience, context=(), press=press))
        audit.record(self.request, self.decision.receipt, gettext_noop("Tried a question"))
        self.seen = visitor_view(asked["question"], self.decision, pressed)

    def _inquiry(self, asked: dict[str, Any]) -> Inquiry:
        real, needs_review = linked_receipt(self.request), Account.web().mode == Account.Mode.REVIEW
        return Inquiry(
            asked["question"],
            asked["purpose"].code,
            audience=asked["audience"],
            scope=Scope(asked["product"], asked["version"]),
            context=[Turn(Use.ASKER, asked["earlier"])] if asked["earlier"] else (),
            captures=list(real.context.all()) if real else (),  # so that erasure follows a customer's words
            via=Receipt.Via.TRIAL,
            needs_review=needs_review,
            may_clarify=not needs_review,
        )


def initial_from(receipt: Receipt) -> dict[str, Any]:
    same = {name: getattr(receipt, name) for name in ("purpose", "audience", "product", "version")}
    return {"question": receipt.query or receipt.question, **same}
