import re
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.desk.tickets.wording import PastTicket
from delivery.models import Attempt, Message, TicketGroup
from provenance.kinds import Audience, Kind
from provenance.models import Source
from receipts.checks.citations import find_markers
from receipts.excerpts import MAX_EXCERPT
from receipts.faqs import FIRST_REVIEW, approve_faq, retire_faq
from receipts.models import Faq, Purpose, Receipt
from receipts.policy.moderation import MASK, Moderator


class FaqForm(forms.ModelForm):
    def clean_review_on(self) -> Any:
        if self.cleaned_data["review_on"] < timezone.localdate():
            raise forms.ValidationError(_("Choose a review date that has not passed."))
        return self.cleaned_data["review_on"]

    def clean_answer(self) -> str:
        answer = self.cleaned_data["answer"].replace("\r\n", "\n")
        if len(answer) > MAX_EXCERPT:
            problem = _("An FAQ is quoted whole, so it can have %(limit)s characters. This has %(length)s.")
            raise forms.ValidationError(problem % {"limit": MAX_EXCERPT, "length": len(answer)})
        return answer

    def clean(self) -> dict[str, Any]:
        faq = self.cleaned_data
        for name in ("question", "answer"):
            if MASK in faq.get(name, ""):
                self.add_error(name, _("Personal details were hidden as •••. Reword the text without them."))
        internal = [source for source in faq.get("sources", ()) if source.kind == Kind.INTERNAL]
        if internal and faq.get("audience") == Audience.CUSTOMER:
            self.add_error("sources", _("An FAQ for customers cannot rest on an internal source."))
        if gone := [str(source) for source in faq.get("sources", ()) if not source.is_live]:
            problem = _("An FAQ cannot rest on a source that is withdrawn or erased: %(names)s")
            self.add_error("sources", problem % {"names": ", ".join(gone)})
        return super().clean() or faq


@admin.register(Faq)
class FaqAdmin(admin.ModelAdmin):
    form = FaqForm
    change_form_template = "desk/faq_form.html"
    change_list_template = "desk/faq_list.html"
    fields = ["question", "answer", "audience", "purposes", "sources", "review_on"]
    also_changed_by_saving = ["state"]
    autocomplete_fields = ["sources"]
    list_display = ["__str__", "state", "suspended_because", "audience", "review_on", "approved_by"]
    list_select_related = ["approved_by"]
    list_filter = ["state", "audience"]
    search_fields = ["question", "answer"]

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "purposes":
            kwargs["widget"] = forms.CheckboxSelectMultiple
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        initial: dict[str, Any] = {
            "review_on": timezone.localdate() + FIRST_REVIEW,
            "purposes": Purpose.objects.all(),
        }
        if (reply := request.GET.get("reply", "")).isdecimal():
            return initial | _for_a_reply(get_object_or_404(Attempt, pk=reply[:18]))
        if group := _ticket_group(request):
            return initial | {"question": "\n".join(group.wordings), "answer": group.answer}
        if "asked" in request.GET:
            return initial | _for_a_gap(request.GET["asked"].split(","))
        return initial | super().get_changeform_initial_data(request)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        approve_faq(form.instance, by=cast(User, request.user))
        if group := _ticket_group(request):
            TicketGroup.objects.filter(pk=group.pk).update(faq=form.instance)

    def response_add(self, request: HttpRequest, obj: Faq, post_url_continue: Any = None) -> HttpResponse:
        response, group = super().response_add(request, obj, post_url_continue), _ticket_group(request)
        if group and "_save" in request.POST:
            return redirect("admin:ticket_import", group.ticket_import_id)
        return response

    def delete_model(self, request: HttpRequest, obj: Faq) -> None:
        retire_faq(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Faq]) -> None:
        for faq in queryset:
            retire_faq(faq)


def _ticket_group(request: HttpRequest) -> TicketGroup | None:
    """The past tickets whose proposal is being approved."""
    pk = request.GET.get("tickets", "")
    may_see = pk.isdecimal() and request.user.has_perm("delivery.view_ticketimport")
    return TicketGroup.objects.filter(pk=pk[:18]).first() if may_see else None


def _for_a_gap(receipt_ids: list[str]) -> dict[str, Any]:
    """Every wording of an unanswered question. The first becomes the title, which other customers see."""
    try:
        receipts = list(Receipt.objects.filter(pk__in=receipt_ids).exclude(question=""))
    except forms.ValidationError:
        raise Http404 from None
    places = {pk: place for place, pk in enumerate(receipt_ids)}
    receipts.sort(key=lambda receipt: places.get(str(receipt.pk), 0))
    wordings = "\n".join(" ".join((each.query or each.question).split()) for each in receipts)
    is_internal = {receipt.audience for receipt in receipts} == {Audience.INTERNAL}
    return {
        "question": Moderator().mask(wordings),
        "audience": Audience.INTERNAL if is_internal else Audience.CUSTOMER,
    }


def _for_a_reply(reply: Attempt) -> dict[str, Any]:
    """The reply and its question, with what looks like a customer's details already hidden."""
    asked = Message.objects.filter(
        conversation=reply.conversation_id, kind=Message.Kind.USER, created_at__lte=reply.created_at
    )
    question = reply.questions.first() or asked.exclude(receipt=None).last() or asked.last()
    receipt = reply.receipt or (question.receipt if question else None)
    records = list(receipt.evidence.all()) if receipt else []
    answer = reply.text
    for marker in reversed(find_markers(answer, [record.value for record in records])):
        answer = answer[: marker.start].rstrip(" ") + answer[marker.end :]
    cited = [record.capture_id for record in records if record.cited]
    text = question.text if question else receipt.question if receipt else ""
    name = reply.conversation.asker_name if reply.conversation else ""
    exchange = PastTicket(requester="", name=name, subject="", text=text, replies=[answer])
    mask = Moderator().mask
    return {
        "question": re.sub(r"\s+", " ", exchange.with_names_hidden(mask(text))),
        "answer": exchange.with_names_hidden(mask(answer)),
        "audience": reply.account.audience,
        "sources": Source.objects.filter(captures__in=cited, role=Source.Role.DOCUMENT),
    }
