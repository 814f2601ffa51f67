"""Where a language model is, as an administrator types it."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from provenance.addresses import parse_url
from provenance.credentials import decrypt, encrypt
from provenance.errors import Refused
from receipts.llm import Server
from receipts.models import ModelConnection

PROVIDERS = {
    "https://api.openai.com/v1": "OpenAI",
    "https://api.anthropic.com/v1": "Anthropic",
    "https://generativelanguage.googleapis.com/v1beta/openai": "Google Gemini",
    "http://localhost:11434/v1": _("Ollama, on this machine"),
    "http://localhost:8080/v1": _("llama.cpp, on this machine"),
    "": _("Another server, such as vLLM or Azure"),
}


class LanguageModelForm(forms.Form):
    provider = forms.ChoiceField(label=_("Provider"), choices=PROVIDERS, required=False)
    url = forms.CharField(
        label=_("Address"),
        max_length=500,
        required=False,
        help_text=_("Only for another server. It speaks OpenAI's protocol, and usually ends in /v1."),
    )
    model = forms.CharField(
        label=_("Model"), max_length=200, required=False, help_text=_("Its name, as the provider lists it.")
    )
    key = forms.RegexField(
        r"^[!-~]+\Z",
        label=_("API key"),
        strip=True,
        max_length=4_000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
        help_text=_("It is stored encrypted. Left empty, the stored key stays. A local server needs none."),
        error_messages={"invalid": _("A key is one word of ASCII characters. Copy it again.")},
    )

    def __init__(self, stored: ModelConnection | None, data: Any = None) -> None:
        initial = {"provider": next(iter(PROVIDERS))}
        if stored:
            is_listed = stored.url in PROVIDERS
            initial = {"provider": stored.url if is_listed else "", "url": "" if is_listed else stored.url}
            initial["model"] = stored.model
        super().__init__(data, initial=initial)
        self.stored = stored

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        typed = values.get("url") or values.get("provider")
        if self.errors:
            return values
        if values.get("provider") not in ("", typed):  # so that a key never goes where it was not meant to
            raise forms.ValidationError({"url": _("Clear the address, or pick “Another server” above.")})
        if not typed:
            raise forms.ValidationError({"url": _("Give the server's address.")})
        try:
            address = parse_url(typed)
        except Refused as refusal:
            raise forms.ValidationError({"url": str(refusal)}) from None
        if address.search or address.hash or address.username or address.password:
            raise forms.ValidationError({"url": _("Give the address alone, with no query and no password.")})
        values["url"] = address.href.rstrip("/").removesuffix("/chat/completions")
        # A stored key is sent to no other server than the one that it was typed for.
        if not values["key"] and self.stored and parse_url(self.stored.url).origin == address.origin:
            try:
                values["key"] = decrypt(self.stored.encrypted_key)
            except Refused as refusal:
                raise forms.ValidationError({"key": str(refusal)}) from None
        return values

    @property
    def server(self) -> Server:
        return Server(*(self.cleaned_data[name] for name in ("url", "model", "key")))

    def save(self) -> ModelConnection:
        server = self.server
        values = {"url": server.url, "model": server.model, "encrypted_key": encrypt(server.key)}
        return ModelConnection.objects.update_or_create(pk=ModelConnection.ONLY, defaults=values)[0]
