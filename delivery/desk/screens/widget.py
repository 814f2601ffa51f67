"""The chat's name and colour, the sites that may show it, and the tag that puts it there."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.templatetags.static import static
from django.utils.functional import cached_property
from django.utils.html import escape
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from delivery.desk import audit, roles
from delivery.desk.audited_admin import is_stale, stale_message
from delivery.desk.origin import own_origin
from delivery.desk.screens.base import Screen, action
from delivery.ledger.states import Overtaken
from delivery.models import Account
from delivery.web.api.chat_configuration import chat_configuration, default_name
from delivery.web.api.origins import ANY_SITE, as_origin
from provenance.errors import Refused
from provenance.text.characters import fold

_FIELDS = ("chat_name", "colour", "sites")


class WidgetForm(forms.ModelForm):
    colour = forms.CharField(label=gettext_lazy("colour"), required=False)  # longer until it is cleaned

    class Meta:
        model = Account
        fields = _FIELDS
        widgets = {"sites": forms.Textarea({"rows": 3, "placeholder": "https://www.example.com"})}

    def clean_colour(self) -> str:
        digits = fold(self.cleaned_data["colour"]).removeprefix("#")
        if not re.fullmatch("(?:[0-9a-f]{3}){0,2}", digits):
            raise forms.ValidationError(_("Write the colour like #0b6847, or pick it."))
        return digits and "#" + (digits if len(digits) == 6 else "".join(each * 2 for each in digits))

    def clean_sites(self) -> str:
        entries = re.findall(r"[^\s,;、]+", fold(self.cleaned_data["sites"]))
        if unusable := [entry for entry in entries if not _is_a_site(entry)]:
            problem = _("Not a site's address: %(entries)s. Write each in full, like https://www.example.com")
            raise forms.ValidationError(problem % {"entries": ", ".join(unusable)})
        return "\n".join(dict.fromkeys(map(as_origin, entries)))


class WidgetScreen(Screen):
    permission_required = "delivery.view_account"
    template = "desk/widget.html"

    @cached_property
    def form(self) -> WidgetForm:
        form = WidgetForm(self.request.POST or None, instance=Account.web())
        form.fields["chat_name"].widget.attrs["placeholder"] = default_name()
        return form

    def context(self) -> dict[str, Any]:
        origin, web = own_origin(self.request), Account.web()
        from_operator = list(filter(None, map(as_origin, settings.COUNTERFOIL_WIDGET_ORIGINS)))
        allowed = [*from_operator, *web.sites.split()]
        return {
            "title": _("Put the chat on your site"),
            "origin": origin,
            "tag": f'<script src="{escape(origin + static("counterfoil/widget.js"))}" defer></script>',
            "from_operator": from_operator,
            "is_hidden": not allowed,
            "is_open_to_all": ANY_SITE in allowed,
            "web": web,
            "form": self.form,
            "version": audit.version_of(audit.snapshot(web, _FIELDS)),
            "chat": chat_configuration(),
        }

    @action(roles.CONFIGURE_ACCOUNT, gettext_noop("Saved. Visitors get it when they next load a page."))
    def do_save_widget(self) -> None:
        if not self.form.is_valid():
            raise Refused(_("Not saved. Correct what is marked below."))
        web = self.form.instance
        before = audit.snapshot(Account.objects.select_for_update(no_key=True).get(pk=web.pk), _FIELDS)
        if is_stale(self.request, before):
            raise Overtaken(stale_message(web))
        web.save(update_fields=_FIELDS)
        self.log(web, audit.change_message(before, audit.snapshot(web, _FIELDS)))


def _is_a_site(entry: str) -> bool:
    """A lone word is a host name too, but it is far more likely to be a slip."""
    return bool(as_origin(entry)) and (entry == ANY_SITE or "." in entry or "://" in entry)
