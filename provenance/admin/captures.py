from difflib import SequenceMatcher
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from markdown_it import MarkdownIt

from provenance.admin.records import RecordAdmin
from provenance.models import Capture, Source
from provenance.text.sentences import sentences

MAX_SHOWN = 200_000
# Only what readers write. It escapes HTML, so a page cannot put its own into the admin.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(
    ["image", "emphasis", "strikethrough", "lheading"]
)
_MARKS = {
    "same": "<p>{}</p>",
    "removed": '<p class="removed"><del>{}</del></p>',
    "added": '<p class="added"><ins>{}</ins></p>',
}


@admin.register(Capture)
class CaptureAdmin(RecordAdmin):
    list_display = ["__str__", "origin", "observed_at", "last_seen_at"]
    list_filter = ["source__role"]
    search_fields = ["title", "origin", "sha256"]
    fields = readonly_fields = (
        *("source", "number", "changes", "origin", "redirect_chain", "author", "method", "confirmation"),
        *("updated_at", "observed_at", "last_seen_at", "erased_at", "sha256", "clean_text", "original"),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Capture]:
        return super().get_queryset(request).defer("text", "extracted")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description=_("changes"))
    def changes(self, capture: Capture) -> str:
        earlier = Capture.objects.filter(source=capture.source_id, number=capture.number - 1).first()
        if earlier is None:
            return gettext("This is the first capture.")
        if earlier.erased_at or capture.erased_at:
            return gettext("An erased capture cannot be compared.")
        lines = differences(earlier.readable, capture.readable)
        if not lines:
            return gettext("The wording is the same; only markup or the title changed.")
        marked = format_html_join("", "{}", ((format_html(_MARKS[mark], text),) for mark, text in lines))
        return format_html('<div class="capture-diff">{}</div>', marked)

    @admin.display(description=_("redirects"))
    def redirect_chain(self, capture: Capture) -> str:
        return " → ".join(capture.redirects) or "-"

    @admin.display(description=_("as we read it"))
    def clean_text(self, capture: Capture) -> str:
        return rendered(capture)

    @admin.display(description=_("original text"))
    def original(self, capture: Capture) -> str:
        return _block(capture.text)


def differences(old: str, new: str) -> list[tuple[str, str]]:
    """Removed and added sentences, each run of them with one unchanged sentence on either side."""
    before, after = sentences(old), sentences(new)
    lines: list[tuple[str, str]] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(1):
        if lines:
            lines.append(("same", "…"))
        for change, old_start, old_end, new_start, new_end in group:
            lines += [
                ("same" if change == "equal" else "removed", each) for each in before[old_start:old_end]
            ]
            if change != "equal":
                lines += [("added", each) for each in after[new_start:new_end]]
    return lines


def rendered(capture: Capture) -> str:
    if capture.source.role != Source.Role.DOCUMENT:
        return _block(capture.readable)
    html = mark_safe(_MARKDOWN.render(_shown(capture.readable)))
    return format_html('<div class="capture-page" tabindex="0">{}</div>', html)


def _block(text: str) -> str:
    return format_html('<pre class="capture-text" tabindex="0">{}</pre>', _shown(text))


def _shown(text: str) -> str:
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}…"
