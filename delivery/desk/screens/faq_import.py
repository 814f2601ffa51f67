"""A table of questions and answers, approved as FAQs in the name of whoever uploads it."""

from typing import Any

from django.contrib.admin.models import ADDITION, CHANGE
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.desk import audit
from delivery.desk.screens.base import Screen
from provenance.errors import Refused
from provenance.ingest.readers import MAX_DOCUMENT_BYTES
from receipts.faq_tables import Imported, import_faqs
from receipts.teaching.wordings import embed_soon


class FaqImportScreen(Screen):
    permission_required = "receipts.add_faq"
    template = "desk/faq_import.html"

    report: Imported | None = None

    def context(self) -> dict[str, Any]:
        return {"title": _("Import FAQs"), "report": self.report}

    def act(self) -> HttpResponse:
        """Shows the report without a redirect, because the rows that were refused are never stored."""
        self.require("receipts.change_faq")
        try:
            if (file := self.request.FILES.get("file")) is None:
                raise Refused(_("Choose a file."))
            self.report = import_faqs(file.name or "", file.read(MAX_DOCUMENT_BYTES + 1), by=self.user)
        except Refused as refusal:
            raise Refused(f"{refusal} {_('Nothing was imported.')}") from None
        for flag, faqs in ((ADDITION, self.report.added), (CHANGE, self.report.updated)):
            for faq in faqs:
                audit.record(self.request, faq, gettext_noop("Imported from a table."), flag)
        embed_soon()
        return self.page()
