from datetime import datetime, timedelta
from typing import Any

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from delivery.desk import attaching, reason_labels
from delivery.desk.teachable import under_title
from delivery.ledger.outgoing import shown_text
from delivery.models import Attempt
from provenance.kinds import Kind
from receipts.exchange.presenting import door_for
from receipts.models import EvidenceRecord, Purpose

_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")

register = template.Library()
register.filter(under_title)
register.filter("why", reason_labels.why)


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("desk/icons.svg"), name
    )


@register.simple_tag
def outside_link(url: str, label: str = "") -> str:
    """A link only to a web address. Anything else that a source calls its URL stays text."""
    if not url.lower().startswith(("http://", "https://")):
        return format_html("{}", label or url)
    return format_html(
        '<a href="{}" target="_blank" rel="noopener noreferrer">{} {}</a>', url, label or url, icon("link")
    )


@register.simple_tag(takes_context=True)
def kept(context: Any, do: str, field: str, default: str = "") -> str:
    """What was typed into this box before its form was refused."""
    typed = context["typed"].take(do, field)
    return default if typed is None else typed


@register.simple_tag(takes_context=True)
def source_token(context: Any, record: EvidenceRecord) -> str:
    return attaching.token(context["conversation"].pk, record)


@register.filter
def as_it_may_go_out(record: EvidenceRecord) -> str:
    return door_for([record]).text(record.excerpt).strip()


@register.filter
def loses_a_secret(attempt: Attempt) -> bool:
    return (
        shown_text(attempt, door_for(attempt.receipt.evidence.all() if attempt.receipt else ()))
        != attempt.text
    )


@register.filter
def rendered(markdown: str) -> str:
    """An answer as its asker sees it. HTML in it stays text, and no image is fetched."""
    return format_html('<div class="rendered">{}</div>', mark_safe(_MARKDOWN.render(markdown)))


@register.filter
def age(since: datetime) -> str:
    return _("just now") if timezone.now() - since < timedelta(minutes=1) else timesince(since, depth=1)


@register.filter(expects_localtime=True)
def stamp(moment: datetime | None) -> str:
    return moment.strftime("%Y-%m-%d %H:%M") if moment else "—"


@register.simple_tag(takes_context=True)
def purpose_label(context: Any, code: str) -> str:
    request = context["request"]
    if not hasattr(request, "purpose_labels"):
        request.purpose_labels = reason_labels.purpose_labels()
    return request.purpose_labels.get(code, code)


@register.filter
def community_use_label(use: str) -> str:
    return Purpose(community_use=use).get_community_use_display()


@register.filter
def kind_label(kind: str) -> str:
    return str(Kind(kind).label)


@register.filter
def language_label(code: str) -> str:
    return dict(settings.LANGUAGES).get(code, code)
