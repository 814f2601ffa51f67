"""The form that starts an import."""

import re
from typing import Any

from django import forms
from django.db import transaction
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from provenance.addresses import canonical_url, parse_url
from provenance.errors import Refused
from provenance.ingest.folders import SUFFIXES
from provenance.ingest.projects.routes import Rewrites, checked_rewrites
from provenance.ingest.readers import MAX_DOCUMENT_BYTES
from provenance.ingest.repositories import Repository
from provenance.ingest.runs import ImportChoices, queue_upload, queue_url, uploads_named
from provenance.ingest.site_credentials import login_headers
from provenance.kinds import Kind
from provenance.models import Import
from provenance.scope import Scope
from provenance.trust import TrustRules, set_rule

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
    scope = forms.ChoiceField(label=_("What to read"), choices=Import.Coverage.choices[:3], required=False)
    file = forms.FileField(
        label=_("Or a file"),
        required=False,
        help_text=_(
            "Markdown, HTML, Word, PowerPoint, PDF, text, a CSV or Excel table, or a zip file of such files."
        ),
    )
    kind = forms.ChoiceField(
        label=_("Whose is it?"),
        required=False,
        widget=forms.RadioSelect,
        choices=[
            (Kind.OFFICIAL, _("Ours, for customers. It is official, and answers rest on it.")),
            (Kind.INTERNAL, _("Ours, for staff only. It is internal, and customers never get it.")),
            (
                Kind.COMMUNITY,
                _("Someone else's. It is community experience, which most answers cannot rest on."),
            ),
        ],
    )
    replaces = forms.CharField(label=_("Same name"), required=False, widget=forms.HiddenInput)
    base_url = forms.CharField(
        label=_("File is published under"),
        required=False,
        max_length=1000,
        widget=forms.URLInput(attrs={"class": "vTextField"}),
    )
    rewrites = forms.CharField(
        label=_("Rewrite addresses"),
        required=False,
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text=_(
            "For files, if their links do not open. On each line, a regular expression, a space and "
            "what replaces it."
        ),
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
    withdraws_missing = forms.BooleanField(
        label=_("Withdraw what is missing"),
        required=False,
        help_text=_("Even if that is most of what this repository or file held before."),
    )
    token = forms.CharField(
        label=_("Token"),
        required=False,
        max_length=8000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=_("For a private site or repository."),
    )
    cookie = forms.CharField(
        label=_("Cookie"),
        required=False,
        max_length=8000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )

    def __init__(self, *args: Any, may_add_rules: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.may_add_rules, self.new_rule = may_add_rules, ""

    def clean_rewrites(self) -> Rewrites:
        lines = (line.strip().partition(" ") for line in self.cleaned_data["rewrites"].splitlines())
        try:
            return checked_rewrites([(pattern, rest.strip()) for pattern, _space, rest in lines if pattern])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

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
        if not self.errors:
            self._settle_kind(values["url"] if not is_repository else "")
        for name in ("token", "cookie"):
            # Staff could otherwise send any of the server's secrets anywhere.
            if values.get(name, "").startswith("env:"):
                self.add_error(
                    name, gettext("Type the value itself. Only the command line reads the environment.")
                )
        if values.get("file"):
            self._settle_name(values["file"].name)

    def _settle_kind(self, site: str) -> None:
        """Staff say whose it is, unless a trust rule does. Only a rule can make a site official."""
        values, rules = self.cleaned_data, TrustRules()
        address, kind = site or values["base_url"], values["kind"]
        if rules.covers(address):
            ruled = rules.classify(address).kind
            if kind not in ("", Kind.INTERNAL, ruled):
                reason = gettext("A trust rule makes this address: %s. Change the rule first.")
                self.add_error("kind", reason % ruled.label)
        elif not kind:
            self.add_error("kind", gettext("Say whose it is."))
        elif site and kind == Kind.OFFICIAL:
            self.new_rule = _pattern_for(site, values["scope"])
            if not self.may_add_rules:
                reason = gettext("Only a trust rule makes a web page official. Ask someone who may add one.")
                self.add_error("kind", reason)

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

    @transaction.atomic
    def queue(self) -> Import:
        values = self.cleaned_data
        choices = ImportChoices(
            values["kind"],
            Scope(values["product"], values["version"]),
            values["base_url"],
            exclude=values["exclude"].splitlines(),
            headers=login_headers(values["token"], values["cookie"]) if values["url"] else {},
            rewrites=values["rewrites"],
            withdraws_missing=values["withdraws_missing"],
        )
        self.rule = set_rule(self.new_rule, Kind.OFFICIAL) if self.new_rule else None
        if file := values["file"]:
            return queue_upload(file.name, file.read(), choices, replaces=self.replaced)
        return queue_url(values["url"], values["scope"] or Import.Coverage.AUTO, choices)


def _pattern_for(address: str, scope: str) -> str:
    """A pattern for just what is imported: the rest of a shared host, such as github.com, is not ours."""
    url = parse_url(address)
    folder, _slash, name = url.pathname.rpartition("/")
    lists_pages = re.search(r"^index\.|^llms\.txt$|sitemap|\.xml(\.gz)?$", name, re.I)
    is_crawled_file = scope == Import.Coverage.SITE and re.search(r"\.[a-z]\w+$", name, re.I)
    return url.host + (f"{folder}/" if lists_pages or is_crawled_file else url.pathname)
