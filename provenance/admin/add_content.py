"""The form that starts an import."""

from typing import Any

from django import forms
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from provenance.addresses import canonical_url
from provenance.ingest.folders import SUFFIXES
from provenance.ingest.readers import MAX_DOCUMENT_BYTES
from provenance.ingest.repositories import Repository
from provenance.ingest.runs import ImportChoices, queue_upload, queue_url, uploads_named
from provenance.ingest.site_credentials import login_headers
from provenance.kinds import ASSIGNABLE_KINDS, Kind
from provenance.models import Import
from provenance.runtime.errors import Refused
from provenance.scope import Scope

MAX_NAME_BYTES = 255
ANOTHER = "another"


class AddContentForm(forms.Form):
    url = forms.CharField(
        label=_("URL"),
        required=False,
        max_length=2000,
        widget=forms.URLInput(attrs={"class": "vTextField"}),
        help_text=_(
            "A page, a sitemap, llms.txt, a site or a git repository. A URL that ends in / is crawled. "
            "A repository's may end in .git#branch:folder."
        ),
    )
    scope = forms.ChoiceField(label=_("What to read"), choices=Import.Scope.choices[:3], required=False)
    file = forms.FileField(
        label=_("Or a file"),
        required=False,
        help_text=_(
            "Markdown, HTML, Word, PowerPoint, PDF, text, a CSV or Excel table, or a zip file of such files."
        ),
    )
    replaces = forms.CharField(label=_("Same name"), required=False, widget=forms.HiddenInput)
    base_url = forms.CharField(
        label=_("File is published under"),
        required=False,
        max_length=1000,
        widget=forms.URLInput(attrs={"class": "vTextField"}),
    )
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices=[("", _("As the trust rules say")), *((kind.value, kind.label) for kind in ASSIGNABLE_KINDS)],
    )
    product = forms.CharField(label=_("Product"), required=False, max_length=100)
    version = forms.CharField(label=_("Version"), required=False, max_length=50)
    exclude = forms.CharField(
        label=_("Leave out"),
        required=False,
        max_length=5000,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text=_("A pattern on each line, such as drafts/ or *.pdf."),
    )
    token = forms.CharField(
        label=_("Token"),
        required=False,
        max_length=8000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=_(
            "For a private site or repository. What it opens is internal, unless you choose another kind."
        ),
    )
    cookie = forms.CharField(
        label=_("Cookie"),
        required=False,
        max_length=8000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file and not file.name.lower().endswith(SUFFIXES):
            raise forms.ValidationError(gettext("Choose a file of type %s.") % ", ".join(SUFFIXES))
        if file and file.size > MAX_DOCUMENT_BYTES:
            raise forms.ValidationError(
                gettext("It is larger than %d MB.") % (MAX_DOCUMENT_BYTES // 1_000_000)
            )
        if file and len(file.name.encode()) > MAX_NAME_BYTES:
            raise forms.ValidationError(gettext("Its name is too long."))
        return file

    def clean(self) -> None:
        values = self.cleaned_data
        is_repository = False
        try:
            is_repository = bool(Repository.parse(values.get("url", "")))
            if values.get("url") and not is_repository:
                values["url"] = canonical_url(values["url"])
        except Refused as refusal:
            self.add_error("url", str(refusal))
        try:
            values["base_url"] = values.get("base_url") and canonical_url(values["base_url"])
        except Refused as refusal:
            self.add_error("base_url", str(refusal))
        if not self.errors and bool(values["url"]) == bool(values["file"]):
            raise forms.ValidationError(gettext("Give either a URL or a file."))
        if values.get("url") and values.get("kind") == Kind.OFFICIAL and not is_repository:
            self.add_error("kind", gettext("Only a trust rule makes a web page official."))
        for name in ("token", "cookie"):
            # Staff could otherwise send any of the server's secrets anywhere.
            if values.get(name, "").startswith("env:"):
                self.add_error(
                    name, gettext("Type the value itself. Only the command line reads the environment.")
                )
        if values.get("file"):
            self._settle_name(values["file"].name)

    def _settle_name(self, name: str) -> None:
        """Two documents may both be called README.md, so staff say whether this one is a new version."""
        earlier = {str(run.pk): run for run in uploads_named(name)}
        self.replaced = earlier.get(self.cleaned_data.get("replaces", ""))
        if not earlier:
            return
        choices = [
            (
                pk,
                gettext("It replaces the one uploaded on %s")
                % date_format(localtime(run.started_at), "DATETIME_FORMAT"),
            )
            for pk, run in earlier.items()
        ]
        self.fields["replaces"].widget = forms.RadioSelect(
            choices=[*choices, (ANOTHER, gettext("It is another document"))]
        )
        if not self.replaced and self.cleaned_data.get("replaces") != ANOTHER:
            self.add_error(
                "replaces",
                gettext("A file called %s was uploaded before. Say which this is, and choose the file again.")
                % name,
            )

    def queue(self) -> Import:
        values = self.cleaned_data
        choices = ImportChoices(
            values["kind"],
            Scope(values["product"], values["version"]),
            values["base_url"],
            exclude=values["exclude"].splitlines() or None,
            headers=login_headers(values["token"], values["cookie"]) if values["url"] else {},
        )
        if file := values["file"]:
            return queue_upload(file.name, file.read(), choices, replaces=self.replaced)
        return queue_url(values["url"], values["scope"] or Import.Scope.AUTO, choices)
