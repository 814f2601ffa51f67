"""An account's form, built from the fields that its adapter declares. No secret is ever put into it."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from delivery.accounts import (
    ABBREVIATED,
    MAX_OPTION,
    check_option,
    checked_base_url,
    first_choices,
    is_abbreviated,
)
from delivery.channels.protocol import Option
from delivery.desk import audit
from delivery.models import Account
from provenance.errors import Refused
from receipts.models import Purpose

_COLUMNS = ("label", "base_url", "mode", "audience", "purpose", "daily_cap", "greeting", "greeting_ja")
_PREFIX = "option_"


class AccountForm(forms.Form):
    name = forms.RegexField(
        r"^[A-Za-z0-9_-]+$",
        label=_("Name"),
        max_length=100,
        help_text=_("Letters, digits, hyphens and underscores. It cannot be changed later."),
    )

    def __init__(self, account: Account, posted: Any = None) -> None:
        super().__init__(posted, label_suffix="", initial=_initial(account))
        self.account, traits = account, account.traits
        if account.pk:
            del self.fields["name"]
        self.fields |= {_PREFIX + option.name: self._option_field(option) for option in account.known_options}
        self.fields |= forms.fields_for_model(Account, _COLUMNS)
        self.fields["purpose"] = forms.ModelChoiceField(
            Purpose.objects.filter(is_active=True),
            label=_("Preselected purpose") if traits.local else _("Fixed purpose"),
            to_field_name="code",
            required=False,
        )
        self.fields["base_url"] = forms.CharField(
            label=_("Base URL"),
            required=traits.own_host,
            max_length=MAX_OPTION,
            help_text=_("This channel needs the base URL of your installation.")
            if traits.own_host
            else _("Leave it empty, unless you reach the service elsewhere."),
        )
        self.fields["label"].widget.attrs["placeholder"] = account.name
        self.fields["label"].help_text = _("What the desk calls it. Commands and webhooks keep to its name.")
        self.order_fields(["name", "label"])
        for greeting in ("greeting", "greeting_ja"):
            self.fields[greeting].widget.attrs["rows"] = 2
        unused = ["base_url", "audience"] if traits.local or traits.mailbox else []
        for name in ["audience", "greeting", "greeting_ja"] if traits.public else unused:
            del self.fields[name]

    def _option_field(self, option: Option) -> forms.Field:
        stored = self.account.option(option.name)
        common: dict[str, Any] = {"label": option.label or option.name, "help_text": option.help}
        if option.secret:
            hint = _("Stored. Leave it empty to keep it.") if stored else ""
            widget = forms.PasswordInput({"autocomplete": "new-password", "placeholder": hint})
            return forms.CharField(required=option.required and not stored, widget=widget, **common)
        if option.choices and stored in ("", *option.choices):
            choices = [("", "—"), *((each, each) for each in option.choices)]
            return forms.ChoiceField(required=option.required, choices=choices, **common)
        return forms.CharField(required=option.required, **common)

    def clean_base_url(self) -> str:
        try:
            return self.cleaned_data["base_url"] and checked_base_url(self.cleaned_data["base_url"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean(self) -> Any:
        """Marks every bad value at once, since each refusal empties the boxes of the secrets."""
        servers = {
            "base_url",
            *(_PREFIX + each.name for each in self.account.known_options if each.gets_secrets),
        }
        is_moved = self.account.pk and servers.intersection(self.changed_data)
        for option in self.account.known_options:
            name, stored = _PREFIX + option.name, self.account.options.get(option.name, "")
            typed = self.cleaned_data.get(name, "")
            # Without the first two rules, staff could have a secret sent to a host of their choosing.
            if typed.startswith("env:") and (typed != stored or is_moved):
                self.add_error(name, gettext("Only the command line can point to an environment variable."))
            elif is_moved and option.secret and stored and not typed:
                self.add_error(name, gettext("Enter it again, because the server is changing."))
            elif is_abbreviated(option, typed):
                self.add_error(name, str(ABBREVIATED))
            elif typed:
                try:
                    check_option(option, typed)
                except Refused:  # its message would repeat the help text under the box
                    self.add_error(name, gettext("This is not a valid value."))
        return self.cleaned_data

    @property
    def options(self) -> dict[str, str]:
        typed = {option: self.cleaned_data[_PREFIX + option.name] for option in self.account.known_options}
        return {option.name: value for option, value in typed.items() if value or not option.secret}

    @property
    def choices(self) -> dict[str, Any]:
        chosen = {name: self.cleaned_data[name] for name in _COLUMNS if name in self.fields}
        return chosen | {"purpose": chosen["purpose"].code if chosen["purpose"] else ""}


def values_of(account: Account) -> audit.Snapshot:
    options = {
        _PREFIX + option.name: audit.Value.of(
            option.name, account.options.get(option.name, ""), is_private=option.secret
        )
        for option in account.known_options
    }
    return options | audit.snapshot(account, _COLUMNS)


def _initial(account: Account) -> dict[str, Any]:
    values = {name: getattr(account, name) for name in _COLUMNS}
    if not account.pk:
        values |= first_choices(account.traits)
    for option in account.known_options:
        if not option.secret:
            values[_PREFIX + option.name] = account.option(option.name) if account.pk else option.default
    return values
